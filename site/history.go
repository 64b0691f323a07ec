package site

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pessimilter/corpus"
	"pessimilter/corpus/history"
	"pessimilter/corpus/mailbox"
	"pessimilter/internal/users"
	"pessimilter/scan"
)

// SearchHistory returns one page of the records that match, newest first.
func (s *Site) SearchHistory(ctx context.Context, query history.Query) (page history.Page, err error) {
	err = s.withStore(ctx, func(store *corpus.Store) error {
		page, err = store.SearchRecords(ctx, query)
		return err
	})
	return page, err
}

// HistoryDays counts the messages of all hosts on that many days up to today, oldest first.
func (s *Site) HistoryDays(ctx context.Context, count int) (days []history.Day, err error) {
	err = s.withStore(ctx, func(store *corpus.Store) error {
		days, err = store.CountRecords(ctx, count, time.Now())
		return err
	})
	return days, err
}

// HistoryEntry is a record with what else is known of its message.
type HistoryEntry struct {
	history.Record
	// Text is nil unless it is kept.
	Text []byte
	// Label is empty unless the text is in the corpus. Import is then the one that gave it the label.
	Label  corpus.Class
	Import int64
}

// HistoryEntry returns one record, or an error that is a history.ErrNoRecord.
func (s *Site) HistoryEntry(ctx context.Context, id history.ID) (entry HistoryEntry, err error) {
	err = s.withStore(ctx, func(store *corpus.Store) error {
		entry, err = readHistoryEntry(ctx, store, id)
		return err
	})
	if errors.Is(err, history.ErrNoRecord) {
		err = fmt.Errorf("%w; `%s` lists those that are kept", err, s.commandLine("history"))
	}
	return entry, err
}

func readHistoryEntry(ctx context.Context, store *corpus.Store, id history.ID) (entry HistoryEntry, err error) {
	entry.Record, entry.Text, err = store.Record(ctx, id)
	if err != nil || entry.Text == nil {
		return entry, err
	}
	entry.Label, entry.Import, err = store.LabelOf(ctx, entry.Text)
	return entry, err
}

// Message returns the kept text, or an error that is a history.ErrNoText and says why there is none.
func (e HistoryEntry) Message() (mailbox.Message, error) {
	if e.Text != nil {
		return mailbox.Message{Path: e.ID.String(), Raw: e.Text}, nil
	}
	why := "it was too large, or is past keep_text or max_size under [history]"
	switch {
	case e.Login != "":
		why = "that of users who have logged in never is"
	case e.Verdict == history.Ham || e.Verdict == history.Unscanned:
		why = "only that of spam and unsure mail is"
	}
	return mailbox.Message{}, fmt.Errorf("%s: %w: %s; use the copy in the recipient's mailbox",
		e.ID, history.ErrNoText, why)
}

// LabelRecord reports a record's message, for one user or, if that is empty, for everyone.
// UndoImport takes the report back.
func (s *Site) LabelRecord(ctx context.Context, id history.ID, class corpus.Class, user string) (Learned, error) {
	entry, err := s.HistoryEntry(ctx, id)
	if err != nil {
		return Learned{}, err
	}
	message, err := entry.Message()
	if err != nil {
		return Learned{}, err
	}
	description := "record " + id.String()
	label := corpus.Label{Class: class, Source: corpus.SourceHistory, Description: description, Report: true}
	label.User, err = s.userNamed(user)
	if err != nil {
		return Learned{}, err
	}
	var learned Learned
	err = s.withStore(ctx, func(store *corpus.Store) error {
		importer, err := store.NewImporter(label)
		if err != nil {
			return err
		}
		err = importer.Add(ctx, message.Raw, mailbox.Arrival{Time: entry.Time, Clue: mailbox.Witnessed})
		if err == nil {
			err = importer.Commit(ctx)
		}
		learned = learnedBy(importer, Reading{})
		return err
	})
	return learned, err
}

// userNamed returns the name under which a user's labels are kept. The empty name stands for everyone.
func (s *Site) userNamed(user string) (string, error) {
	if user == "" {
		return "", nil
	}
	return scan.ReadUsers(s.Config).Name(user), users.Check(user)
}
