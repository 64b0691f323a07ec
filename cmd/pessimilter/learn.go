package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"pessimilter/corpus"
	"pessimilter/corpus/mailbox"
)

func newLearnCommand(site *site) *cobra.Command {
	var spam, ham, forwarded bool
	var source string
	command := &cobra.Command{
		Use:   "learn --spam|--ham [PATH...]",
		Short: "Store mail as spam or ham for the next training",
		Long: `Store mail as spam or ham for the next training.

A PATH is a message, an mbox (which may be gzipped), a Maildir or a folder of
these. With no PATH, or "-", standard input is read. Inside a folder, Trash,
Drafts and Sent are left out, and so is Junk when learning ham; name such a
folder itself to take it.

A message is stored once, and learning it again replaces its label. Each run is
one import, which "pessimilter forget --import" undoes.`,
		Example: `  pessimilter learn --ham ~/Maildir
  pessimilter learn --spam ~/Maildir/.Junk old-spam.mbox.gz
  pessimilter learn --spam --forwarded < report.eml`,
		RunE: func(command *cobra.Command, paths []string) error {
			if spam == ham {
				return errors.New("say what the mail is, with either --spam or --ham")
			}
			in, err := newIntake(command, paths, forwarded)
			if err != nil {
				return err
			}
			run := learning{in: in, out: command.OutOrStdout()}
			run.label = corpus.Label{Class: corpus.Spam, Source: cmp.Or(source, "import"), Description: describePaths(paths)}
			if ham {
				run.label.Class = corpus.Ham
			}
			if forwarded {
				run.label.Source = cmp.Or(source, "forwarded")
			}
			in.walker.Left, in.walker.Leave = run.left.note, notOfClass(run.label.Class)
			return cmp.Or(temporaryIfUnavailable(run.learn(command.Context(), site)), in.result())
		},
	}
	command.Flags().BoolVar(&spam, "spam", false, "the mail is spam")
	command.Flags().BoolVar(&ham, "ham", false, "the mail is wanted")
	command.Flags().BoolVar(&forwarded, "forwarded", false, "learn the messages attached to each message, not the message itself")
	command.Flags().StringVar(&source, "source", "", "record `WORD` as where the label came from; \"trap\" never overrules a person (default \"import\")")
	return command
}

// notOfClass lists the folders inside a mailbox whose mail is not to be learned as that class.
func notOfClass(class corpus.Class) []mailbox.Kind {
	kinds := []mailbox.Kind{mailbox.Trash, mailbox.Drafts, mailbox.Sent}
	if class == corpus.Ham {
		return append(kinds, mailbox.Junk)
	}
	return kinds
}

func describePaths(paths []string) string {
	const shown = 3
	var names []string
	for _, path := range paths[:min(len(paths), shown)] {
		if absolute, err := filepath.Abs(path); err == nil && path != mailbox.StdinPath {
			path = absolute
		}
		names = append(names, path)
	}
	if len(paths) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-shown))
	}
	return cmp.Or(strings.Join(names, " "), "standard input")
}

// learning is one run of learn.
type learning struct {
	in    *intake
	out   io.Writer
	label corpus.Label
	left  leftOut
}

// mailSink is an import, into the store or its drop box.
type mailSink interface {
	Add(ctx context.Context, raw []byte, arrival mailbox.Arrival) error
	Commit(ctx context.Context) error
}

func (l *learning) learn(ctx context.Context, site *site) error {
	store, err := site.openStore(ctx)
	if site.config.Store.URL == "" && errors.Is(err, fs.ErrPermission) {
		return l.intoDropBox(ctx, site.config.State, err)
	} else if err != nil {
		return err
	}
	defer store.Close()
	importer, err := store.NewImporter(l.label)
	if err != nil {
		return err
	}
	_, err = l.feed(ctx, importer)
	if err == nil || importer.ID() != 0 {
		l.report(importer.ID(), importer.Tally())
	}
	return err
}

func (l *learning) intoDropBox(ctx context.Context, stateDir string, refusal error) error {
	drop, err := corpus.NewDrop(stateDir, l.label)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w\nThere is no drop box for other users yet; the owner's first command creates it", refusal)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w\nThe drop box for other users is closed too (%v); the admin can add you to its group", refusal, err)
	case err != nil:
		return err
	}
	defer drop.Close()
	count, err := l.feed(ctx, drop)
	if err == nil {
		fmt.Fprintf(l.out, "Handed in %s as %s, to be stored at the next training.\n", messageCount(count), l.label.Class)
		l.left.report(l.out, l.in.empty)
	}
	return err
}

func (l *learning) feed(ctx context.Context, sink mailSink) (count int, err error) {
	for message := range l.in.messages() {
		if err := sink.Add(ctx, message.Raw, message.Arrival()); err != nil {
			return count, err
		}
		count++
	}
	return count, sink.Commit(ctx)
}

func (l *learning) report(importID int64, tally corpus.Tally) {
	if tally.Total() == 0 {
		fmt.Fprintln(l.out, "Found no messages.")
	} else {
		fmt.Fprintf(l.out, "Learned %s as %s (import %d): %d new, %d relabelled, %d already known.\n",
			messageCount(tally.Total()-tally.Overruled), l.label.Class, importID, tally.New, tally.Relabelled, tally.Known)
	}
	if tally.Overruled > 0 {
		fmt.Fprintf(l.out, "Did not relabel %s: a person's label, or a later one, stands.\n", messageCount(tally.Overruled))
	}
	l.left.report(l.out, l.in.empty)
}

// leftOut tells the user what was passed over: folders by name, the many small things by number.
type leftOut struct {
	folders              []string
	flagged, bookkeeping int
}

func (l *leftOut) note(path string, kind mailbox.Kind) {
	switch {
	case kind == mailbox.Bookkeeping:
		l.bookkeeping++
	case strings.Contains(filepath.Base(path), ":2,"):
		l.flagged++
	default:
		l.folders = append(l.folders, fmt.Sprintf("%s (%s)", mailbox.Printable(path), kind))
	}
}

func (l *leftOut) report(out io.Writer, empty int) {
	for _, folder := range l.folders {
		fmt.Fprintf(out, "Left out %s.\n", folder)
	}
	if l.flagged > 0 {
		fmt.Fprintf(out, "Left out %s flagged as deleted or draft.\n", messageCount(l.flagged))
	}
	if empty > 0 {
		fmt.Fprintf(out, "Left out %s.\n", countOf(empty, "empty file", "empty files"))
	}
	if l.bookkeeping > 0 {
		fmt.Fprintf(out, "Left out %s.\n", countOf(l.bookkeeping, "index, hidden or temporary file", "index, hidden or temporary files"))
	}
}
