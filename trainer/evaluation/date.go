package evaluation

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// parseDate reads a date as people type it, in UTC unless it names a zone. A year
// or a month stands for its first day.
func parseDate(text string) (time.Time, error) {
	text = strings.Join(strings.Fields(text), " ")
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04",
		"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 -0700"} {
		if date, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return date.UTC(), nil
		}
	}
	plain := regexp.MustCompile(`(\d)(st|nd|rd|th)\b`).ReplaceAllString(strings.ToLower(text), "$1")
	words := strings.FieldsFunc(plain, func(r rune) bool { return strings.ContainsRune(" -/.,", r) })
	plain = strings.Replace(strings.Join(words, " ")+" ", "sept ", "sep ", 1)
	var readings []time.Time
	for _, layout := range []string{"2006", "2006 1", "1 2006", "2006 1 2", "20060102", "2 1 2006", "1 2 2006",
		"Jan 2006", "January 2006", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2", "2006 January 2"} {
		if date, err := time.Parse(layout+" ", plain); err == nil && (readings == nil || !date.Equal(readings[0])) {
			readings = append(readings, date)
		}
	}
	switch len(readings) {
	case 0:
		return time.Time{}, fmt.Errorf("%q is not a date with a four-digit year, nor a percentage; write 2024-03-31, 2024-03, 2024 or 50%%", text)
	case 1:
		return readings[0], nil
	}
	const inWords = "2 January 2006"
	return time.Time{}, fmt.Errorf("%q could be %s or %s; write %s or %s", text, readings[0].Format(inWords), readings[1].Format(inWords),
		readings[0].Format(time.DateOnly), readings[1].Format(time.DateOnly))
}

// formatDate leaves out a time of midnight.
func formatDate(date time.Time) string {
	return strings.TrimSuffix(date.UTC().Format(time.DateTime), " 00:00:00")
}

// Period is a stretch of the calendar, in UTC.
type Period string

const (
	Month Period = "month"
	Year  Period = "year"
)

// ParsePeriod reads a period's name. The empty text gives the empty Period.
func ParsePeriod(text string) (Period, error) {
	period := Period(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "ly"), "s"))
	if period != Month && period != Year && text != "" {
		return "", fmt.Errorf("%q is not a period; write month or year", text)
	}
	return period, nil
}

// start returns when the period around a moment began.
func (p Period) start(moment time.Time) time.Time {
	year, month, _ := moment.UTC().Date()
	if p == Year {
		month = time.January
	}
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// name returns the period around a moment, as 2024 or 2024-03.
func (p Period) name(moment time.Time) string {
	if p == Year {
		return moment.UTC().Format("2006")
	}
	return moment.UTC().Format("2006-01")
}
