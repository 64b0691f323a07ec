package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pessimilter/corpus/mailbox"
)

// intake reads mail for the commands that change the corpus. It names what it
// cannot read, and carries on.
type intake struct {
	walker    mailbox.Walker
	paths     []string
	forwarded bool
	warnings  io.Writer
	bar       *progressbar.ProgressBar
	failures  int
	empty     int
}

func newIntake(command *cobra.Command, paths []string, forwarded bool) (*intake, error) {
	if len(paths) == 0 && isTerminal(command.InOrStdin()) {
		return nil, errors.New("name the files or folders to read, or pipe a message in")
	}
	return &intake{
		walker:    mailbox.Walker{Stdin: command.InOrStdin()},
		paths:     paths,
		forwarded: forwarded,
		warnings:  command.ErrOrStderr(),
	}, nil
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// newProgressBar counts bytes up to total, or without end if total is zero.
func newProgressBar(terminal io.Writer, description string, total int64) *progressbar.ProgressBar {
	if total == 0 {
		total = -1
	}
	return progressbar.NewOptions64(total, progressbar.OptionSetWriter(terminal), progressbar.OptionSetDescription(description),
		progressbar.OptionShowBytes(true), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}

// barWriter ignores a bar's complaint that a mailbox has outgrown its first size.
type barWriter struct{ bar *progressbar.ProgressBar }

func (w barWriter) Write(p []byte) (int, error) {
	w.bar.Add(len(p))
	return len(p), nil
}

func (in *intake) messages() iter.Seq[mailbox.Message] {
	return func(yield func(mailbox.Message) bool) {
		if isTerminal(in.warnings) {
			in.bar = newProgressBar(in.warnings, "Reading", in.walker.Size(in.paths...))
			in.walker.Progress = barWriter{in.bar}
			defer in.bar.Finish()
		}
		for message, err := range in.walker.Messages(in.paths...) {
			if err == nil && len(message.Raw) == 0 && len(in.paths) > 0 && !slices.Contains(in.paths, message.Path) {
				in.empty++ // mail programs keep an empty folder as an empty mbox
				continue
			}
			found := []mailbox.Message{message}
			if err == nil {
				err = checkMail(message)
			}
			if err == nil && in.forwarded {
				found, err = message.Attached()
			}
			if err != nil {
				in.fail(err)
				continue
			}
			for _, message := range found {
				if err := checkMail(message); in.forwarded && err != nil {
					in.fail(err)
				} else if !yield(message) {
					return
				}
			}
		}
	}
}

func checkMail(message mailbox.Message) error {
	path := mailbox.Printable(message.Path)
	if message.Path == mailbox.StdinPath {
		path = "standard input"
	}
	switch {
	case message.Truncated:
		return fmt.Errorf("%s: the message is larger than the limit of %d MiB", path, mailbox.MaxSize>>20)
	case len(message.Raw) == 0:
		return fmt.Errorf("%s: empty", path)
	case !mailbox.IsMail(message.Raw):
		return fmt.Errorf("%s: not mail: it does not begin with a header such as From: or Subject: (of packed files, only gzip is read)", path)
	}
	return nil
}

func (in *intake) fail(err error) {
	if in.bar != nil {
		in.bar.Clear()
	}
	in.failures++
	fmt.Fprintln(in.warnings, "pessimilter:", err)
}

// warnScored passes on checkMail's doubt, if any, about something that gets a verdict regardless.
func (in *intake) warnScored(doubt error) {
	if doubt != nil {
		fmt.Fprintf(in.warnings, "pessimilter: warning: %v; scored all the same\n", doubt)
	}
}

// result makes the exit status say that something was not read.
func (in *intake) result() error {
	if in.failures > 0 {
		return fmt.Errorf("%s could not be read", countOf(in.failures, "file or message", "files or messages"))
	}
	return nil
}

func countOf(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func messageCount(n int) string { return countOf(n, "message", "messages") }
