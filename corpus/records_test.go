package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pessimilter/corpus/history"
)

// recordAt returns the record of a synthetic spam, with its text.
func recordAt(moment time.Time, subject string, recipients ...string) history.Entry {
	return history.Entry{
		Record: history.Record{
			ID: history.IDAt(moment), Subject: subject, Recipients: recipients, Verdict: history.Spam, Action: "deliver",
		},
		Text: history.Pack([]byte("Subject: " + subject + "\n\nText.\n")),
	}
}

func (f fixture) addRecords(entries ...history.Entry) {
	f.t.Helper()
	check(f.t, f.AddRecords(f.t.Context(), entries))
}

func (f fixture) pruneRecords(limits history.Limits, now time.Time) {
	f.t.Helper()
	for more := true; more; {
		var err error
		more, err = f.PruneRecords(f.t.Context(), limits, now)
		check(f.t, err)
	}
}

// wantRecords reads a page of two at a time.
func (f fixture) wantRecords(query history.Query, subjects ...string) {
	f.t.Helper()
	var got []string
	query.Limit = 2
	for {
		page, err := f.SearchRecords(f.t.Context(), query)
		check(f.t, err)
		for _, record := range page.Records {
			got = append(got, record.Subject)
		}
		if page.Next == 0 {
			break
		}
		query.Before = page.Next
	}
	if !slices.Equal(got, subjects) {
		f.t.Errorf("%+v found %q, want %q", query, got, subjects)
	}
}

func testRecordSearch(t *testing.T, options Options) {
	options.Users.Delimiters = "+"
	f := open(t, options)
	const invoice, odd, chinese, lunch = "Your RÉSUMÉ, and invoice 17", "\x00\"; DROP NEAR(*", "请查收发票", "lunch invoice"
	first := recordAt(epoch, invoice, "Alice+shop@example.org")
	first.From = "Bob Stone <bob@shop.example>"
	first.QueueID = "4Bc7Xk"
	first.Client = "2001:db8::1"
	first.MessageID = "<a.1+x@shop.example>"
	last := recordAt(epoch.AddDate(0, 0, 3), lunch, "sales@example.net")
	last.Users = []string{"carol"}
	last.Verdict = history.Ham
	last.Text = nil
	f.addRecords(first, recordAt(epoch.Add(time.Second), odd, "bob@example.org"))
	f.addRecords(recordAt(epoch.Add(time.Hour), chinese, "alice@example.net"), last)

	for _, text := range []string{
		"résumé", "17 INVOICE", "stone", "<bob@shop.example>", "shop.example", "4bc7xk", "2001:DB8:0::1",
		"a.1+x@shop.example", "alice@example.org",
	} {
		f.wantRecords(history.Query{Text: text}, invoice)
	}
	for _, text := range []string{"nothing", "stone lunch", "bob@example.net", "*", "spam"} {
		f.wantRecords(history.Query{Text: text})
	}
	f.wantRecords(history.Query{}, lunch, chinese, odd, invoice)
	f.wantRecords(history.Query{Text: "example"}, lunch, chinese, odd, invoice)
	f.wantRecords(history.Query{Text: odd}, odd)
	f.wantRecords(history.Query{Text: "发票"}, chinese)
	f.wantRecords(history.Query{Text: "invoice", Verdict: "Ham"}, lunch)
	f.wantRecords(history.Query{Recipient: "alice"}, chinese, invoice)
	f.wantRecords(history.Query{Recipient: "carol"}, lunch)
	f.wantRecords(history.Query{Recipient: "@example.org"}, odd, invoice)
	f.wantRecords(history.Query{Action: "reject"})
	f.wantRecords(history.Query{Text: "example", Since: epoch.Add(time.Second), Until: epoch.Add(time.Hour)}, odd)
	f.wantRecords(history.Query{Text: "example", Since: epoch.AddDate(900, 0, 0)})

	entry, text, err := f.Record(t.Context(), first.ID)
	check(t, err)
	if !bytes.Equal(history.Pack(text), first.Text) || !entry.Time.Equal(epoch) || entry.From != first.From {
		t.Errorf("the record came back as %+v", entry)
	}
	_, _, err = f.Record(t.Context(), first.ID+1)
	if !errors.Is(err, history.ErrNoRecord) {
		t.Errorf("a wrong ID gave %v", err)
	}
	// Half an hour west of Greenwich, the first two came on the day before.
	days, err := f.CountRecords(t.Context(), 5, last.ID.Time().Add(time.Hour).In(time.FixedZone("", -1800)))
	check(t, err)
	if days[0].Spam != 2 || days[1].Spam != 1 || days[3].Ham != 1 || days[4].Ham != 0 {
		t.Errorf("the days are %+v", days)
	}
	if f.revision() != 0 {
		t.Error("records changed the corpus, which would start a training")
	}
}

func testRecordLimits(t *testing.T, options Options) {
	f := open(t, options)
	const day = 24 * time.Hour
	noise := make([]byte, 10_000)
	rand.NewChaCha8([32]byte{}).Read(noise)
	var expired []history.Entry
	for i := range textsAtOnce + 1 {
		expired = append(expired, recordAt(epoch.Add(-31*day+time.Duration(i)), "expired"))
	}
	f.addRecords(expired...)
	for _, age := range []time.Duration{8, 2, 1} {
		entry := recordAt(epoch.Add(-age*day), fmt.Sprint(int(age)))
		entry.Text = history.Pack(noise)
		f.addRecords(entry)
	}
	for _, step := range []struct {
		maxBytes int64
		want     string
	}{{1e6, "1+2+8"}, {15_000, "1+28"}, {5000, "128"}, {400, "12"}, {0, ""}} {
		f.pruneRecords(history.Limits{Records: 30 * day, Texts: 7 * day, MaxBytes: step.maxBytes}, epoch)
		page, err := f.SearchRecords(t.Context(), history.Query{Verdict: history.Spam})
		check(t, err)
		got := ""
		for _, record := range page.Records {
			got += record.Subject
			if record.HasText {
				got += "+"
			}
		}
		if got != step.want {
			t.Errorf("%d bytes hold %q, want %q, where + is a text", step.maxBytes, got, step.want)
		}
	}
}

func testRecordErasure(t *testing.T, options Options) {
	f := open(t, options)
	const person = "zenobia@example.org"
	for i, change := range []func(*history.Entry){
		func(e *history.Entry) { e.Recipients = []string{"bob@example.org", "Zenobia@example.org"} },
		func(e *history.Entry) { e.Users = []string{person} },
		func(e *history.Entry) { e.Sender = person },
		func(e *history.Entry) { e.Login = person },
		func(e *history.Entry) { e.From = "Z <" + person + ">" },
		func(e *history.Entry) { e.Text = history.Pack([]byte("Cc: " + person + "\n\nText.\n")) },
	} {
		entry := recordAt(epoch.Add(time.Duration(i)), "confidential")
		change(&entry)
		f.addRecords(entry)
	}
	f.addRecords(recordAt(epoch.Add(time.Hour), "kept", "zenobia@example.net"))
	erased, err := f.Erase(t.Context(), person)
	check(t, err)
	check(t, f.Wipe(t.Context()))
	if erased.Records != 6 {
		t.Errorf("erased %d records", erased.Records)
	}
	f.wantRecords(history.Query{Verdict: history.Spam}, "kept")

	backup := filepath.Join(t.TempDir(), "backup")
	_, err = f.Backup(t.Context(), backup)
	check(t, err)
	wantNoTrace(t, backup, "zenobia")
	if options.URL == "" {
		// The index shares the first characters of a term with the one before.
		term := termText(history.Query{Text: "confidential"}.Terms(&f.users))[3:9]
		for _, suffix := range []string{"", "-wal"} {
			wantNoTrace(t, FilePath(options.StateDir)+suffix, person, "confidential", term)
		}
	}
}

func wantNoTrace(t *testing.T, path string, secrets ...string) {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	for _, secret := range secrets {
		if bytes.Contains(bytes.ToLower(content), []byte(secret)) {
			t.Errorf("%s holds %q", path, secret)
		}
	}
}

func createBeforeHistory(t *testing.T, options Options) {
	if options.URL == "" {
		check(t, prepareStateDir(options.StateDir))
	}
	store, err := connectTo(t.Context(), options)
	check(t, err)
	defer store.Close()
	check(t, store.migrate(t.Context(), migrations[:versionWithHistory-1]))
	fixture{store, t}.learn(Ham, 1)
}

func testRecordsAfterUpgrade(t *testing.T, options Options) {
	createBeforeHistory(t, options)
	f := open(t, options)
	f.addRecords(recordAt(epoch, "first"))
	f.wantRecords(history.Query{Text: "first"}, "first")
	f.want(map[int]Class{1: Ham})
}
