package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pessimilter/corpus"
	"pessimilter/trainer"
)

func newTrainCommand(site *site) *cobra.Command {
	var method string
	command := &cobra.Command{
		Use:   "train",
		Short: "Train a model on the corpus, and publish it",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, out, started := command.Context(), command.OutOrStdout(), time.Now()
			return site.withStore(ctx, func(store *corpus.Store) error {
				if err := store.LockTrainer(ctx); err != nil {
					return err
				}
				summary, err := store.Summarize(ctx, started)
				if err := cmp.Or(err, trainer.CheckEnough(summary.Ham.Messages, summary.Spam.Messages)); err != nil {
					return err
				}
				progress := stageBar{out: command.ErrOrStderr()}
				defer progress.end()
				progress.count("reading mail", summary.Ham.Messages+summary.Spam.Messages)
				mail, err := site.loadMail(ctx, store, progress.step)
				if err != nil {
					return err
				}
				settings := site.trainSettings()
				settings.Method, settings.Progress = cmp.Or(method, settings.Method), progress.begin
				outcome, err := trainer.Train(ctx, mail.Dataset, settings)
				if err != nil {
					return err
				}
				progress.end()
				printTraining(out, outcome, time.Since(started))
				model := corpus.Model{ID: outcome.Model.ID(), Versions: readableModels, Created: time.Now(), Report: json.RawMessage(outcome.Model.Training())}
				if err := store.Publish(ctx, model, outcome.Model.Bytes()); err != nil {
					return err
				}
				fmt.Fprintf(out, "Published model %s.\n", model.ID)
				return (&modelCopy{stateDir: site.config.State}).update(ctx, store)
			})
		},
	}
	command.Flags().StringVar(&method, "method", "", "train by the method `NAME`: "+strings.Join(trainer.Methods(), ", "))
	return command
}
