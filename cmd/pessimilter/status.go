package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"pessimilter/corpus"
	"pessimilter/filter"
	"pessimilter/trainer"
)

// status is the state of a site. Scripts read it as JSON: fields may be added, but not renamed.
type status struct {
	Store        string           `json:"store,omitempty"`
	Corpus       *corpusStatus    `json:"corpus"` // nil if the store cannot be read
	Model        *modelStatus     `json:"model"`  // the one in this host's file
	Held         bool             `json:"held"`
	UpToDate     bool             `json:"up_to_date"`
	LastTraining *corpus.Training `json:"last_training"`
	Drift        drift            `json:"drift"`
	Attention    []string         `json:"attention"`
}

type corpusStatus struct {
	corpus.Summary
	MissingHam  int `json:"missing_ham"` // before training can start
	MissingSpam int `json:"missing_spam"`
}

type modelStatus struct {
	ID         string          `json:"id"`
	Published  time.Time       `json:"published,omitzero"`
	AgeSeconds int64           `json:"age_seconds"`
	Tokens     int             `json:"tokens"`
	Method     string          `json:"method"`
	HeldOut    trainer.Figures `json:"held_out"`
}

func newStatusCommand(site *site) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show the corpus, the model, the last training and drift",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			now := time.Now()
			state := status{Attention: []string{}}
			state.readModelFile(site.config.State)
			state.readTraffic(site.config.State, now)
			// What this host knows is worth most just when the store is down.
			storeErr := site.withStore(command.Context(), func(store *corpus.Store) error {
				return state.readStore(command.Context(), site, store, now)
			})
			if errors.Is(storeErr, fs.ErrPermission) {
				return storeErr
			}
			if storeErr != nil {
				state.notice("The store cannot be read.")
			}
			if !asJSON {
				return cmp.Or(state.print(command.OutOrStdout(), now), storeErr)
			}
			encoder := json.NewEncoder(command.OutOrStdout())
			encoder.SetIndent("", "  ")
			return cmp.Or(encoder.Encode(state), storeErr)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (s *status) notice(format string, args ...any) {
	s.Attention = append(s.Attention, fmt.Sprintf(format, args...))
}

func (s *status) readModelFile(stateDir string) {
	model, err := filter.Load(filter.ModelPath(stateDir))
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	var report trainer.Report
	if err == nil && model.Training() != nil {
		err = json.Unmarshal(model.Training(), &report)
	}
	if err != nil {
		s.notice("The model file cannot be used: %v.", err)
		return
	}
	s.Model = &modelStatus{ID: model.ID(), Tokens: model.Len(), Method: report.Method, HeldOut: report.HeldOut}
}

func (s *status) readStore(ctx context.Context, site *site, store *corpus.Store, now time.Time) error {
	revision, revisionErr := store.Revision(ctx)
	summary, summaryErr := store.Summarize(ctx, now.AddDate(0, 0, -recentDays))
	history, historyErr := store.History(ctx)
	live, _ := history.Live(readableModels)
	record, recordErr := recordOf(live)
	if err := cmp.Or(revisionErr, summaryErr, historyErr, recordErr, s.readLastTraining(ctx, store)); err != nil {
		return err
	}
	s.Store, s.Corpus, s.Held = store.Location(), &corpusStatus{Summary: summary}, history.Held
	s.UpToDate = record.Inputs == site.trainingInputs(revision, summary, site.config.Train.Method)
	s.Drift.Corrections = corrections{ToSpam: summary.Spam.Relabelled + summary.Spam.Reported, ToHam: summary.Ham.Relabelled + summary.Ham.Reported}
	for _, model := range history.Models {
		if s.Model != nil && model.ID == s.Model.ID {
			s.Model.Published, s.Model.AgeSeconds = model.Created, int64(now.Sub(model.Created).Seconds())
		}
	}

	missing, tooLittle := errors.AsType[trainer.TooLittleMailError](trainer.CheckEnough(summary.Ham.Messages, summary.Spam.Messages))
	s.Corpus.MissingHam, s.Corpus.MissingSpam = missing.Ham, missing.Spam
	switch {
	case tooLittle:
		s.notice("Too little mail: %v.", missing)
	case live.ID == "" && s.Model == nil:
		s.notice("There is mail enough, but no model for this release; run `pessimilter train`.")
	}
	if live.ID != "" && (s.Model == nil || s.Model.ID != live.ID) {
		s.notice("The model file is not the store's live model %s; `pessimilter train` puts that right.", live.ID)
	}
	if history.Held {
		s.notice("A rollback holds the model in place; %s.", releaseHint)
	}
	return nil
}

func (s *status) readLastTraining(ctx context.Context, store *corpus.Store) error {
	last, err := store.LastTraining(ctx)
	// A trainer that was killed could not say so, but its lock is free.
	if err == nil && last != nil && last.Outcome == outcomeRunning && store.LockTrainer(ctx) == nil {
		last, err = store.LastTraining(ctx)
		store.UnlockTrainer()
		if err == nil && last.Outcome == outcomeRunning {
			last.Outcome = outcomeInterrupted
		}
	}
	if err != nil || last == nil {
		return err
	}
	last.Report, s.LastTraining = nil, last
	switch last.Outcome {
	case outcomeRefused, outcomeFailed:
		s.notice("The last training ended with: %s", last.Detail)
	case outcomeInterrupted:
		s.notice("The last training did not finish; run `pessimilter train`.")
	}
	return nil
}
