package anchored

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pessimilter/trainer/solve/lm"
	"pessimilter/trainer/solve/sparse"
)

const (
	// A game of fewer ones than leastThinned loses more by its worse steps than it gains by cheaper products.
	leastThinned = 6_000_000
	// A row is sure to be kept if its curvature is sureCurvature times the mean penalty.
	// A larger value makes each product cheaper, and the steps worse.
	sureCurvature = 8
	// A row far on the wrong side has hardly any curvature, so Newton's step overshoots on it. It is given
	// leastCurvature times its slope. With more, the last steps converge more slowly.
	leastCurvature = 0.3
	// The kept rows have at most keptOnes, or keptShare of all. They are copied, since scattered rows take twice
	// as long to read. So more of them raise the peak of memory, and spare some steps.
	keptOnes  = 4_000_000
	keptShare = 0.08
	// Where those limits raise the curvature that is sure to be kept, the share standIn of the rise is added to the
	// diagonal. Without it, features of rows that are left out make steps costly. With more, steps fall short.
	standIn = 0.06
)

// thinned stands in for the Hessian in the solver's steps. Most rows lie far on their right side, and add almost
// nothing to it. Those are sampled by their curvature, so that one stands for several. The gradient has all
// the rows, so this changes the path to the answer and not the answer.
type thinned struct {
	reduced
	full  *reduced
	joins []int   // for each of the full groups, the index of the group that takes its rows
	sure  float64 // the curvature from which every row is kept
}

// newThinned joins all rows without a follower in one group, since each group costs passes over the features.
func newThinned(game *Game) *thinned {
	full := newReduced(game)
	t := &thinned{full: full, reduced: reduced{bend: slices.Clone(full.bend), sum: full.sum, scaled: full.scaled}}
	for _, from := range full.groups {
		at := slices.IndexFunc(t.groups, func(g groupState) bool { return g.response == from.response })
		if at < 0 {
			at = len(t.groups)
			empty := &Group{Rows: Rows{X: sparse.New(len(full.bend))}}
			t.groups = append(t.groups, groupState{Group: empty, response: from.response})
		}
		t.joins = append(t.joins, at)
	}
	return t
}

func (t *thinned) problem() lm.Symmetric {
	return t.full.problem(lm.Operator{Mul: t.mul, Diagonal: t.diagonal})
}

// diagonal chooses the rows at the point last evaluated, and sets dst to the diagonal that they give.
func (t *thinned) diagonal(dst []float64) {
	least := sureCurvature * floats.Sum(t.full.game.Penalty.Strength) / float64(len(t.bend))
	most := max(keptOnes, int(keptShare*float64(t.full.game.entries())))
	// Curvatures fall from step to step, so the search starts a little below where it last ended.
	t.sure = max(least, t.sure/2)
	for t.expectedOnes() > float64(most) {
		t.sure *= 2
	}
	t.choose()
	copy(t.bend, t.full.bend)
	floats.AddConst(standIn*(t.sure-least), t.bend)
	for _, g := range t.groups {
		g.X.Pack()
	}
	t.reduced.diagonal(dst)
}

// expectedOnes returns about how many ones choose would keep.
func (t *thinned) expectedOnes() (ones float64) {
	for _, g := range t.full.groups {
		for k := range g.curvature {
			ones += float64(len(g.X.Row(k))) * min(g.flooredCurvature(k), t.sure)
		}
	}
	return ones / t.sure
}

func (g *groupState) flooredCurvature(k int) float64 {
	return max(g.curvature[k], leastCurvature*math.Abs(g.slope[k]))
}

// choose replaces the rows.
func (t *thinned) choose() {
	for i := range t.groups {
		g := &t.groups[i]
		g.X.Clear()
		g.Scale, g.curvature, g.scratch = g.Scale[:0], g.curvature[:0], g.scratch[:0]
	}
	for i, at := range t.joins {
		t.groups[at].sample(&t.full.groups[i], t.sure)
	}
}

// sample takes over the rows whose curvature is at least sure. Of the others it takes one each time that
// their curvatures add up to that much.
func (g *groupState) sample(from *groupState, sure float64) {
	passed := sure / 2
	for k := range from.curvature {
		curvature := from.flooredCurvature(k)
		if curvature < sure {
			passed += curvature
			if passed < sure {
				continue
			}
			passed -= sure
			curvature = sure
		}
		g.X.ShareRow(from.X.Row(k))
		g.Scale = append(g.Scale, from.Scale[k])
		g.curvature = append(g.curvature, curvature)
		g.scratch = append(g.scratch, 0)
	}
}
