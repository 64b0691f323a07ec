package main

import (
	"fmt"
	"io"
	"time"

	"pessimilter/trainer"
)

func printTraining(out io.Writer, outcome *trainer.Outcome, took time.Duration) {
	report := &outcome.Report
	fmt.Fprintf(out, "Trained %s on %d ham and %d spam in %.1f s: %d tokens.\n", report.Method, report.Ham, report.Spam, took.Seconds(), outcome.Model.Len())
	fmt.Fprintf(out, "Solver:    %s, residual %.2g (%s)\n", countOf(report.Steps, "step", "steps"), report.Residual, report.Stop)
	if tuning := report.Tuning; tuning != nil {
		penalty := tuning.Penalty
		fmt.Fprintf(out, "Settings:  strength %.2g, price %.2g, forgery %.2g, bound %.2g\n", tuning.Strength, tuning.Price, tuning.Forgery, tuning.Bound)
		fmt.Fprintf(out, "Penalties: word %.2g, subject %.2g, link %.2g, sender %.2g, header %.2g, structure %.2g\n",
			penalty.Word, penalty.Subject, penalty.Link, penalty.Sender, penalty.Header, penalty.Structure)
	}
	fmt.Fprintf(out, "Held out:  %s, 1-AUC %.3f%%\n", errorRates(report.HeldOut), 100*report.HeldOut.AreaAbove)
}

func errorRates(figures trainer.Figures) string {
	return fmt.Sprintf("%d of %d ham flagged (%s), %d of %d spam missed (%s)", figures.FalsePositives, figures.Ham,
		shareOf(figures.FalsePositives, figures.Ham), figures.Missed, figures.Spam, shareOf(figures.Missed, figures.Spam))
}

func shareOf(part, whole int) string {
	return fmt.Sprintf("%.2f%%", 100*float64(part)/float64(max(whole, 1)))
}
