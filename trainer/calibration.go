package trainer

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"pessimilter/filter"
)

const (
	// separation is how many points lie between the median ham and the median spam.
	separation = 15
	// What a passage must beat the whole message by, in points; see filter.Scoring.
	passageAllowance = 0.9
	allowanceGrowth  = 0.6
	// emptyMargin keeps a message that says nothing at all this many points below the threshold.
	emptyMargin = 1
)

// heldOutFold is a model of the mail up to some time, and the mail that came next.
type heldOutFold struct {
	x    []float64
	next *Dataset
}

// calibration maps a method's margins to points.
type calibration struct {
	pointsPerMargin float64
	threshold       float64 // the margin that becomes filter.Threshold
}

// errInseparable means that training found nothing to tell the classes apart by.
var errInseparable = errors.New("the held-out spam scores no higher than the held-out ham, so no model can be calibrated; check that spam and ham were not mixed up, and learn more mail")

// apply returns the weights and the scoring, in points, of an answer in margins.
func (c calibration) apply(x []float64) ([]float32, filter.Scoring) {
	bias := x[len(x)-1]
	return narrow(x[:len(x)-1], c.pointsPerMargin), filter.Scoring{
		Bias:      filter.Threshold + (bias-c.threshold)*c.pointsPerMargin,
		Allowance: passageAllowance,
		Growth:    allowanceGrowth,
	}
}

func calibrate(folds []heldOutFold, final []float64, falsePositiveRate float64) (calibration, error) {
	c := calibration{pointsPerMargin: 1, threshold: filter.Threshold}
	ham, spam := byClass(scoreHeldOut(folds, c, false), func(s *HeldOut) float64 { return s.Whole })
	gap := quantile(spam, 0.5) - quantile(ham, 0.5)
	if !(gap > 0) {
		return c, errInseparable
	}
	c.pointsPerMargin, c.threshold = separation/gap, 0

	ham, spam = byClass(scoreHeldOut(folds, c, false), func(s *HeldOut) float64 { return s.Score })
	_, last := c.apply(final)
	c.threshold = (threshold(ham, spam, last.Bias, falsePositiveRate) - filter.Threshold) / c.pointsPerMargin
	return c, nil
}

// threshold returns the lowest safe score for spam, given the sorted held-out
// scores and the score of a message without any known token.
func threshold(ham, spam []float64, empty, falsePositiveRate float64) float64 {
	lowest := upperTail(ham, falsePositiveRate, quantile(spam, 0.5))
	// Ham drifts. Where there is a gap below the spam, the middle of it costs nothing now and protects later.
	middle := (lowest + quantile(spam, 0.05)) / 2
	return max(lowest, middle, empty+emptyMargin)
}

// upperTail returns the score that the given share of ham reaches. Where too few
// hams lie that high to count, it extends the exponential tail of the highest.
func upperTail(ham []float64, share, typicalSpam float64) float64 {
	const countable, rounding = 3, 1e-3
	expected := share * float64(len(ham))
	if expected >= countable {
		return ham[len(ham)-1-int(expected)] + rounding
	}
	top := min(max(10, len(ham)/20), len(ham)-1)
	base := ham[len(ham)-1-top]
	// The median excess, unlike the mean, is not moved by one mislabelled message.
	decay := (quantile(ham[len(ham)-top:], 0.5) - base) / math.Ln2
	extended := base + decay*math.Log(max(1, float64(top)/expected))
	// Beyond its share, one held-out ham may be written off, if it looks mislabelled.
	highest := len(ham) - 1 - int(expected)
	if ham[highest] >= typicalSpam {
		highest--
	}
	return max(extended, ham[highest]+rounding)
}

func quantile(sorted []float64, p float64) float64 {
	return stat.Quantile(p, stat.Empirical, sorted, nil)
}

// byClass returns a figure of the held-out ham and of the held-out spam, each sorted.
func byClass(scored []HeldOut, figure func(*HeldOut) float64) (ham, spam []float64) {
	var classes [2][]float64
	for i := range scored {
		classes[scored[i].class()] = append(classes[scored[i].class()], figure(&scored[i]))
	}
	slices.Sort(classes[0])
	slices.Sort(classes[1])
	return classes[0], classes[1]
}

// HeldOut is a message with the scores that it got from a model of earlier mail.
type HeldOut struct {
	Message
	Score, Whole float64
}

func scoreHeldOut(folds []heldOutFold, c calibration, cautious bool) []HeldOut {
	var scored []HeldOut
	var scorer filter.Scorer
	for _, fold := range folds {
		weights, scoring := c.apply(fold.x)
		scoring.Cautious = cautious
		for i := range fold.next.Samples {
			sample := &fold.next.Samples[i]
			scores := scorer.Score(&sample.Document, weights, &scoring)
			scored = append(scored, HeldOut{sample.Message, scores.Score, scores.Whole})
		}
	}
	return scored
}
