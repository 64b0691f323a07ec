package corpus

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"pessimilter/corpus/mailbox"
)

var epoch = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// fixture is a store whose synthetic messages go by number; message n arrived on day n.
type fixture struct {
	*Store
	t *testing.T
}

func open(t *testing.T, options Options) fixture {
	t.Helper()
	store, err := Open(t.Context(), options)
	check(t, err)
	t.Cleanup(func() { store.Close() })
	return fixture{store, t}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mail(n int) []byte {
	return fmt.Appendf(nil, "Subject: %d\nMessage-ID: <shared@example.org>\n\nText \x00\xff %d.\n", n, n)
}

func arrival(n int) mailbox.Arrival {
	return mailbox.Arrival{Time: epoch.AddDate(0, 0, n), Clue: mailbox.DateHeader}
}

func numbers(from, to int) (all []int) {
	for n := from; n < to; n++ {
		all = append(all, n)
	}
	return all
}

func (f fixture) learnFrom(source string, class Class, messages ...int) *Importer {
	f.t.Helper()
	importer, err := f.NewImporter(Label{Class: class, Source: source})
	check(f.t, err)
	for _, n := range messages {
		check(f.t, importer.Add(f.t.Context(), mail(n), arrival(n)))
	}
	check(f.t, importer.Commit(f.t.Context()))
	return importer
}

func (f fixture) learn(class Class, messages ...int) *Importer {
	f.t.Helper()
	return f.learnFrom("test", class, messages...)
}

func (f fixture) forget(n int) int {
	f.t.Helper()
	removed, err := f.Forget(f.t.Context(), func(yield func([]byte) bool) { yield(mail(n)) })
	check(f.t, err)
	return removed
}

// all returns the stored messages in the store's order, and their numbers.
func (f fixture) all() (messages []Message, order []int) {
	f.t.Helper()
	for m, err := range f.Messages(f.t.Context()) {
		check(f.t, err)
		raw, err := m.Raw(nil)
		check(f.t, err)
		var n int
		fmt.Sscanf(string(raw), "Subject: %d", &n)
		if string(raw) != string(mail(n)) {
			f.t.Fatalf("message came back as %q", raw)
		}
		messages, order = append(messages, m), append(order, n)
	}
	return messages, order
}

func (f fixture) want(classes map[int]Class) {
	f.t.Helper()
	got := map[int]Class{}
	messages, order := f.all()
	for i, m := range messages {
		got[order[i]] = m.Class
	}
	if len(messages) != len(classes) || !maps.Equal(got, classes) {
		f.t.Fatalf("the store holds %d messages %v, want %v", len(messages), got, classes)
	}
}

func (f fixture) revision() int64 {
	f.t.Helper()
	revision, err := f.Revision(f.t.Context())
	check(f.t, err)
	return revision
}

func (f fixture) publish(id string, versions Versions) error {
	return f.Publish(f.t.Context(), Model{ID: id, Versions: versions, Created: epoch, Report: []byte(`{"auc":1}`)}, []byte("file "+id))
}

func (f fixture) history() History {
	f.t.Helper()
	history, err := f.History(f.t.Context())
	check(f.t, err)
	return history
}

func (f fixture) wantLive(versions Versions, id string) {
	f.t.Helper()
	if live, _ := f.history().Live(versions); live.ID != id {
		f.t.Fatalf("live for %v is %q, want %q", versions, live.ID, id)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want one with %q", err, words)
	}
}
