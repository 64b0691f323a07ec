package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"pessimilter/config"
	"pessimilter/corpus"
	"pessimilter/trainer"
)

func newTrainCommand(site *site) *cobra.Command {
	run := &trainingRun{site: site}
	var every string
	var scheduled bool
	methods := strings.Join(trainer.Methods(), ", ")
	command := &cobra.Command{
		Use:   "train",
		Short: "Train a model on the corpus and, if it is good enough, publish it",
		Long: `Train a model on the corpus and, if it is good enough, publish it.

A running daemon takes up the new model by itself. Nothing is trained if neither
the corpus nor the settings have changed, or while a rollback holds.

The live model stays, and the exit status is 1, if an import seems to have the
wrong class or the new model is clearly worse on held-out mail. The status is 75
if another trainer is running or the store is unavailable.`,
		Example: "  pessimilter train\n  pessimilter train --every 6h\n  pessimilter train --method logreg",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			run.out, run.progress = command.OutOrStdout(), stageBar{out: command.ErrOrStderr()}
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGTERM, os.Interrupt)
			defer stop()
			signal.Ignore(syscall.SIGPIPE) // a closed pipe must not end it between training and publishing
			context.AfterFunc(ctx, stop)   // a second signal ends the process at once
			if err := trainer.CheckMethod(cmp.Or(run.method, site.config.Train.Method)); err != nil {
				return err
			}
			switch {
			case !command.Flags().Changed("every"):
				err := run.once(ctx)
				if scheduled && (errors.Is(err, corpus.ErrTrainerBusy) || errors.As(err, new(trainer.TooLittleMailError))) {
					fmt.Fprintf(run.out, "Nothing trained: %v.\n", err)
					return nil
				}
				return err
			case run.force:
				return errors.New("--force with --every would publish every mistake; run `pessimilter train --force` once")
			}
			var interval config.Duration
			if interval.UnmarshalText([]byte(every)) != nil || time.Duration(interval) < time.Second {
				return fmt.Errorf("--every needs a second or more, with its unit, such as 30m, 6h or 1d, not %q", every)
			}
			run.repeat(ctx, time.Duration(interval))
			return nil
		},
	}
	command.Flags().StringVar(&run.method, "method", "", "train by the method `NAME`, not the configured one: "+methods)
	command.Flags().StringVar(&every, "every", "", "train now and then every `DURATION`, such as 6h or 1d, at low priority")
	command.Flags().BoolVar(&run.force, "force", false, "train even if nothing has changed, and publish even if the model seems worse")
	command.Flags().BoolVar(&scheduled, "scheduled", false, "for timers and cron: exit 0 if there is too little mail or another trainer is running")
	return command
}

// repeat trains until ctx ends. No failure ends it, since the next round may find the cause gone.
func (r *trainingRun) repeat(ctx context.Context, interval time.Duration) {
	signal.Ignore(syscall.SIGHUP) // each round reads the configuration anyway
	lowerPriority()
	ticks := time.NewTicker(interval)
	defer ticks.Stop()
	for {
		if err := r.once(ctx); err != nil && ctx.Err() == nil {
			fmt.Fprintln(r.progress.out, "pessimilter:", err)
		}
		debug.FreeOSMemory()
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		if err := r.site.load(); err != nil {
			fmt.Fprintln(r.progress.out, "pessimilter: keeping the old configuration:", err)
		}
	}
}

// lowerPriority lets the mail go first. Linux keeps a priority for each thread, which
// new threads inherit. The calls fail only where the priority is lower already.
func lowerPriority() {
	const lowest = 19
	syscall.Setpriority(syscall.PRIO_PROCESS, 0, lowest)
	for before := -1; ; {
		threads, _ := os.ReadDir("/proc/self/task")
		if len(threads) == before {
			return
		}
		before = len(threads)
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			syscall.Setpriority(syscall.PRIO_PROCESS, id, lowest)
		}
	}
}
