package anchored

import "math"

// wallForce is the pull of the loss that takes a weight to twice its box. Few tokens are pulled with a
// tenth of it. A firmer wall holds the box more exactly, and makes the solver take shorter steps.
const wallForce = 5

// Penalty is, with u = w − Centre,
//
//	Σ_j Strength_j [ u_j²/2 + u_j⁴/(4 Bound²) ] + Σ_j wallForce max(0, |w_j| − Box_j)² / (2 Box_j).
//
// The term in Bound is a smooth limit: past it a weight grows only with the cube root of its pull.
// The last term is the constraint |w_j| ≤ Box_j, with a wall that gives a little so that ∇F stays continuous.
// It is about 0 and not about the centre, so a small box takes a feature out altogether.
type Penalty struct {
	Strength, Centre, Box []float64
	Bound                 float64
}

// evaluate returns the penalty on w, and sets its first and second derivatives in each weight.
func (p *Penalty) evaluate(slope, bend, w []float64) (total float64) {
	for j, weight := range w {
		var value float64
		value, slope[j], bend[j] = p.at(j, weight)
		total += value
	}
	return total
}

// SlopeAlong returns the derivative of the penalty on w in a direction.
func (p Penalty) SlopeAlong(direction, w []float64) (sum float64) {
	for j := range p.Strength {
		_, slope, _ := p.at(j, w[j])
		sum += direction[j] * slope
	}
	return sum
}

// at is evaluate for one weight.
func (p *Penalty) at(j int, weight float64) (value, slope, bend float64) {
	strength := p.Strength[j]
	u := weight - p.Centre[j]
	excess := u * u / (p.Bound * p.Bound)
	value = strength * u * u * (0.5 + excess/4)
	slope = strength * u * (1 + excess)
	bend = strength * (1 + 3*excess)
	if outside := math.Abs(weight) - p.Box[j]; outside > 0 {
		stiffness := wallForce / p.Box[j]
		value += stiffness * outside * outside / 2
		slope += math.Copysign(stiffness*outside, weight)
		bend += stiffness
	}
	return value, slope, bend
}
