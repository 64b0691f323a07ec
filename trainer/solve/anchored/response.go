package anchored

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"pessimilter/trainer/internal/parallel"
)

// response is a follower's best answer to w, feature by feature.
type response struct {
	value  []float64 // S(w, keep⁰) − S(w, add⁰): what having the feature adds to a row
	slope  []float64 // keep − add, the derivative of value
	add    []float64 // the rate at which the feature is added
	added  []float64 // S(w, add⁰)
	offset float64   // the sum of those, which is what every row gets
}

func newResponse(features int) *response {
	column := func() []float64 { return make([]float64, features) }
	return &response{value: column(), slope: column(), add: column(), added: column()}
}

func (r *response) answer(follower *Follower, w []float64) {
	c := follower.Price
	parallel.Runs(len(w), func(from, to int) {
		for j := from; j < to; j++ {
			// Only the exponential that cannot overflow is taken.
			exponent := -w[j] / c
			small := math.Exp(-math.Abs(exponent))
			kept, keep := tilt(follower.Keep[j], exponent, small)
			added, add := tilt(follower.Add[j], exponent, small)
			r.value[j] = -c * (kept - added)
			r.slope[j] = keep - add
			r.add[j] = add
			r.added[j] = -c * added
		}
	})
	r.offset = floats.Sum(r.added)
}

// tilt returns log(1 − p + p·e^t) and the tilted rate, given small = e^−|t|.
func tilt(p, t, small float64) (logMean, rate float64) {
	switch {
	case p == 0:
	case p == 1:
		logMean = t
	case t > 0:
		logMean = t + math.Log(p+(1-p)*small)
	default:
		logMean = math.Log1p(p * (small - 1))
	}
	return logMean, tiltedRate(p, t, small)
}

// tiltedRate returns p·e^t / (1 − p + p·e^t), given small = e^−|t|.
func tiltedRate(p, t, small float64) float64 {
	switch {
	case p == 0, p == 1:
		return p
	case t > 0:
		return p / (p + (1-p)*small)
	}
	return p * small / (1 + p*(small-1))
}
