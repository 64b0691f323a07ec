package console

import (
	"fmt"
	"net/http"
	"strconv"

	"pessimilter/site"
)

// reviewPage shows one message of a queue. Once that is settled, the same address shows the next.
type reviewPage struct {
	Why       *why // nil at the end of the queue
	Unsure    *site.HistoryEntry
	Doubt     *site.Doubtful
	Unsettled int
	Skip      string // the address of the next message
	Skipped   bool
}

func (v *visit) reviewUnsure() error {
	before, err := v.before()
	if err != nil {
		return refusal{http.StatusBadRequest, err.Error()}
	}
	page := reviewPage{Skipped: before != 0}
	page.Unsure, err = v.site.NextUnsure(v.ctx, before)
	if err != nil {
		return err
	}
	if page.Unsure != nil {
		page.Why = v.explain(page.Unsure.Text)
		page.Skip = v.addressWith("before", page.Unsure.ID.String())
	}
	return v.show("unsure", "Review", page)
}

func (v *visit) reviewDoubts() (err error) {
	place := v.number("at")
	page := reviewPage{Skipped: place > 0, Skip: v.addressWith("at", strconv.Itoa(place+1))}
	page.Doubt, page.Unsettled, err = v.site.NextDoubt(v.ctx, place)
	if err != nil {
		return err
	}
	if page.Doubt != nil {
		text, err := v.site.StoredMessage(v.ctx, page.Doubt.ID)
		if err != nil {
			return err
		}
		page.Why = v.explain(text)
	}
	return v.show("doubts", "Review", page)
}

func (v *visit) settleDoubt() error {
	class, err := v.class()
	if err != nil {
		return err
	}
	// The form names the class, so that sending it twice does not turn the label back.
	importID, err := v.site.Settle(v.ctx, int64(v.number("id")), class)
	if err != nil {
		return err
	}
	return v.done(fmt.Sprintf("Settled as %s.", class), undoImport(v.site, importID))
}
