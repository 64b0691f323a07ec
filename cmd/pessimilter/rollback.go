package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pessimilter/corpus"
	"pessimilter/filter"
)

func newRollbackCommand(site *site) *cobra.Command {
	var release bool
	command := &cobra.Command{
		Use:   "rollback [MODEL | --release]",
		Short: "Go back to an earlier model, and hold it until released",
		Long: `Go back to an earlier model, and hold it until released.

With no MODEL, it goes back one step. A running daemon takes up the model by
itself. Training then publishes nothing until "rollback --release".`,
		Example: "  pessimilter rollback\n  pessimilter rollback 3fa85f64c1d2\n  pessimilter rollback --release",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if release && len(args) > 0 {
				return errors.New("give either a model or --release, not both")
			}
			ctx, out := command.Context(), command.OutOrStdout()
			return site.withStore(ctx, func(store *corpus.Store) error {
				history, err := store.History(ctx)
				if err != nil {
					return err
				}
				if release {
					return releaseHold(ctx, out, store, history)
				}
				target, err := rollbackTarget(history, args)
				if err != nil {
					return err
				}
				return site.rollBack(ctx, out, store, target)
			})
		},
	}
	command.Flags().BoolVar(&release, "release", false, "end the hold, so that training publishes again")
	return command
}

func rollbackTarget(history corpus.History, args []string) (corpus.Model, error) {
	if len(args) == 0 {
		at := slices.IndexFunc(history.Models, func(m corpus.Model) bool { return modelState(history, m) == "earlier" })
		if at < 0 {
			return corpus.Model{}, errors.New("there is no earlier model that this release can use; `pessimilter models` lists the history")
		}
		return history.Models[at], nil
	}
	at := slices.IndexFunc(history.Models, func(m corpus.Model) bool { return strings.EqualFold(m.ID, args[0]) })
	switch {
	case at < 0:
		return corpus.Model{}, fmt.Errorf("there is no model %q; `pessimilter models` lists them", args[0])
	case history.Models[at].Versions != readableModels:
		return corpus.Model{}, fmt.Errorf("model %s was made by another release, and this one cannot use it; `pessimilter models` lists the others", args[0])
	}
	return history.Models[at], nil
}

func (s *site) rollBack(ctx context.Context, out io.Writer, store *corpus.Store, target corpus.Model) error {
	file, err := store.ModelFile(ctx, target.ID)
	if err != nil {
		return err
	}
	if _, err := filter.Decode(file); err != nil {
		return fmt.Errorf("the store's copy of model %s is damaged; choose another from `pessimilter models`", target.ID)
	}
	if err := store.Rollback(ctx, target.ID); err != nil {
		return err
	}
	if err := s.installLiveModel(ctx, store); err != nil {
		return err
	}
	fmt.Fprintf(out, "Model %s of %s is live, and held in place; %s.\n", target.ID, localTime(target.Created), releaseHint)
	return nil
}

func releaseHold(ctx context.Context, out io.Writer, store *corpus.Store, history corpus.History) error {
	if !history.Held {
		fmt.Fprintln(out, "No rollback holds the live model.")
		return nil
	}
	if err := store.Release(ctx); err != nil {
		return err
	}
	fmt.Fprintln(out, "Released. The live model stays until the next training, which learns from the corpus as it then is.")
	return nil
}
