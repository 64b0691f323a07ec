package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"pessimilter/corpus"
)

// listedModel is a model of the history, with its standing for this release.
type listedModel struct {
	corpus.Model
	State string `json:"state"`
}

func newModelsCommand(site *site) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "models",
		Short: "List the published models, newest first",
		Long: `List the published models, newest first.

Each model's error rates come from the newest mail of its own time, held out from
training, so two rows do not describe the same messages.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return site.withStore(command.Context(), func(store *corpus.Store) error {
				history, err := store.History(command.Context())
				if err != nil {
					return err
				}
				if !asJSON {
					return printModels(command.OutOrStdout(), history)
				}
				lines := json.NewEncoder(command.OutOrStdout())
				for _, model := range history.Models {
					if err := lines.Encode(listedModel{model, modelState(history, model)}); err != nil {
						return err
					}
				}
				return nil
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print every model as a line of JSON")
	return command
}

func modelState(history corpus.History, model corpus.Model) string {
	switch live, _ := history.Live(readableModels); {
	case model.ID == live.ID && history.Held:
		return "held"
	case model.ID == live.ID:
		return "live"
	case model.Withdrawn:
		return "withdrawn"
	case model.Versions != readableModels:
		return "other-release"
	}
	return "earlier"
}

func printModels(out io.Writer, history corpus.History) error {
	if len(history.Models) == 0 {
		_, err := fmt.Fprintln(out, "No models. `pessimilter train` makes one.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MODEL\tPUBLISHED\tSTATE\tMETHOD\tHAM\tSPAM\tHAM FLAGGED\tSPAM MISSED\t1-AUC")
	for _, model := range history.Models {
		record, err := recordOf(model)
		if err != nil {
			return err
		}
		method, figures := record.Method, record.HeldOut
		if record.Forced {
			method += " (forced)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\t%s\t%s\t%.3f%%\n", model.ID, localTime(model.Created), modelState(history, model), method,
			record.Ham, record.Spam, shareOf(figures.FalsePositives, figures.Ham), shareOf(figures.Missed, figures.Spam), 100*figures.AreaAbove)
	}
	if history.Held {
		fmt.Fprintf(table, "A rollback holds the live model in place; %s.\n", releaseHint)
	}
	return table.Flush()
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
