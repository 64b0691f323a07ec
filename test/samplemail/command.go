package samplemail

import (
	"errors"
	"flag"
	"time"
)

// ParseArgs reads the command line "[-ham N] [-spam N] [-seed N] [-start DATE] [-days N] DIR".
func ParseArgs(args []string) (dir string, options Options, err error) {
	flags := flag.NewFlagSet("samplemail", flag.ContinueOnError)
	flags.IntVar(&options.Ham, "ham", 200, "how many ham")
	flags.IntVar(&options.Spam, "spam", 200, "how many spam")
	flags.Uint64Var(&options.Seed, "seed", 1, "seed of every random choice")
	flags.IntVar(&options.Days, "days", 365, "how many days the mail spans")
	flags.Func("start", "`date` of the first message (default 2025-01-01)", func(date string) (err error) {
		options.Start, err = time.Parse(time.DateOnly, date)
		return err
	})
	if err := flags.Parse(args); err != nil {
		return "", options, err
	}
	if flags.NArg() != 1 || min(options.Ham, options.Spam, options.Days) < 0 {
		return "", options, errors.New("give counts that are not negative, and then one folder to write to")
	}
	return flags.Arg(0), options, nil
}
