package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"pessimilter/corpus"
)

func newCopyStoreCommand(site *site) *cobra.Command {
	return &cobra.Command{
		Use:   "copy-store [FILE]",
		Short: "Copy the SQLite store into PostgreSQL, or restore a backup",
		Long: `Copy the SQLite store into PostgreSQL, or restore a backup.

Adds every message, import and model of FILE to the configured store. Without
FILE it takes the SQLite store of the state folder, which is the way to move to
PostgreSQL once url is set under [store]. Nothing is removed on either side,
newer labels win, and running it again adds only what is new.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			source, err := openCopySource(ctx, site, args)
			if err != nil {
				return err
			}
			defer source.Close()
			return site.withStore(ctx, func(store *corpus.Store) error {
				copied, err := store.CopyFrom(ctx, source)
				if err != nil {
					return err
				}
				fmt.Fprintf(command.OutOrStdout(), "Copied %s from %s to %s.\n", describeCopy(copied), source.Location(), store.Location())
				return (&modelCopy{stateDir: site.config.State}).update(ctx, store)
			})
		},
	}
}

func openCopySource(ctx context.Context, site *site, args []string) (*corpus.Store, error) {
	if len(args) == 1 {
		return corpus.OpenBackup(ctx, args[0])
	}
	if site.config.Store.URL == "" {
		return nil, errors.New("set url under [store] to copy into PostgreSQL, or name a backup to restore")
	}
	if _, err := os.Stat(corpus.FilePath(site.config.State)); err != nil {
		return nil, fmt.Errorf("no store to copy: %w", err)
	}
	return corpus.Open(ctx, corpus.Options{StateDir: site.config.State, SubjectTag: site.config.Milter.SubjectTag})
}

func describeCopy(copied corpus.Copied) string {
	return fmt.Sprintf("%s, %s and %s", messageCount(copied.Messages),
		countOf(copied.Imports, "import", "imports"), countOf(copied.Models, "model", "models"))
}
