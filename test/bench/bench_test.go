//go:build integration

package main

import (
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pessimilter/test/samplemail"
)

func TestBenchRunsWithAndWithoutPeers(t *testing.T) {
	o := options{binary: filepath.Join(t.TempDir(), "pessimilter"), mail: t.TempDir(), rounds: 1}
	o.unlearned = filepath.Join(o.mail, "spam")
	build := exec.Command("go", "build", "-o", o.binary, "pessimilter/cmd/pessimilter")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := samplemail.Write(o.mail, samplemail.Options{Ham: 250, Spam: 250}); err != nil {
		t.Fatal(err)
	}
	expect := func(unwanted string, patterns ...string) {
		t.Helper()
		var out strings.Builder
		if err := run(t.Context(), o, &out, io.Discard); err != nil {
			t.Fatal(err)
		}
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(out.String()) || strings.Contains(out.String(), unwanted) {
				t.Fatalf("want %s and not %s in:\n%s", pattern, unwanted, &out)
			}
		}
	}
	expect("stayed off", `Rspamd daemon version \d`,
		`milter: .*Rspamd\)( +[\d.]+){3} +ratio at least 8`,
		`unlearned mail: .*Rspamd\)( +[\d.]+){3} +ratio at least 8`,
		`only receives .*scanning\)( +[\d.]+){3}`,
		`spamd: .*checkv2\)( +[\d.]+){3} +ratio at least 8`,
		`DMARC: .*Rspamd\)( +[\d.]+){3} +ratio at least 5`,
		`-b\)( +[\d.]+){3} +ratio at least 8`)

	t.Setenv("PATH", t.TempDir())
	o.large = 1200
	expect("Redis server", "Left out bogofilter", "Left out rspamd",
		`ratio at least 8 +no peer`, `train on 1200: seconds +[\d.]+`, `after 100 new labels.*\)( +[\d.]+){3}`)
}
