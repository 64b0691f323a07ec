package site

import (
	"context"
	"errors"
	"time"

	"pessimilter/corpus"
	"pessimilter/corpus/history"
)

// historyPatience is how long the history waits for SQLite's other writers before it tries again later.
// Nothing interrupts that wait, so it also holds up a daemon's stop.
const historyPatience = 2 * time.Second

// HistoryWriter is a daemon's way into the history. It keeps the store open, and serves one goroutine.
type HistoryWriter struct{ link storeLink }

// NewHistoryWriter opens nothing yet. The caller closes it.
func (s *Site) NewHistoryWriter() *HistoryWriter {
	options := s.storeOptions()
	options.LeavesDrops = true
	options.OnlyHistory = true
	if !s.SharesStore() {
		options.Patience = historyPatience
	}
	open := func(ctx context.Context) (*corpus.Store, error) { return corpus.Open(ctx, options) }
	return &HistoryWriter{link: storeLink{site: s, open: open}}
}

// AddRecords stores all of the entries or none. It starts a store if there is none.
func (w *HistoryWriter) AddRecords(ctx context.Context, entries []history.Entry) error {
	store, err := w.link.get(ctx)
	if store == nil && err == nil {
		store, err = w.link.open(ctx)
		w.link.store = store
	}
	if err != nil {
		return err
	}
	defer w.letOthersIn(store)
	return store.AddRecords(ctx, entries)
}

// PruneRecords removes some of what is past the limits, and reports whether more is.
func (w *HistoryWriter) PruneRecords(ctx context.Context, limits history.Limits) (more bool, err error) {
	store, err := w.link.get(ctx)
	if store == nil {
		return false, err
	}
	defer w.letOthersIn(store)
	more, err = store.PruneRecords(ctx, limits, time.Now())
	if more || err != nil || !w.link.site.SharesStore() {
		return more, err
	}
	return w.pruneFormerStore(ctx, limits)
}

// pruneFormerStore lets the records expire that a host still has in SQLite after its move to PostgreSQL.
func (w *HistoryWriter) pruneFormerStore(ctx context.Context, limits history.Limits) (more bool, err error) {
	former, err := corpus.Inspect(ctx, corpus.Options{StateDir: w.link.site.Config.State, Patience: historyPatience})
	if errors.Is(err, corpus.ErrNoStore) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer former.Close()
	return former.PruneRecords(ctx, limits, time.Now())
}

func (w *HistoryWriter) letOthersIn(store *corpus.Store) {
	if store.ExcludesOthers() {
		w.link.close()
	}
}

// IsTemporary reports whether a call is worth repeating.
func (w *HistoryWriter) IsTemporary(err error) bool { return IsTemporary(err) }

// Close releases the store.
func (w *HistoryWriter) Close() { w.link.close() }
