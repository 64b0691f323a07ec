package filter

import (
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkJudge needs PESSIMILTER_BENCH_MAIL, a folder with spam/ and ham/, and
// PESSIMILTER_BENCH_MODEL, a model file.
func BenchmarkJudge(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("PESSIMILTER_BENCH_MAIL"), "*am", "*"))
	model, err := Load(os.Getenv("PESSIMILTER_BENCH_MODEL"))
	if err != nil || len(paths) == 0 {
		b.Skip("set PESSIMILTER_BENCH_MAIL and PESSIMILTER_BENCH_MODEL")
	}
	var messages [][]byte
	var size int64
	for _, path := range paths {
		raw, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		messages, size = append(messages, raw), size+int64(len(raw))
	}
	scanner := NewScanner(Options{})
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		for _, raw := range messages {
			scanner.Judge(model, raw)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(messages)), "µs/message")
}
