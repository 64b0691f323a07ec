// Package lm finds roots of Φ(x) = 0 by the Levenberg-Marquardt method, from
// products with the Jacobian J alone.
//
// The loop is Algorithm 1 of Benfield, Coniglio, Kunc, Vuong and Zemkoho
// (arXiv:2410.20284). Each step solves
//
//	(JᵀJ + ηI) d = −JᵀΦ
//
// and halves ω from 1 until x + ω·d is enough of an improvement. η falls
// tenfold when ‖Φ‖² is above 0.9 of its value five steps earlier, and is reset
// when the line search fails. As printed, the algorithm inverts its loop test,
// drops a square from the stall test and steps by α for ω; this is what it
// means.
//
// A Problem is either Symmetric or General, which differ in how they get d and
// in what counts as an improvement.
package lm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Problem is a system Φ(x) = 0: a Symmetric or a General.
type Problem interface {
	newSystem(unknowns int) system
}

// system is a Problem with its work space.
type system interface {
	// evaluate moves to x. It returns ‖Φ‖² and the merit that the line search lowers.
	evaluate(x []float64) (residual, merit float64)
	// step sets d to the damped step from the point last evaluated. It returns
	// the merit's derivative along d.
	step(d []float64, eta float64, inner Accuracy) (slope float64, products int)
	// restrain may shorten the move of single unknowns from one point to x.
	restrain(x, from []float64)
}

// Accuracy says when an iterative linear solve may stop.
type Accuracy struct {
	Tolerance   float64 // relative residual
	MaxProducts int
}

// Settings control Solve. A zero field takes its default, from constants.go.
type Settings struct {
	Tolerance float64 // Solve stops when ‖Φ‖² is below this
	// Solve also stops after a step that promised to lower the merit by less than the share LeastGain.
	LeastGain float64
	MaxSteps  int
	Damping   float64  // the first η
	Inner     Accuracy // of each damped step
	// Restrained applies a Symmetric's Restrain from the start. Otherwise that waits until a step has overshot.
	Restrained bool

	// Progress, if set, is called at the start and after each step.
	Progress func(step int, residual float64)
}

func (s Settings) withDefaults() Settings {
	s.Tolerance = cmp.Or(s.Tolerance, defaultTolerance)
	s.MaxSteps = cmp.Or(s.MaxSteps, defaultMaxSteps)
	s.Damping = cmp.Or(s.Damping, defaultDamping)
	s.Inner.Tolerance = cmp.Or(s.Inner.Tolerance, defaultInnerTolerance)
	s.Inner.MaxProducts = cmp.Or(s.Inner.MaxProducts, defaultInnerProducts)
	return s
}

// Solve moves x from the caller's starting point, which may be an earlier
// answer, towards a root. The problem's last evaluation is always at the final
// x, so whatever it cached there is still good.
func Solve(ctx context.Context, p Problem, x []float64, settings Settings) Result {
	settings = settings.withDefaults()
	s := solver{system: p.newSystem(len(x)), x: x, from: slices.Clone(x), d: make([]float64, len(x))}
	s.restrained = settings.Restrained
	s.residual, s.merit = s.evaluate(x)

	var result Result
	eta := settings.Damping
	stuck := false
	settled := false
	for ; ; result.Steps++ {
		result.Residual = s.residual
		result.History = append(result.History, s.residual)
		if settings.Progress != nil {
			settings.Progress(result.Steps, s.residual)
		}
		switch {
		case math.IsNaN(s.residual) || math.IsInf(s.residual, 0):
			result.Status = NotFinite
		case s.residual < settings.Tolerance || settled:
			result.Status = Converged
		case stuck:
			result.Status = NoDescent
		case result.Steps >= settings.MaxSteps:
			result.Status = StepLimit
		case ctx.Err() != nil:
			result.Status = Canceled
		}
		if result.Status != 0 {
			return result
		}

		slope, products := s.step(s.d, eta, settings.Inner)
		result.Products += products
		settled = slope < 0 && -slope/2 < settings.LeastGain*s.merit
		switch {
		case !s.lineSearch(slope):
			// With η already reset, the next step would repeat this one.
			stuck = eta == settings.Damping
			eta = settings.Damping
		case result.Steps >= stallWindow && result.Residual > stallRatio*result.History[result.Steps-stallWindow]:
			eta /= 10
		}
	}
}

type solver struct {
	system
	x               []float64 // the caller's point
	from            []float64 // where the line search started
	d               []float64 // the step
	residual, merit float64   // at x
	restrained      bool
}

// lineSearch moves x along d by Armijo's rule, or leaves it and reports false.
func (s *solver) lineSearch(slope float64) bool {
	copy(s.from, s.x)
	for halvings := 0; halvings <= maxHalvings && slope < 0; halvings++ {
		omega := math.Ldexp(1, -halvings)
		floats.AddScaledTo(s.x, s.from, omega, s.d)
		s.restrained = s.restrained || halvings > 0
		if s.restrained {
			s.restrain(s.x, s.from)
		}
		residual, merit := s.evaluate(s.x)
		change := merit - s.merit
		better := change <= sufficientDecrease*omega*slope
		if math.Abs(change) <= meritNoise*math.Abs(s.merit) {
			better = residual < stallRatio*s.residual
		}
		if better {
			s.residual = residual
			s.merit = merit
			return true
		}
	}
	copy(s.x, s.from)
	s.evaluate(s.x)
	return false
}
