package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"pessimilter/corpus"
)

func newExportCommand(site *site) *cobra.Command {
	return &cobra.Command{
		Use:   "export DIR",
		Short: "Write the corpus to a new folder, as the Maildirs ham and spam",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return site.withExistingStore(command.Context(), func(store *corpus.Store) error {
				written, err := store.Export(command.Context(), args[0])
				if err == nil {
					fmt.Fprintf(command.OutOrStdout(), "Exported %d ham and %d spam to %s.\n", written[corpus.Ham], written[corpus.Spam], args[0])
				}
				return err
			})
		},
	}
}
