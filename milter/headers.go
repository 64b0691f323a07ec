package milter

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"pessimilter/filter"
)

// maxStars keeps X-Spam-Level on one line.
const maxStars = 50

type header struct{ name, value string }

// headers returns what is added to the message, in SpamAssassin's forms.
func (o *outcome) headers() []header {
	switch o.unscanned {
	case "":
	case authenticatedUser, allowedNetwork:
		return nil // the site's own mail, mostly on its way out
	default:
		return []header{{"X-Spam-Status", "No, unscanned=" + string(o.unscanned)}}
	}
	headers, answer, score := make([]header, 0, 4), "No", o.shownScore()
	if o.Verdict == filter.Spam {
		headers, answer = append(headers, header{"X-Spam-Flag", "YES"}), "Yes"
	}
	return append(headers,
		header{"X-Spam-Status", fmt.Sprintf("%s, score=%.1f required=%.1f tests=%s model=%s verdict=%s",
			answer, score, filter.Threshold, o.tests(), o.model, o.Verdict)},
		header{"X-Spam-Level", strings.Repeat("*", int(max(0, min(score, maxStars))))},
		header{"X-Spam-Robustness", fmt.Sprintf("whole=%.1f; passage=%.1f; worst=%.1f; edits=%d; known=%.2f",
			tenths(o.Whole), tenths(o.Passage), tenths(o.Worst), o.Edits, o.Known)},
	)
}

// shownScore stays under the threshold for all that is not spam, since mail rules
// act on the score and the stars as well as on the flag.
func (o *outcome) shownScore() float64 {
	if o.Verdict != filter.Spam {
		return min(tenths(o.Score), filter.Threshold-0.1)
	}
	return tenths(o.Score)
}

// tenths rounds to one decimal, but never up to the threshold, nor to minus zero.
func tenths(score float64) float64 {
	rounded := math.Round(score*10) / 10
	switch {
	case score < filter.Threshold && rounded >= filter.Threshold:
		return filter.Threshold - 0.1
	case rounded == 0:
		return 0
	}
	return rounded
}

func (o *outcome) tests() string {
	tests := strings.Join(o.Tests, ",")
	if o.cut != nil {
		tests = strings.TrimPrefix(tests+",TRUNCATED", ",")
	}
	return cmp.Or(tests, "none")
}
