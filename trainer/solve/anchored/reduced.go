package anchored

import (
	"gonum.org/v1/gonum/floats"

	"pessimilter/trainer/solve/lm"
	"pessimilter/trainer/solve/logistic"
)

// biasPenalty keeps the bias finite where the classes are separable.
const biasPenalty = 1e-6

// reduced is the learner's objective with every follower at its best response.
type reduced struct {
	game   *Game
	groups []groupState
	bend   []float64 // the diagonal terms of the Hessian: the penalty's and the followers'
	// gentleMove is a change of a weight over which no curvature but a wall's grows by more than mostSurprise.
	gentleMove float64

	// These are work space, with an element for each feature.
	sum    []float64
	scaled []float64
}

// groupState is a Group at the point last evaluated.
type groupState struct {
	*Group
	response         *response // nil without a follower
	slope, curvature []float64 // of each row's weighted loss, in its margin
	scratch          []float64
	// With a follower, these are Σ_k s_k L′_k over the rows that have each feature, and over all rows.
	with  []float64
	total float64
}

func newReduced(game *Game) *reduced {
	features := game.Unknowns() - 1
	r := &reduced{
		game:       game,
		gentleMove: game.Penalty.Bound,
		bend:       make([]float64, features),
		sum:        make([]float64, features),
		scaled:     make([]float64, features),
	}
	for i := range game.Groups {
		group := &game.Groups[i]
		column := func() []float64 { return make([]float64, group.X.Rows()) }
		state := groupState{Group: group, slope: column(), curvature: column(), scratch: column()}
		if group.Follower != nil {
			state.response = newResponse(features)
			state.with = make([]float64, features)
			r.gentleMove = min(r.gentleMove, group.Follower.Price)
		}
		r.groups = append(r.groups, state)
	}
	return r
}

func (r *reduced) problem(hessian lm.Operator) lm.Symmetric {
	return lm.Symmetric{Gradient: r.gradient, Hessian: hessian, Restrain: r.restrain}
}

// split takes a vector of unknowns apart. Both parts still refer to x, so that they can be written to.
func split(x []float64) (w []float64, bias *float64) { return x[:len(x)-1], &x[len(x)-1] }

// gradient sets dst = ∇F and returns F. It also keeps what mul and diagonal need at this point.
func (r *reduced) gradient(dst, x []float64) (objective float64) {
	w, bias := split(x)
	gradient, biasGradient := split(dst)
	*biasGradient = biasPenalty * *bias
	objective = biasPenalty * *bias * *bias / 2
	objective += r.game.Penalty.evaluate(gradient, r.bend, w)
	for i := range r.groups {
		g := &r.groups[i]
		values := w
		offset := 0.0
		if g.response != nil {
			g.response.answer(g.Follower, w)
			values = g.response.value
			offset = g.response.offset
		}
		g.X.Sweep(r.sum, values, func(k int, dot float64) float64 {
			loss, slope, curvature := logistic.Loss(g.Scale[k]*(dot+offset)+*bias, g.Positive)
			weight := g.Share * g.Weight[k]
			g.scratch[k] = weight * loss
			g.slope[k] = weight * slope
			g.curvature[k] = weight * curvature
			return g.Scale[k] * g.slope[k]
		})
		objective += floats.Sum(g.scratch)
		*biasGradient += floats.Sum(g.slope)
		g.total = g.pullBack(gradient, r.sum, g.slope)
		if g.response != nil {
			copy(g.with, r.sum)
			for j, add := range g.response.add {
				r.bend[j] += g.bendOf(j, g.response.slope[j]+add, add)
			}
		}
	}
	return objective
}

// pullBack adds Σ_k u_k ∂m_k/∂w to dst, given sum = Xᵀ(s∘u). It returns Σ_k s_k u_k.
func (g *groupState) pullBack(dst, sum, u []float64) (total float64) {
	if g.response == nil {
		floats.Add(dst, sum)
		return 0
	}
	total = floats.Dot(g.Scale, u)
	for j := range dst {
		dst[j] += g.response.slope[j]*sum[j] + g.response.add[j]*total
	}
	return total
}

// bendOf returns Σ_k L′_k ∂²m_k/∂w_j² at those rates of the follower, where S″ = −rate (1 − rate) / c.
func (g *groupState) bendOf(j int, keep, add float64) float64 {
	return -(keep*(1-keep)*g.with[j] + add*(1-add)*(g.total-g.with[j])) / g.Follower.Price
}

// mul sets dst = ∇²F·x.
func (r *reduced) mul(dst, x []float64) {
	v, bias := split(x)
	product, biasProduct := split(dst)
	floats.MulTo(product, r.bend, v)
	*biasProduct = biasPenalty * *bias
	for i := range r.groups {
		g := &r.groups[i]
		values := v
		offset := 0.0
		if g.response != nil {
			values = floats.MulTo(r.scaled, g.response.slope, v)
			offset = floats.Dot(g.response.add, v)
		}
		g.X.Sweep(r.sum, values, func(k int, dot float64) float64 {
			g.scratch[k] = g.curvature[k] * (g.Scale[k]*(dot+offset) + *bias)
			return g.Scale[k] * g.scratch[k]
		})
		*biasProduct += floats.Sum(g.scratch)
		g.pullBack(product, r.sum, g.scratch)
	}
}

// diagonal sets dst to the diagonal of ∇²F.
func (r *reduced) diagonal(dst []float64) {
	diagonal, biasDiagonal := split(dst)
	copy(diagonal, r.bend)
	*biasDiagonal = biasPenalty
	for i := range r.groups {
		g := &r.groups[i]
		for k, scale := range g.Scale {
			g.scratch[k] = g.curvature[k] * scale * scale
		}
		g.X.MulTransVec(r.sum, g.scratch)
		*biasDiagonal += floats.Sum(g.curvature)
		if g.response == nil {
			floats.Add(diagonal, r.sum)
			continue
		}
		total := floats.Sum(g.scratch)
		for j, add := range g.response.add {
			keep := g.response.slope[j] + add
			diagonal[j] += keep*keep*r.sum[j] + add*add*(total-r.sum[j])
		}
	}
}
