package main

import (
	"time"

	"pessimilter/milter/traffic"
)

// Drift is the last week against the four weeks before it.
const recentDays, earlierDays = 7, 28

type drift struct {
	Recent      trafficSpan `json:"recent"`
	Earlier     trafficSpan `json:"earlier"`
	Corrections corrections `json:"corrections"` // of the recent days
}

// trafficSpan describes the mail that this host's daemon judged.
type trafficSpan struct {
	Days       int     `json:"days"`
	Messages   int     `json:"messages"`
	KnownShare float64 `json:"known_share"`
	UnsureRate float64 `json:"unsure_rate"`
	SpamRate   float64 `json:"spam_rate"`
}

// corrections counts the messages that were relabelled, or reported one at a time.
type corrections struct {
	ToSpam int `json:"to_spam"`
	ToHam  int `json:"to_ham"`
}

func (s *status) readTraffic(stateDir string, now time.Time) {
	days, err := traffic.Read(stateDir)
	if err != nil {
		s.notice("The daemon's counts cannot be read: %v.", err)
	}
	recent, earlier := spanOf(days, now, recentDays), spanOf(days, now.AddDate(0, 0, -recentDays), earlierDays)
	s.Drift.Recent, s.Drift.Earlier = recent, earlier

	const enoughMessages, notable = 100, 0.05
	if min(recent.Messages, earlier.Messages) >= enoughMessages &&
		(recent.KnownShare < earlier.KnownShare-notable || recent.UnsureRate > earlier.UnsureRate+notable) {
		s.notice("The mail is drifting away from the model; learn recent ham and spam, and train.")
	}
}

// spanOf sums so many days, of which the last holds end.
func spanOf(days []traffic.Day, end time.Time, length int) trafficSpan {
	after, last := end.UTC().AddDate(0, 0, -length).Format(time.DateOnly), end.UTC().Format(time.DateOnly)
	var total traffic.Day
	for _, day := range days {
		if day.Date > after && day.Date <= last {
			total = total.Plus(day)
		}
	}
	messages := float64(max(total.Messages(), 1))
	return trafficSpan{length, total.Messages(), total.Known(), float64(total.Unsure) / messages, float64(total.Spam) / messages}
}
