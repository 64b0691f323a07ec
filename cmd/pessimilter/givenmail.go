package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"pessimilter/corpus"
	"pessimilter/corpus/mailbox"
)

// givenMail is the mail of a command that reads either the store or "--ham PATH... --spam PATH...".
type givenMail struct{ groups []pathGroup }

// pathGroup is one use of a flag. The arguments up to the next belong to it, so that shell patterns work.
type pathGroup struct {
	class    corpus.Class
	path     string
	firstArg int
}

func (g *givenMail) addFlags(command *cobra.Command) {
	flags := command.Flags()
	for _, class := range []corpus.Class{corpus.Ham, corpus.Spam} {
		flags.Func(string(class), "read "+string(class)+" from `PATH` and the paths that follow it, not from the store", func(path string) error {
			g.groups = append(g.groups, pathGroup{class, path, flags.NArg()})
			return nil
		})
	}
}

func (g *givenMail) paths(args []string) (map[corpus.Class][]string, error) {
	paths := map[corpus.Class][]string{}
	for i, group := range g.groups {
		end := len(args)
		if i+1 < len(g.groups) {
			end = g.groups[i+1].firstArg
		}
		paths[group.class] = append(append(paths[group.class], group.path), args[group.firstArg:end]...)
	}
	switch {
	case len(args) > 0 && (len(g.groups) == 0 || g.groups[0].firstArg > 0):
		return nil, fmt.Errorf("put --ham or --spam before %s", mailbox.Printable(args[0]))
	case len(paths) == 1:
		return nil, errors.New("give both --ham and --spam, or neither to use the store")
	}
	return paths, nil
}

// withStore runs work on the site's store or, if mailboxes were given, on a private temporary
// one of them. They then count exactly as if they had been learned, and may be pipes. If some
// could not be read, work still runs and the error says so.
func (g *givenMail) withStore(command *cobra.Command, args []string, site *site, work func(context.Context, *corpus.Store) error) error {
	paths, err := g.paths(args)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return site.withStore(command.Context(), func(store *corpus.Store) error { return work(command.Context(), store) })
	}
	// An interrupt must not leave a copy of the mail behind.
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	temporary := *site
	temporary.config.Store.URL = ""
	if temporary.config.State, err = os.MkdirTemp("", "pessimilter-mail-"); err != nil {
		return fmt.Errorf("%w; set TMPDIR to a folder with room for the mail", err)
	}
	defer os.RemoveAll(temporary.config.State)
	// Mail may be awaited from a terminal or a pipe, which no context interrupts; a second signal then ends it.
	context.AfterFunc(ctx, func() { os.RemoveAll(temporary.config.State); stop() })

	return temporary.withStore(ctx, func(store *corpus.Store) error {
		unread := &intake{}
		for _, class := range []corpus.Class{corpus.Ham, corpus.Spam} {
			failures, err := importGiven(ctx, command, store, class, paths[class])
			if err != nil {
				return err
			}
			unread.failures += failures
		}
		return errors.Join(work(ctx, store), unread.result())
	})
}

func importGiven(ctx context.Context, command *cobra.Command, store *corpus.Store, class corpus.Class, paths []string) (failures int, err error) {
	in, err := newIntake(command, paths, false)
	if err != nil {
		return 0, err
	}
	run := learning{in: in}
	in.walker.Left, in.walker.Leave = run.left.note, notOfClass(class)
	importer, err := store.NewImporter(corpus.Label{Class: class, Source: "import"})
	if err != nil {
		return 0, err
	}
	if _, err := run.feed(ctx, importer); err != nil {
		return 0, err
	}
	run.left.report(command.ErrOrStderr(), in.empty)
	if both := importer.Tally().Relabelled; both > 0 {
		fmt.Fprintf(command.ErrOrStderr(), "Counted as spam: %s given as both ham and spam.\n", messageCount(both))
	}
	return in.failures, nil
}
