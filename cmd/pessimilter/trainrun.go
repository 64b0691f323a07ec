package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"pessimilter/corpus"
	"pessimilter/filter"
	"pessimilter/trainer"
)

// The outcomes of a training. The words are stored.
const (
	outcomeRunning     = "running"
	outcomePublished   = "published"
	outcomeUnchanged   = "unchanged"
	outcomeRefused     = "refused"
	outcomeTooLittle   = "too-little-mail"
	outcomeInterrupted = "interrupted"
	outcomeFailed      = "failed"
)

const releaseHint = "`pessimilter rollback --release` lets training publish again"

// trainingRun is the train command, with its flags.
type trainingRun struct {
	site     *site
	method   string
	force    bool
	out      io.Writer
	progress stageBar
}

// attempt is what a training started from. The record of the last training keeps it.
type attempt struct {
	Inputs trainingInputs `json:"inputs"`
	Live   string         `json:"live"`
}

func (r *trainingRun) once(ctx context.Context) error {
	defer r.progress.end()
	err := r.site.withStore(ctx, func(store *corpus.Store) error {
		if err := store.LockTrainer(ctx); err != nil {
			return err
		}
		return r.trainIfDue(ctx, store)
	})
	switch {
	case errors.Is(err, corpus.ErrTrainerBusy):
		return temporaryError{fmt.Errorf("%w; try again when it has finished", err)}
	case errors.Is(err, corpus.ErrHeld):
		return fmt.Errorf("%w; %s", err, releaseHint)
	case err != nil && ctx.Err() != nil:
		return temporaryError{errors.New("training was interrupted; run it again")}
	}
	return err
}

func (r *trainingRun) trainIfDue(ctx context.Context, store *corpus.Store) error {
	usable, err := r.mendModelFile(ctx, store)
	if err != nil {
		return err
	}
	if err := r.prune(ctx, store); err != nil {
		return err
	}
	history, err := store.History(ctx)
	if err != nil {
		return err
	}
	live, _ := history.Live(readableModels)
	switch {
	case history.Held && usable == "":
		return fmt.Errorf("%w, but this release cannot use that model", corpus.ErrHeld)
	case history.Held && (r.force || r.method != ""):
		return corpus.ErrHeld
	case history.Held:
		fmt.Fprintf(r.out, "Nothing trained: a rollback holds model %s in place; %s.\n", live.ID, releaseHint)
		return nil
	}

	revision, revisionErr := store.Revision(ctx)
	summary, summaryErr := store.Summarize(ctx, time.Now())
	last, lastErr := store.LastTraining(ctx)
	record, recordErr := recordOf(live)
	if err := cmp.Or(revisionErr, summaryErr, lastErr, recordErr); err != nil {
		return err
	}
	now := attempt{r.site.trainingInputs(revision, summary, cmp.Or(r.method, r.site.config.Train.Method)), usable}
	run := corpus.Training{Started: time.Now(), Revision: revision, Outcome: outcomeRunning}
	if run.Report, err = json.Marshal(now); err != nil {
		return err
	}
	switch {
	case r.force:
	case usable != "" && record.Inputs == now.Inputs:
		fmt.Fprintf(r.out, "Nothing to do: model %s is up to date.\n", live.ID)
		if last != nil && (last.Outcome == outcomePublished || last.Outcome == outcomeUnchanged) {
			return nil
		}
		run.Finished, run.Outcome, run.ModelID = run.Started, outcomeUnchanged, live.ID
		return store.RecordTraining(ctx, run)
	case last != nil && last.Outcome == outcomeRefused && string(last.Report) == string(run.Report):
		return refusal(last.Detail)
	}

	if err := store.RecordTraining(ctx, run); err != nil {
		return err
	}
	run.ModelID, err = r.trainAndPublish(ctx, store, history, now)
	if run.Finished, run.Outcome = time.Now(), outcomeOf(ctx, err); err != nil && run.Outcome != outcomeInterrupted {
		run.Detail = err.Error()
	}
	return cmp.Or(err, store.RecordTraining(context.WithoutCancel(ctx), run))
}

func outcomeOf(ctx context.Context, err error) string {
	switch {
	case err == nil:
		return outcomePublished
	case errors.As(err, new(refusal)):
		return outcomeRefused
	case errors.As(err, new(trainer.TooLittleMailError)):
		return outcomeTooLittle
	case ctx.Err() != nil:
		return outcomeInterrupted
	}
	return outcomeFailed
}

// mendModelFile makes the model file the store's live model, as it is not after a crash
// between publishing and writing. It returns that model's ID, or "" if it must be trained anew.
func (r *trainingRun) mendModelFile(ctx context.Context, store *corpus.Store) (usable string, err error) {
	local := modelCopy{stateDir: r.site.config.State}
	before := local.currentID()
	if err := local.update(ctx, store); errors.Is(err, filter.ErrCorrupt) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	if usable = local.currentID(); usable != before {
		fmt.Fprintf(r.out, "Restored the model file from the store: model %s.\n", usable)
	}
	return usable, nil
}

func (r *trainingRun) prune(ctx context.Context, store *corpus.Store) error {
	removed, err := r.site.pruneStore(ctx, store)
	if removed > 0 {
		fmt.Fprintf(r.out, "Removed %s past the limits under [store].\n", messageCount(removed))
	}
	return err
}
