package corpus

import (
	"context"
	"fmt"
	"time"
)

// Revision returns a number that changes whenever a message, its class or its
// arrival time does. Read it before the messages that it is to stand for.
func (s *Store) Revision(ctx context.Context) (revision int64, err error) {
	err = s.read(ctx, func(q *session) error { return q.get(into(&revision), "SELECT revision FROM counters") })
	return revision, err
}

// Summary describes the corpus.
type Summary struct {
	Ham  ClassSummary `json:"ham"`
	Spam ClassSummary `json:"spam"`
	// Confirmed counts the messages whose label the admin has settled in a review.
	Confirmed int `json:"confirmed"`
}

// ClassSummary describes the messages of one class.
type ClassSummary struct {
	Messages int       `json:"messages"`
	Bytes    int64     `json:"bytes"` // compressed
	Oldest   time.Time `json:"oldest,omitzero"`
	Newest   time.Time `json:"newest,omitzero"`
	// Relabelled counts the messages that lately came here from the other class.
	Relabelled int `json:"relabelled"`
	// Reported counts the new messages that people lately put here one at a time,
	// which they do when the filter was wrong.
	Reported int `json:"reported"`
}

// Summarize counts the messages, and the corrections made since the given time.
func (s *Store) Summarize(ctx context.Context, since time.Time) (Summary, error) {
	classes := map[Class]ClassSummary{}
	var class Class
	var row ClassSummary
	var oldest, newest int64
	var confirmed map[int64]bool
	err := s.read(ctx, func(q *session) (err error) {
		confirmed, err = q.confirmed()
		if err != nil {
			return err
		}
		columns := into(&class, &row.Messages, &row.Bytes, &oldest, &newest, &row.Relabelled, &row.Reported)
		return q.each(columns, func() {
			row.Oldest = time.Unix(oldest, 0).UTC()
			row.Newest = time.Unix(newest, 0).UTC()
			classes[class] = row
		}, `SELECT class, count(*), CAST(sum(size) AS BIGINT), min(arrived), max(arrived),
			count(*) FILTER (WHERE replaced AND labelled >= $1),
			count(*) FILTER (WHERE NOT replaced AND import_id IN (
				SELECT i.id FROM imports i WHERE i.created >= $1 AND i.source <> $2
				AND NOT EXISTS (SELECT 1 FROM labels WHERE import_id = i.id LIMIT 1 OFFSET 1)))
			FROM messages GROUP BY class`, since.Unix(), SourceTrap)
	})
	return Summary{Ham: classes[Ham], Spam: classes[Spam], Confirmed: len(confirmed)}, err
}

// Import is one run of learn, or one report.
type Import struct {
	ID      int64     `json:"id"`
	Created time.Time `json:"created"`
	Label
	Tally // of its messages that are still stored

	uid  string
	turn int64
}

// Imports lists the imports that still label a message, by rising number.
func (s *Store) Imports(ctx context.Context) ([]Import, error) { return s.importsWhere(ctx, "TRUE") }

// ImportsNumbered lists only the imports with those numbers. Each report is an import, so all of them may be many.
func (s *Store) ImportsNumbered(ctx context.Context, ids []int64) ([]Import, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return s.importsWhere(ctx, "import_id IN "+idList(ids))
}

// ImportsSince lists only the imports that were made from some moment on.
func (s *Store) ImportsSince(ctx context.Context, since time.Time) ([]Import, error) {
	return s.importsWhere(ctx, fmt.Sprintf("import_id IN (SELECT id FROM imports WHERE created >= %d)", since.Unix()))
}

// importsWhere takes an SQL filter on the labels.
func (s *Store) importsWhere(ctx context.Context, filter string) (imports []Import, err error) {
	var row Import
	var created int64
	var result effect
	var messages int
	err = s.read(ctx, func(q *session) error {
		columns := into(&row.ID, &row.uid, &row.turn, &created,
			&row.Class, &row.Source, &row.Description, &result, &messages, &row.User, &row.Report)
		return q.each(columns, func() {
			if len(imports) == 0 || imports[len(imports)-1].ID != row.ID {
				row.Created = time.Unix(created, 0).UTC()
				imports = append(imports, row)
			}
			imports[len(imports)-1].count(result, messages)
		}, `SELECT id, uid, turn_ns, created, class, source, description, effect, messages, `+
			q.newColumn("user_name, report", "'', FALSE")+`
			FROM (SELECT import_id, effect, count(*) AS messages FROM labels
				WHERE `+filter+` GROUP BY import_id, effect) counts
			JOIN imports ON id = import_id ORDER BY id`)
	})
	return imports, err
}
