package site

import (
	"context"
	"time"

	"pessimilter/corpus"
	"pessimilter/corpus/history"
)

// NextUnsure returns the newest unsure message before a record whose text is kept and has no label yet.
// A zero ID means the newest of all. The result is nil if there is none.
func (s *Site) NextUnsure(ctx context.Context, before history.ID) (next *HistoryEntry, err error) {
	query := history.Query{
		Verdict: history.Unsure,
		Since:   time.Now().Add(-time.Duration(s.Config.History.KeepText)),
		Before:  before,
	}
	err = s.withStore(ctx, func(store *corpus.Store) error {
		for {
			page, err := store.SearchRecords(ctx, query)
			if err != nil {
				return err
			}
			next, err = firstUnlabelled(ctx, store, page.Records)
			if err != nil || next != nil || page.Next == 0 {
				return err
			}
			query.Before = page.Next
			query.Limit = history.MaxLimit
		}
	})
	return next, err
}

func firstUnlabelled(ctx context.Context, store *corpus.Store, records []history.Record) (*HistoryEntry, error) {
	for _, record := range records {
		if !record.HasText {
			continue
		}
		entry, err := readHistoryEntry(ctx, store, record.ID)
		if err != nil {
			return nil, err
		}
		if entry.Label == "" && entry.HasText {
			return &entry, nil
		}
	}
	return nil, nil
}

// CorrectionsByDay counts the messages that people have reported since some moment, by local date as time.DateOnly.
func (s *Site) CorrectionsByDay(ctx context.Context, since time.Time) (map[string]Corrections, error) {
	var imports []corpus.Import
	err := s.withStore(ctx, func(store *corpus.Store) (err error) {
		imports, err = store.ImportsSince(ctx, since)
		return err
	})
	days := map[string]Corrections{}
	for _, entry := range imports {
		if !entry.Report {
			continue
		}
		date := entry.Created.Local().Format(time.DateOnly)
		day := days[date]
		if entry.Class == corpus.Spam {
			day.ToSpam += entry.Total()
		} else {
			day.ToHam += entry.Total()
		}
		days[date] = day
	}
	return days, err
}
