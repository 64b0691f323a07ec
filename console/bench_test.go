package console

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"pessimilter/corpus/history"
	"pessimilter/test/samplemail"
	"pessimilter/test/samplesite"
)

var recordCount = flag.Int("records", 1_000_000, "how many records the history holds in BenchmarkPages")

// BenchmarkPages times each page of the demo's site, with many more records in its history.
func BenchmarkPages(b *testing.B) {
	f := newFixture(b, "")
	f.must(samplesite.Make(b.Context(), &f.site, b.TempDir()))
	newest := f.addRecords(*recordCount)
	f.logIn()
	for _, page := range []string{
		"/", "/mail", "/mail?q=example+org", "/mail?q=Q17", "/mail?to=user7@example.org&verdict=spam",
		"/mail?q=wanted&verdict=unsure", "/mail/" + newest.String(),
		"/review", "/review/doubts", "/review/labels", "/models", "/rules",
	} {
		b.Run(page, func(b *testing.B) {
			for b.Loop() {
				f.send(http.StatusOK, origin+page, "")
			}
		})
	}
}

// addRecords spreads them over 29 days. The newest is unsure, and has its text.
func (f *fixture) addRecords(count int) (newest history.ID) {
	writer := f.site.NewHistoryWriter()
	defer writer.Close()
	random := rand.New(rand.NewPCG(1, 1))
	now := time.Now()
	step := 29 * 24 * time.Hour / time.Duration(count)
	var batch []history.Entry
	for age := count - 1; age >= 0; age-- {
		entry := history.Entry{Record: history.Record{
			ID:         history.IDAt(now.Add(-time.Duration(age) * step)),
			QueueID:    fmt.Sprint("Q", age),
			Sender:     fmt.Sprintf("sender%d@example.org", random.IntN(5000)),
			Recipients: []string{fmt.Sprintf("user%d@example.org", random.IntN(1000))},
			Subject:    "wanted",
			Verdict:    history.Ham,
		}}
		if age%3 == 0 {
			entry.Subject = "offer"
			entry.Verdict = history.Spam
		}
		if age%99 == 0 {
			entry.Verdict = history.Unsure
			for message := range samplemail.Messages(samplemail.Options{Spam: 1, Seed: uint64(age)}) {
				entry.Text = history.Pack(message.Raw)
			}
		}
		batch = append(batch, entry)
		if age%5000 == 0 {
			f.must(writer.AddRecords(f.Context(), batch))
			batch = batch[:0]
		}
	}
	return history.IDAt(now)
}
