package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"pessimilter/corpus"
	"pessimilter/filter"
)

// followInterval, with the second that the milter takes to see the file, is how
// soon a model published on another host is in use here.
const followInterval = 2 * time.Second

// followStore keeps the model file equal to the shared store's live model until ctx
// ends. The milter reads only that file, so it never waits on the database.
func (s *site) followStore(ctx context.Context, log *slog.Logger) {
	var store *corpus.Store
	failing := false
	for ctx.Err() == nil {
		var err error
		if store == nil {
			store, err = s.openStore(ctx)
		}
		if err == nil {
			err = s.copyLiveModel(ctx, store)
		}
		switch {
		case ctx.Err() != nil:
		case err != nil && !failing:
			log.Error("cannot follow the store; filtering with the model on this host", "error", err)
		case err == nil && failing:
			log.Info("following the store again")
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-time.After(followInterval):
		}
	}
	if store != nil {
		store.Close()
	}
}

// copyLiveModel writes the newest model that this release can read to the model
// file, unless it is there already. A store without one leaves the file alone.
func (s *site) copyLiveModel(ctx context.Context, store *corpus.Store) error {
	history, err := store.History(ctx)
	if err != nil {
		return err
	}
	live, found := history.Live(corpus.Versions{Tokenizer: filter.TokenizerVersion, Format: filter.ModelFormat})
	if !found {
		return nil
	}
	path := filter.ModelPath(s.config.State)
	// Loading it whole each time also mends a copy that has been damaged.
	if present, err := filter.Load(path); err == nil && present.ID() == live.ID {
		return nil
	}
	file, err := store.ModelFile(ctx, live.ID)
	if err != nil {
		return err
	}
	model, err := filter.Decode(file)
	if err != nil {
		return fmt.Errorf("model %s in the store: %w", live.ID, err)
	}
	return model.Save(path)
}
