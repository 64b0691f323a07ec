package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"pessimilter/corpus"
	"pessimilter/filter"
)

// liveModel reads the model file. With a shared store it first brings that file up
// to date, since a host without a daemon has nobody else to do so; but while there
// is a copy to score with, it does not wait long for the database.
func (s *site) liveModel(ctx context.Context) (*filter.Model, error) {
	var storeErr error
	if s.config.Store.URL != "" {
		local := modelCopy{stateDir: s.config.State}
		if local.currentID() != "" {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, time.Second/2)
			defer cancel()
		}
		storeErr = s.withStore(ctx, func(store *corpus.Store) error { return local.update(ctx, store) })
	}
	model, err := filter.Map(filter.ModelPath(s.config.State))
	switch {
	case err != nil && storeErr != nil:
		return nil, storeErr
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no model in %s yet: add mail with `pessimilter learn`, then run `pessimilter train`", s.config.State)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w; run this as root or as the owner of %s", err, s.config.State)
	}
	return model, err
}
