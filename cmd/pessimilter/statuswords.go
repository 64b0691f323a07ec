package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"pessimilter/corpus"
)

func (s *status) print(out io.Writer, now time.Time) error {
	var text strings.Builder
	row := func(title, value string) {
		const width = 15
		fmt.Fprintf(&text, "%-*s%s\n", width, title, strings.ReplaceAll(value, "\n", "\n"+strings.Repeat(" ", width)))
	}
	if s.Corpus != nil {
		row("Store:", s.Store)
		row("Ham:", describeClass(s.Corpus.Ham))
		row("Spam:", describeClass(s.Corpus.Spam))
	}
	row("Model:", s.describeModel(now))
	if s.Model != nil {
		row("Held out:", errorRates(s.Model.HeldOut))
	}
	if s.Corpus != nil {
		row("Last training:", describeTraining(s.LastTraining, now))
	}
	row(fmt.Sprintf("Last %d days:", recentDays), s.Drift.Recent.String())
	row(fmt.Sprintf("%d before:", earlierDays), s.Drift.Earlier.String())
	if s.Corpus != nil {
		row("Corrections:", fmt.Sprintf("%d to spam and %d to ham in the last %d days", s.Drift.Corrections.ToSpam, s.Drift.Corrections.ToHam, recentDays))
	}
	for _, notice := range s.Attention {
		row("Attention:", notice)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func describeClass(class corpus.ClassSummary) string {
	if class.Messages == 0 {
		return "none"
	}
	return fmt.Sprintf("%s from %s to %s, %.1f MB compressed", messageCount(class.Messages),
		class.Oldest.Local().Format(time.DateOnly), class.Newest.Local().Format(time.DateOnly), float64(class.Bytes)/1e6)
}

func (s *status) describeModel(now time.Time) string {
	if s.Model == nil {
		return "none, so mail passes unscanned"
	}
	text := fmt.Sprintf("%s (%s, %d tokens)", s.Model.ID, s.Model.Method, s.Model.Tokens)
	switch {
	case s.Model.Published.IsZero():
		return text
	case s.UpToDate:
		return text + ", published " + timeAgo(s.Model.Published, now) + "; up to date"
	}
	return text + ", published " + timeAgo(s.Model.Published, now) + "; the corpus or the settings have changed since"
}

func describeTraining(run *corpus.Training, now time.Time) string {
	if run == nil {
		return "none"
	}
	text := fmt.Sprintf("%s, started %s (%s)", run.Outcome, timeAgo(run.Started, now), localTime(run.Started))
	if !run.Finished.IsZero() {
		text += fmt.Sprintf(", took %.1f s", run.Finished.Sub(run.Started).Seconds())
	}
	return text
}

func (span trafficSpan) String() string {
	if span.Messages == 0 {
		return "no mail judged on this host"
	}
	return fmt.Sprintf("%s judged: %.1f%% spam, %.1f%% unsure, %.1f%% of tokens known",
		messageCount(span.Messages), 100*span.SpamRate, 100*span.UnsureRate, 100*span.KnownShare)
}

func timeAgo(then, now time.Time) string {
	switch age := now.Sub(then); {
	case age < time.Minute:
		return "just now"
	case age < 2*time.Hour:
		return countOf(int(age.Minutes()), "minute", "minutes") + " ago"
	case age < 48*time.Hour:
		return fmt.Sprintf("%d hours ago", int(age.Hours()))
	default:
		return fmt.Sprintf("%d days ago", int(age.Hours()/24))
	}
}
