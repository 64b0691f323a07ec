// Package anchored solves a pessimistic bilevel game in which the follower edits
// real examples and pays for each edit.
//
// The generator of Benfield and others, G(z, θ)_j = (tanh(α_j (z_j − β_j)) + 1) / 2,
// is fed real binary rows for z. It keeps a feature with probability keep_j and
// adds one with probability add_j. A generated positive row has the margin
//
//	m_k(w, θ) = s_k [ w·G_k + c Σ_j KL(G_kj ‖ p_kj) ] + b,
//
// where p_kj is keep⁰_j or add⁰_j, the rates that cost nothing. One θ minimises
// every m_k at once,
//
//	logit keep_j = logit keep⁰_j − w_j / c,    logit add_j = logit add⁰_j − w_j / c,
//
// and there ∇θ F = ∇θ f = 0. So the paper's Φ(w, θ, ζ) = 0 comes down to ∇w F = 0 with
//
//	m_k = s_k [ Σ_{j in x_k} S(w_j, keep⁰_j) + Σ_{j not in x_k} S(w_j, add⁰_j) ] + b,
//	S(w, p) = −c log(1 − p + p e^(−w/c)),
//
// which is concave in w and so makes F convex. With no follower the game is
// logistic regression.
package anchored

import (
	"context"

	"pessimilter/trainer/solve/lm"
	"pessimilter/trainer/solve/sparse"
)

// Rows are examples of one class.
type Rows struct {
	X        *sparse.Matrix
	Positive bool
	Scale    []float64 // s_k
	Weight   []float64 // of each row's loss
}

// Follower says how a group of positive rows is edited.
type Follower struct {
	Price float64   // c
	Keep  []float64 // keep⁰; 1 for a feature that cannot be removed
	Add   []float64 // add⁰; 0 for a feature that cannot be added
}

// Group is a set of rows in the learner's loss: as they are, or edited by a follower.
type Group struct {
	Rows
	Share    float64 // multiplies every row's weight
	Follower *Follower
}

// Game is the learner's problem. Its unknowns are a weight for each column, and last the bias.
type Game struct {
	Groups  []Group
	Penalty Penalty
}

// Unknowns returns the length of a solution.
func (g *Game) Unknowns() int { return len(g.Penalty.Strength) + 1 }

// Solve moves x, which may be an earlier answer, to the root of ∇F by
// Levenberg-Marquardt, with θ at its best response at every step.
func (g *Game) Solve(ctx context.Context, x []float64, settings lm.Settings) lm.Result {
	if g.entries() < leastThinned {
		return lm.Solve(ctx, g.Problem(), x, settings)
	}
	// Beside a pass over so many rows the restraint costs little.
	settings.Restrained = true
	return lm.Solve(ctx, newThinned(g).problem(), x, settings)
}

// entries counts the ones in all rows.
func (g *Game) entries() (count int) {
	for _, group := range g.Groups {
		count += group.X.Entries()
	}
	return count
}

// Problem returns the reduced problem: F, its gradient and its Hessian.
func (g *Game) Problem() lm.Symmetric {
	r := newReduced(g)
	return r.problem(lm.Operator{Mul: r.mul, Diagonal: r.diagonal})
}
