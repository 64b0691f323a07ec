package trainer

import (
	"sort"

	"pessimilter/filter"
)

// Figures say how well scores part ham from spam.
type Figures struct {
	Ham            int     `json:"ham"`
	Spam           int     `json:"spam"`
	FalsePositives int     `json:"false_positives"` // at filter.Threshold
	Missed         int     `json:"missed"`
	AreaAbove      float64 `json:"one_minus_auc"` // the share of ham-spam pairs in the wrong order
}

// Measure returns the figures of sorted scores.
func Measure(ham, spam []float64) Figures {
	figures := Figures{Ham: len(ham), Spam: len(spam),
		FalsePositives: len(ham) - sort.SearchFloat64s(ham, filter.Threshold), Missed: sort.SearchFloat64s(spam, filter.Threshold)}
	if len(ham) == 0 || len(spam) == 0 {
		return figures
	}
	for _, score := range spam {
		below := sort.SearchFloat64s(ham, score)
		notAbove := sort.Search(len(ham), func(i int) bool { return ham[i] > score })
		figures.AreaAbove += float64(len(ham)) - float64(below+notAbove)/2
	}
	figures.AreaAbove /= float64(len(ham)) * float64(len(spam))
	return figures
}
