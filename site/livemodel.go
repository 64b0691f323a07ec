package site

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"pessimilter/corpus"
	"pessimilter/corpus/memory"
	"pessimilter/filter"
	"pessimilter/scan"
)

// storePatience is how long a check waits for a shared store while this host has a model to score with.
const storePatience = time.Second / 2

// manyUnsavedNotes is how many take about as long to read from the store as a check takes otherwise.
const manyUnsavedNotes = 5000

// Checker returns a scan.Checker with the live model. Given recipients, it applies their rules and corrections too.
func (s *Site) Checker(ctx context.Context, recipients ...string) (*scan.Checker, error) {
	model, err := s.liveModel(ctx)
	if err != nil {
		return nil, err
	}
	checker := scan.NewChecker(s.Config, model).Believing(s.FilterOptions().Secrets)
	if len(recipients) == 0 {
		return checker, nil
	}
	notes, err := s.recall(ctx)
	return checker.To(notes, recipients...), err
}

// recall adds what is new in the store to the daemon's copy of the notes. Like the daemon,
// it goes on with that copy if the store is down.
func (s *Site) recall(ctx context.Context) (*memory.Memory, error) {
	notes, noCopy := memory.Load(s.Config.State)
	options := s.storeOptions()
	if noCopy == nil {
		options.Patience = 4 * storePatience
	} else if _, err := os.Stat(corpus.FilePath(s.Config.State)); !s.SharesStore() && errors.Is(err, fs.ErrNotExist) {
		return nil, nil // This host was given only a model.
	}
	store, err := corpus.OpenExisting(ctx, options)
	if err == nil {
		defer store.Close()
		copied := notes.Mark()
		notes, err = store.Recall(ctx, notes)
		// An erasure on another host could not reach a file that no daemon looks after.
		if err == nil && notes.Mark().Since(copied) >= manyUnsavedNotes && !s.SharesStore() {
			s.saveForNextCheck(ctx, store, notes)
		}
	}
	if err == nil || noCopy != nil {
		return notes, err
	}
	if s.Warn != nil {
		s.Warn(fmt.Errorf("using this host's copy of the corrections and rules: %w", err))
	}
	return notes, nil
}

// saveForNextCheck renews the copy of the notes on a host where no daemon does. If that fails, the next check is slow.
func (s *Site) saveForNextCheck(ctx context.Context, store *corpus.Store, notes *memory.Memory) {
	if notes.Save(s.Config.State) != nil {
		return
	}
	// An erasure that came meanwhile may have renewed the file before we replaced it.
	latest, err := store.Recall(ctx, notes)
	if err != nil || latest.Mark().Generation != notes.Mark().Generation {
		os.Remove(memory.Path(s.Config.State))
	}
}

// liveModel reads the model file. With a shared store it first brings that file up
// to date, since a host without a daemon has nobody else to do so.
func (s *Site) liveModel(ctx context.Context) (*filter.Model, error) {
	var storeErr error
	if s.SharesStore() {
		local := s.modelCopy()
		if local.currentID() != "" {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, storePatience)
			defer cancel()
		}
		storeErr = s.withStore(ctx, func(store *corpus.Store) error { return local.update(ctx, store) })
	}
	load := filter.LoadOnce
	if s.LongLived {
		load = filter.Load
	}
	model, err := load(filter.ModelPath(s.Config.State))
	switch {
	case err != nil && storeErr != nil:
		return nil, storeErr
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf(
			"there is no model in %s yet: add mail with `pessimilter learn`, then run `pessimilter train`",
			s.Config.State)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w; run this as root or as the owner of %s", err, s.Config.State)
	}
	return model, err
}
