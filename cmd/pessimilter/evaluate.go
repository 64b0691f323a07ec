package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pessimilter/corpus"
	"pessimilter/trainer"
	"pessimilter/trainer/evaluation"
)

type evaluateFlags struct {
	methods                  []string
	split, by, retrain, page string
	attacked                 int
	asJSON                   bool
}

func newEvaluateCommand(site *site) *cobra.Command {
	var flags evaluateFlags
	var mail givenMail
	command := &cobra.Command{
		Use:   "evaluate [--ham PATH... --spam PATH...]",
		Short: "Train on earlier mail and test on later mail, clean and attacked",
		Long: `Train on earlier mail and test on later mail, clean and attacked.

The mail is the store's, or that of the mailboxes after --ham and --spam, which
are read as learn reads them. Neither the corpus nor the live model changes.
Training follows [train] in the configuration.

The report gives false positives, missed spam, P4, 1-AUC and the spam missed at
0.1% and 1% false positives, for each method and each month or year. Then it
gives them for spam that was rewritten to get past the filter.`,
		Example: `  pessimilter evaluate --html report.html
  pessimilter evaluate --ham ~/Maildir --spam ~/Maildir/.Junk --split 2025-06
  pessimilter evaluate --method anchored --retrain month --attacked 0`,
		RunE: func(command *cobra.Command, args []string) error {
			settings, err := flags.settings(site)
			if err != nil {
				return err
			}
			progress := &stageBar{out: command.ErrOrStderr()}
			settings.Progress = progress.begin
			var result *evaluation.Result
			err = mail.withStore(command, args, site, func(ctx context.Context, store *corpus.Store) (err error) {
				defer progress.end()
				result, err = evaluation.Run(ctx, sourceOf(ctx, store, func(*corpus.Message) {}), settings)
				return err
			})
			if result == nil {
				return err
			}
			return cmp.Or(flags.write(command, result), err)
		},
	}
	mail.addFlags(command)
	set := command.Flags()
	set.StringSliceVar(&flags.methods, "method", nil, "compare `METHODS`, of "+strings.Join(trainer.Methods(), ", ")+" (default: the configured one and logreg)")
	set.StringVar(&flags.split, "split", "", "test from `WHEN` on: a date, or a percentage of each class (default: when half of each had arrived)")
	set.StringVar(&flags.by, "by", "", "give figures for each `PERIOD`, month or year (default: year if the test spans more than two)")
	set.StringVar(&flags.retrain, "retrain", "", "also run each method retrained every `PERIOD`, month or year")
	set.IntVar(&flags.attacked, "attacked", 1000, "attack at most `N` of the test spam; 0 leaves the attacks out")
	set.BoolVar(&flags.asJSON, "json", false, "print JSON instead of tables")
	set.StringVar(&flags.page, "html", "", "also write a self-contained page with plots to `FILE`")
	return command
}

// settings refuses a mistake now, rather than after minutes of training.
func (f *evaluateFlags) settings(site *site) (settings evaluation.Settings, err error) {
	settings = evaluation.Settings{Training: site.trainSettings(), Filter: site.filterOptions(), Attacked: f.attacked}
	if len(f.methods) == 0 {
		f.methods = []string{settings.Training.Method, "logreg"}
	}
	for _, method := range f.methods {
		method = strings.ToLower(strings.TrimSpace(method))
		if !slices.Contains(trainer.Methods(), method) {
			return settings, fmt.Errorf("--method: there is no method %q; choose among %s", method, strings.Join(trainer.Methods(), ", "))
		}
		if !slices.Contains(settings.Methods, method) {
			settings.Methods = append(settings.Methods, method)
		}
	}
	if settings.Split, err = evaluation.ParseSplit(f.split); err != nil {
		return settings, fmt.Errorf("--split: %w", err)
	}
	if settings.By, err = evaluation.ParsePeriod(f.by); err != nil {
		return settings, fmt.Errorf("--by: %w", err)
	}
	if settings.Retrain, err = evaluation.ParsePeriod(f.retrain); err != nil {
		return settings, fmt.Errorf("--retrain: %w", err)
	}
	if f.attacked < 0 {
		return settings, errors.New("--attacked: give a number of messages, or 0 for no attacks")
	}
	if _, err := os.Stat(filepath.Dir(f.page)); err != nil {
		return settings, fmt.Errorf("--html: %w", err)
	}
	return settings, nil
}

// write prints first, so that a page that cannot be saved loses no figures.
func (f *evaluateFlags) write(command *cobra.Command, result *evaluation.Result) (err error) {
	if f.asJSON {
		encoder := json.NewEncoder(command.OutOrStdout())
		encoder.SetIndent("", "  ")
		err = encoder.Encode(result)
	} else {
		err = result.WriteText(command.OutOrStdout())
	}
	if err != nil || f.page == "" {
		return err
	}
	var page bytes.Buffer
	if err := result.WriteHTML(&page); err != nil {
		return err
	}
	return os.WriteFile(f.page, page.Bytes(), 0o666)
}
