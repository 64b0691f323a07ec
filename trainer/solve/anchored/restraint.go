package anchored

import (
	"math"

	"pessimilter/trainer/internal/parallel"
)

// The walls of the boxes and the follower's answer are flat until a weight comes near them, and then steep. Newton's
// step does not see them coming, and a few weights that run into them would make the line search shorten the
// whole step, again and again. They depend on one weight each, so those weights alone can be held back.

const (
	// A move may change a weight's pull by mostSurprise times what the Hessian predicts.
	// With more, more steps overshoot. With less, weights take more steps to arrive.
	mostSurprise = 3
	// bisections is how often the search for the longest such move halves its range.
	bisections = 10
)

// restrain shortens the move of each weight that runs into something steep.
func (r *reduced) restrain(x, before []float64) {
	w, _ := split(x)
	parallel.Runs(len(w), func(from, to int) {
		for j := from; j < to; j++ {
			if !r.isGentle(j, before[j], w[j]) {
				w[j] = r.furthest(j, before[j], w[j])
			}
		}
	})
}

// furthest returns how far a weight may go on its way between two values.
func (r *reduced) furthest(j int, from, to float64) float64 {
	firstPull, bend := r.pull(j, from)
	limit := mostSurprise * bend * math.Abs(to-from)
	isAllowed := func(weight float64) bool {
		pull, _ := r.pull(j, weight)
		return math.Abs(pull-firstPull) <= limit
	}
	if isAllowed(to) {
		return to
	}
	for range bisections {
		if middle := (from + to) / 2; isAllowed(middle) {
			from = middle
		} else {
			to = middle
		}
	}
	// This is just past the limit, so that the next step sees what is there.
	return to
}

// isGentle holds for a move too short to meet anything steep, which spares most weights the exponentials.
func (r *reduced) isGentle(j int, from, to float64) bool {
	box := r.game.Penalty.Box[j]
	return math.Abs(to-from) <= r.gentleMove && (math.Abs(to) <= box || math.Abs(from) > box)
}

// pull returns the first and second derivative of the terms of F that depend on one weight alone.
// The losses count as linear, with their slopes at the point last evaluated.
func (r *reduced) pull(j int, weight float64) (slope, bend float64) {
	_, slope, bend = r.game.Penalty.at(j, weight)
	for i := range r.groups {
		g := &r.groups[i]
		if g.response == nil {
			continue
		}
		exponent := -weight / g.Follower.Price
		small := math.Exp(-math.Abs(exponent))
		keep := tiltedRate(g.Follower.Keep[j], exponent, small)
		add := tiltedRate(g.Follower.Add[j], exponent, small)
		slope += keep*g.with[j] + add*(g.total-g.with[j])
		bend += g.bendOf(j, keep, add)
	}
	return slope, bend
}
