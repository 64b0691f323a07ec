package console

import (
	"cmp"
	"fmt"
	"time"

	"pessimilter/corpus/history"
	"pessimilter/site"
)

const (
	chartedDays = 30
	summedDays  = 7
)

type overviewPage struct {
	*site.Status
	Week            history.Day
	WeekCorrections int
	Mail            chart
	Corrections     chart
}

func (p overviewPage) WeekMessages() int {
	return p.Week.Ham + p.Week.Unsure + p.Week.Spam + p.Week.Unscanned
}

func (v *visit) overview() error {
	status, err := v.site.Status(v.ctx, time.Now())
	if status == nil {
		return err
	}
	page := overviewPage{Status: status}
	if err == nil {
		err = v.chartDays(&page)
	}
	// What this host knows by itself is worth most when the store fails.
	if err != nil {
		status.Attention = append(status.Attention, err.Error())
	}
	return v.show("overview", "Overview", page)
}

func (v *visit) chartDays(page *overviewPage) error {
	days, daysErr := v.site.HistoryDays(v.ctx, chartedDays)
	corrections, correctionsErr := v.site.CorrectionsByDay(v.ctx, time.Now().AddDate(0, 0, -chartedDays))
	if err := cmp.Or(daysErr, correctionsErr); err != nil {
		return err
	}
	for i, day := range days {
		date := day.Date.Format(time.DateOnly)
		page.Mail.add(date, fmt.Sprintf("%d ham, %d unsure, %d spam, %d unscanned",
			day.Ham, day.Unsure, day.Spam, day.Unscanned),
			block{Class: "spam", Count: day.Spam}, block{Class: "unsure", Count: day.Unsure},
			block{Class: "ham", Count: day.Ham}, block{Class: "unscanned", Count: day.Unscanned})
		corrected := corrections[date]
		page.Corrections.add(date, fmt.Sprintf("%d to spam, %d to ham", corrected.ToSpam, corrected.ToHam),
			block{Class: "spam", Count: corrected.ToSpam}, block{Class: "ham", Count: corrected.ToHam})
		if i >= len(days)-summedDays {
			page.Week.Add(day)
			page.WeekCorrections += corrected.ToSpam + corrected.ToHam
		}
	}
	return nil
}

// chart has a column for each day. It is drawn in units of days and messages, and the browser scales it.
type chart struct {
	Columns []column
	Highest int
}

type column struct {
	Date    string
	Caption string
	Blocks  []block
}

// block is one part of a column.
type block struct {
	Class string
	Count int
	Base  int // the sum of the blocks below it
}

func (c *chart) add(date, caption string, blocks ...block) {
	height := 0
	for i := range blocks {
		blocks[i].Base = height
		height += blocks[i].Count
	}
	c.Highest = max(c.Highest, height)
	c.Columns = append(c.Columns, column{date, caption, blocks})
}
