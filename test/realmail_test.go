//go:build integration

package test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"

	"pessimilter/filter"
	"pessimilter/test/harness"
)

// spamAssassinTest returns the paths and texts of the later half of the SpamAssassin public corpus.
func spamAssassinTest(t *testing.T) (paths []string, messages [][]byte) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(harness.Env(t, "PESSIMILTER_MAIL"), "spamassassin/test/*/*"))
	if err != nil || len(paths) != 3023 {
		t.Fatalf("found %d messages of 3,023: %v", len(paths), err)
	}
	for _, path := range paths {
		raw, err := os.ReadFile(path)
		harness.Must(t, err)
		messages = append(messages, raw)
	}
	return paths, messages
}

// deliverAll sends message files through Postfix.
func deliverAll(t *testing.T, daemon *harness.Daemon, messages [][]byte) (deliveries []delivery) {
	t.Helper()
	mta := harness.StartPostfix(t, harness.MTAOptions{Milter: daemon.Socket})
	session := mta.Dial("127.0.0.1")
	var ids []string
	for _, raw := range messages {
		if bytes.HasPrefix(raw, []byte("From ")) { // the mailbox's line, not the message's
			_, raw, _ = bytes.Cut(raw, []byte("\n"))
		}
		id, err := session.Send(raw, user)
		harness.Must(t, err)
		ids = append(ids, id)
	}
	for _, id := range ids {
		deliveries = append(deliveries, readDelivery(t, mta.Delivered(id)))
	}
	return deliveries
}

func TestRealMailKeepsItsTokens(t *testing.T) {
	paths, messages := spamAssassinTest(t)
	model, scanner := tokenModel(t, messages...), filter.NewScanner(filter.Options{})
	daemon := harness.NewDaemon(t)
	daemon.Install(model)
	daemon.Start()
	for i, delivered := range deliverAll(t, daemon, messages) {
		got := delivered.robustness(t)
		for form, raw := range map[string][]byte{"delivered": delivered.raw, "original": messages[i]} {
			if want := scanner.Judge(model, raw); math.Abs(got.Whole-want.Whole) > 0.1 || math.Abs(got.Passage-want.Passage) > 0.1 {
				t.Errorf("%s: %+v over the milter, %+v from the %s file", paths[i], got, want, form)
			}
		}
	}
}
