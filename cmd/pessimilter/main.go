// Command pessimilter is a spam filter for Postfix and Sendmail that is trained
// against the spammer's next move.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func main() {
	if err := newRootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "pessimilter:", err)
		os.Exit(exitStatus(err))
	}
}

func newRootCommand() *cobra.Command {
	site := &site{}
	root := &cobra.Command{
		Use:               "pessimilter",
		Short:             "A spam filter that is trained against the spammer's next move",
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return site.load() },
	}
	root.PersistentFlags().Func("config", "read settings from `FILE`", setPath(&site.configFlag))
	root.PersistentFlags().Func("state", "keep the corpus and the model in `DIR`", setPath(&site.stateFlag))
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	root.AddCommand(
		newBackupCommand(site),
		newCheckCommand(site),
		newExplainCommand(site),
		newConfigCommand(site),
		newCopyStoreCommand(site),
		newEvaluateCommand(site),
		newDoctorCommand(site),
		newExportCommand(site),
		newServeCommand(site),
		newForgetCommand(site),
		newImportsCommand(site),
		newLearnCommand(site),
		newReproduceCommand(site),
		newTrainCommand(site),
		newModelsCommand(site),
		newRollbackCommand(site),
		newStatusCommand(site),
	)
	return root
}

// setPath refuses the empty path that an unset shell variable gives, which would
// otherwise mean the live installation.
func setPath(path *string) func(string) error {
	return func(value string) error {
		if value == "" {
			return errors.New("the path is empty")
		}
		*path = value
		return nil
	}
}

// temporaryError marks a failure that the caller should retry later.
type temporaryError struct{ error }

func (e temporaryError) Unwrap() error { return e.error }

func exitStatus(err error) int {
	if errors.As(err, new(temporaryError)) {
		return 75 // EX_TEMPFAIL, which MTAs and Dovecot understand
	}
	return 1
}
