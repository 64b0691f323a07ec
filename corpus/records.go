package corpus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"pessimilter/corpus/history"
)

const (
	// quarter is the span by which the history is counted and pruned. Every time zone's day begins with one.
	quarter = history.ID(15 * time.Minute)
	// These estimate what a record's row and each of its terms take, with their indexes.
	rowOverhead  = 60
	termOverhead = 16
)

var errNoHistory = errors.New("the store has no history until its owner runs a command of this release")

// quarterTally is a row of history_quarters.
type quarterTally struct {
	history.Day
	recordBytes int
	textBytes   int
}

// AddRecords stores all of the entries or none. Their IDs must be new.
func (s *Store) AddRecords(ctx context.Context, entries []history.Entry) error {
	var records, texts, indexed [][]any
	tallies := map[history.ID]quarterTally{}
	for _, entry := range entries {
		id := entry.ID
		terms := entry.Terms(&s.users)
		// The row's key gives these back, and a text may go before its record.
		entry.ID = 0
		entry.Time = time.Time{}
		entry.HasText = false
		encoded, err := json.Marshal(entry.Record)
		if err != nil {
			return err
		}
		if s.engine.file == "" {
			records = append(records, []any{int64(id), string(encoded), termArray(terms, sliceOf(id))})
		} else {
			records = append(records, []any{int64(id), string(encoded)})
			indexed = append(indexed, []any{int64(id), termText(terms)})
		}
		tally := tallies[id/quarter]
		tally.Count(entry.Verdict)
		tally.recordBytes += rowOverhead + len(encoded) + termOverhead*len(terms)
		if entry.Text != nil {
			texts = append(texts, []any{int64(id), []byte(entry.Text)})
			tally.textBytes += rowOverhead + len(entry.Text)
		}
		tallies[id/quarter] = tally
	}
	return s.writeHistory(ctx, func(q *session) error {
		if err := q.insert("history", records); err != nil {
			return err
		}
		if err := q.insert("history_terms (rowid, terms)", indexed); err != nil {
			return err
		}
		if err := q.insert("history_texts", texts); err != nil {
			return err
		}
		return q.addTallies(tallies)
	})
}

// addTallies goes in order, so that two hosts cannot each wait for a row that the other has.
func (q *session) addTallies(tallies map[history.ID]quarterTally) error {
	for _, number := range slices.Sorted(maps.Keys(tallies)) {
		tally := tallies[number]
		err := q.exec(`INSERT INTO history_quarters AS old VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (quarter) DO UPDATE SET ham = old.ham + $2, unsure = old.unsure + $3, spam = old.spam + $4,
			unscanned = old.unscanned + $5, record_bytes = old.record_bytes + $6, text_bytes = old.text_bytes + $7`,
			int64(number), tally.Ham, tally.Unsure, tally.Spam, tally.Unscanned, tally.recordBytes, tally.textBytes)
		if err != nil {
			return err
		}
	}
	return nil
}

// writeHistory is write for the history's tables. On PostgreSQL it neither waits for other writers nor holds them up.
func (s *Store) writeHistory(ctx context.Context, work func(*session) error) error {
	return s.readHistory(ctx, func(q *session) error { return q.transact(s.engine.beginBeside, work) })
}

func (s *Store) readHistory(ctx context.Context, work func(*session) error) error {
	return s.read(ctx, func(q *session) error {
		if err := q.requireHistory(); err != nil {
			return err
		}
		return work(q)
	})
}

func (q *session) requireHistory() error {
	if q.store.knowsHistory.Load() {
		return nil
	}
	version, err := q.schemaVersion(len(migrations))
	if err == nil && version < versionWithHistory {
		return errNoHistory
	}
	return err
}

// records returns the records that a clause selects.
func (q *session) records(clause string, args ...any) (records []history.Record, err error) {
	var id int64
	var encoded []byte
	var hasText bool
	var damage error
	decode := func() {
		record := history.Record{ID: history.ID(id), Time: history.ID(id).Time(), HasText: hasText}
		if err := json.Unmarshal(encoded, &record); err != nil {
			damage = fmt.Errorf("record %s of the history is damaged: %w", record.ID, err)
		}
		records = append(records, record)
	}
	err = q.each(into(&id, &encoded, &hasText), decode,
		"SELECT id, record, (SELECT id FROM history_texts WHERE id = history.id) IS NOT NULL FROM history "+clause,
		args...)
	if damage != nil {
		q.store.warn(damage)
	}
	return records, err
}

// recordedText returns nil if the text is not kept.
func (q *session) recordedText(id history.ID) ([]byte, error) {
	var packed []byte
	err := q.get(into(&packed), "SELECT packed FROM history_texts WHERE id = $1", int64(id))
	if err != nil || packed == nil {
		return nil, err
	}
	text, err := history.Text(packed).Unpack()
	if err != nil {
		q.store.warn(fmt.Errorf("the text of record %s is damaged: %w", id, err))
		return nil, nil
	}
	return text, nil
}

// Record returns one record, and its message unless that is not kept.
func (s *Store) Record(ctx context.Context, id history.ID) (record history.Record, text []byte, err error) {
	err = s.readHistory(ctx, func(q *session) error {
		records, err := q.records("WHERE id = $1", int64(id))
		if err != nil {
			return err
		}
		if len(records) == 0 {
			return fmt.Errorf("%s: %w", id, history.ErrNoRecord)
		}
		record = records[0]
		text, err = q.recordedText(id)
		record.HasText = text != nil
		return err
	})
	return record, text, err
}

// CountRecords counts the messages of that many days, up to the day of now and in its time zone, oldest first.
func (s *Store) CountRecords(ctx context.Context, count int, now time.Time) ([]history.Day, error) {
	days := make([]history.Day, max(count, 1))
	for i := range days {
		days[i].Date = time.Date(now.Year(), now.Month(), now.Day()-len(days)+1+i, 0, 0, 0, 0, now.Location())
	}
	var number int64
	var counts history.Day
	current := 0
	add := func() {
		for current+1 < len(days) && history.ID(number) >= history.IDAt(days[current+1].Date)/quarter {
			current++
		}
		days[current].Add(counts)
	}
	return days, s.readHistory(ctx, func(q *session) error {
		return q.each(into(&number, &counts.Ham, &counts.Unsure, &counts.Spam, &counts.Unscanned), add,
			"SELECT quarter, ham, unsure, spam, unscanned FROM history_quarters WHERE quarter >= $1 ORDER BY quarter",
			int64(history.IDAt(days[0].Date)/quarter))
	})
}

// LabelOf returns a message's class and the import that gave it, or nothing if it is not in the corpus.
func (s *Store) LabelOf(ctx context.Context, raw []byte) (class Class, importID int64, err error) {
	key := identify(raw, s.subjectTag)
	err = s.read(ctx, func(q *session) error {
		return q.get(into(&class, &importID), "SELECT class, import_id FROM messages WHERE digest = $1", key[:])
	})
	return class, importID, err
}
