package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"pessimilter/corpus"
	"pessimilter/trainer"
)

// trainAndPublish returns the ID of the model that it published.
func (r *trainingRun) trainAndPublish(ctx context.Context, store *corpus.Store, history corpus.History, from attempt) (string, error) {
	started := time.Now()
	imports, err := store.Imports(ctx)
	if err != nil {
		return "", err
	}
	r.progress.count("reading mail", from.Inputs.Ham+from.Inputs.Spam)
	mail, err := r.site.loadMail(ctx, store, r.progress.step)
	if err != nil {
		return "", err
	}
	settings := r.site.trainSettings()
	settings.Method, settings.Progress = cmp.Or(r.method, settings.Method), r.progress.begin

	guard := &guard{site: r.site, attempt: from, method: r.method}
	if !r.force {
		r.progress.begin("checking the new labels")
		if err := guard.audit(ctx, store, history, mail, settings); err != nil {
			return "", err
		}
	}
	outcome, err := trainer.Train(ctx, mail.Dataset, settings)
	if err != nil {
		return "", err
	}
	r.progress.end()
	took := time.Since(started)
	printTraining(r.out, outcome, took)
	if err := guard.compare(outcome); err != nil {
		return "", err
	}

	model := corpus.Model{ID: outcome.Model.ID(), Versions: readableModels, Created: time.Now()}
	model.Report, err = json.Marshal(modelRecord{Report: outcome.Report, Tokens: outcome.Model.Len(), Seconds: took.Round(time.Millisecond).Seconds(),
		Forced: r.force, Inputs: from.Inputs, Learned: newLearnedImports(imports, started)})
	if err != nil {
		return "", err
	}
	if err := store.Publish(ctx, model, outcome.Model.Bytes()); err != nil {
		return "", err
	}
	if err := r.site.installLiveModel(context.WithoutCancel(ctx), store); err != nil {
		return model.ID, err
	}
	r.announce(model.ID, from.Live)
	return model.ID, store.PruneModels(ctx, r.site.config.Store.KeepModels)
}

func (r *trainingRun) announce(id, before string) {
	if id == before {
		fmt.Fprintf(r.out, "Published model %s, which is the same as before.\n", id)
	} else {
		fmt.Fprintf(r.out, "Published model %s.\n", id)
	}
	if configured := r.site.config.Train.Method; r.method != "" && r.method != configured {
		fmt.Fprintf(r.out, "Training without --method goes back to %s. To keep this one, set method = %q under [train].\n", configured, r.method)
	}
}

// installLiveModel writes the model file after a change of the live model. It looks
// twice, in case a training and a rollback wrote their files in the wrong order.
func (s *site) installLiveModel(ctx context.Context, store *corpus.Store) error {
	local := modelCopy{stateDir: s.config.State}
	for range 2 {
		if err := local.update(ctx, store); err != nil {
			return temporaryError{fmt.Errorf("%w; the store has the model, and the next `pessimilter train` writes the file", err)}
		}
	}
	return nil
}
