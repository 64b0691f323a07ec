package corpus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

var (
	// ErrNoModel means that the store has no model that fits the request.
	ErrNoModel = errors.New("no such model")
	// ErrHeld means that a rollback holds the live model in place.
	ErrHeld = errors.New("a rollback holds the live model in place")
)

// Versions say which releases can read a model.
type Versions struct {
	Tokenizer int `json:"tokenizer"`
	Format    int `json:"format"`
}

// Model describes a published model. The store does not look inside its file.
type Model struct {
	ID string `json:"id"`
	Versions
	Created time.Time       `json:"created"`
	Report  json.RawMessage `json:"report,omitempty"`
	// Withdrawn marks a model that a rollback has gone back past.
	Withdrawn bool `json:"withdrawn"`

	turn int64
}

// History is the published models, newest first.
type History struct {
	Models []Model
	Held   bool // by a rollback: Publish fails until Release
}

// Live returns the model that a release should serve: the newest that it can read
// and that is not withdrawn. During a rolling upgrade each release has its own.
func (h History) Live(readable Versions) (Model, bool) {
	for _, m := range h.Models {
		if m.Versions == readable && !m.Withdrawn {
			return m, true
		}
	}
	return Model{}, false
}

// History lists the published models without their files.
func (s *Store) History(ctx context.Context) (history History, err error) {
	err = s.read(ctx, func(q *session) (err error) {
		history, err = q.history()
		return err
	})
	return history, err
}

func (q *session) history() (history History, err error) {
	if err := q.get(into(&history.Held), "SELECT held FROM training"); err != nil {
		return History{}, err
	}
	var m Model
	var created int64
	var report string
	err = q.each(into(&m.ID, &m.turn, &created, &m.Tokenizer, &m.Format, &m.Withdrawn, &report), func() {
		m.Created, m.Report = time.Unix(created, 0).UTC(), json.RawMessage(report)
		history.Models = append(history.Models, m)
	}, "SELECT id, turn_ns, created, tokenizer, format, withdrawn, report FROM models ORDER BY turn_ns DESC, id")
	return history, err
}

// ModelFile returns the file of a published model.
func (s *Store) ModelFile(ctx context.Context, id string) (file []byte, err error) {
	err = s.read(ctx, func(q *session) error { return q.get(into(&file), "SELECT file FROM models WHERE id = $1", id) })
	if err == nil && file == nil {
		err = fmt.Errorf("%w: %q", ErrNoModel, id)
	}
	return file, err
}

// Publish makes a model live. It fails with ErrHeld after a rollback, and with
// ErrUnavailable if this store had the trainer lock and lost it.
func (s *Store) Publish(ctx context.Context, model Model, file []byte) error {
	if err := s.trainer.check(); err != nil {
		return err
	}
	return s.write(ctx, func(q *session) error {
		history, err := q.history()
		if err != nil {
			return err
		}
		if history.Held {
			return ErrHeld
		}
		model.Withdrawn, model.turn = false, time.Now().UnixNano()
		if len(history.Models) > 0 {
			model.turn = max(model.turn, history.Models[0].turn+1)
		}
		return q.putModel(model, file)
	})
}

func (q *session) putModel(m Model, file []byte) error {
	if err := q.exec("DELETE FROM models WHERE id = $1", m.ID); err != nil {
		return err
	}
	return q.exec("INSERT INTO models (id, turn_ns, created, tokenizer, format, withdrawn, report, file) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
		m.ID, m.turn, m.Created.Unix(), m.Tokenizer, m.Format, m.Withdrawn, string(m.Report), file)
}

// Rollback makes a model of the history live, withdraws all newer ones, and holds
// it in place until Release.
func (s *Store) Rollback(ctx context.Context, id string) error {
	return s.write(ctx, func(q *session) error {
		var turn int64
		if err := q.get(into(&turn), "SELECT turn_ns FROM models WHERE id = $1", id); err != nil {
			return err
		}
		if turn == 0 {
			return fmt.Errorf("%w: %q", ErrNoModel, id)
		}
		if err := q.exec("UPDATE models SET withdrawn = (id <> $1) WHERE turn_ns >= $2", id, turn); err != nil {
			return err
		}
		return q.exec("UPDATE training SET held = TRUE")
	})
}

// Release lets training publish again. The live model stays until it does.
func (s *Store) Release(ctx context.Context) error {
	return s.write(ctx, func(q *session) error { return q.exec("UPDATE training SET held = FALSE") })
}

// PruneModels deletes all but the newest keep models, sparing the live model of every release.
func (s *Store) PruneModels(ctx context.Context, keep int) error {
	return s.write(ctx, func(q *session) error {
		history, err := q.history()
		if err != nil {
			return err
		}
		for _, m := range slices.Backward(history.Models[min(keep, len(history.Models)):]) {
			if live, _ := history.Live(m.Versions); live.ID == m.ID {
				continue
			}
			if err := q.exec("DELETE FROM models WHERE id = $1", m.ID); err != nil {
				return err
			}
		}
		return nil
	})
}
