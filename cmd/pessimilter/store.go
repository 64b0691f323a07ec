package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"pessimilter/corpus"
)

func (s *site) storeOptions() corpus.Options {
	return corpus.Options{
		StateDir:   s.config.State,
		URL:        s.config.Store.URL,
		Timeout:    time.Duration(s.config.Store.Timeout),
		SubjectTag: s.config.Milter.SubjectTag,
	}
}

func (s *site) openStore(ctx context.Context) (*corpus.Store, error) {
	return corpus.Open(ctx, s.storeOptions())
}

func (s *site) inspectStore(ctx context.Context) (*corpus.Store, error) {
	return corpus.Inspect(ctx, s.storeOptions())
}

// withExistingStore is withStore for copying out: a mistyped --state must not give an empty backup.
func (s *site) withExistingStore(ctx context.Context, work func(*corpus.Store) error) error {
	if _, err := os.Stat(corpus.FilePath(s.config.State)); s.config.Store.URL == "" && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no store in %s; name the right folder with --state", s.config.State)
	}
	return s.withStore(ctx, work)
}

// withStore runs work on the open store. Opening takes in the drop box, so a
// long-lived command should call this for each round of work.
func (s *site) withStore(ctx context.Context, work func(*corpus.Store) error) error {
	store, err := s.openStore(ctx)
	if err != nil {
		return temporaryIfUnavailable(err)
	}
	defer store.Close()
	return temporaryIfUnavailable(work(store))
}

func temporaryIfUnavailable(err error) error {
	if errors.Is(err, corpus.ErrUnavailable) {
		return temporaryError{err}
	}
	return err
}

// pruneStore applies the [store] limits to the corpus and the history of models,
// and returns how many messages it removed.
func (s *site) pruneStore(ctx context.Context, store *corpus.Store) (removed int, err error) {
	limits := s.config.Store
	if err := store.PruneModels(ctx, limits.KeepModels); err != nil {
		return 0, err
	}
	return store.Prune(ctx, corpus.Retention{
		MaxAge:      time.Duration(limits.MaxAge),
		MaxBytes:    int64(limits.MaxSize),
		MaxMessages: limits.MaxMessages,
		MinPerClass: limits.MinPerClass,
	}, time.Now())
}
