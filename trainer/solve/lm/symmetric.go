package lm

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Symmetric is a problem whose Φ is the gradient of an objective, so that J is
// its Hessian.
//
// The step is that of the system scaled on both sides by D = diag(J)^(−1/2),
// found in a Lanczos basis of DJD itself: working with JᵀJ would square the
// condition number. Two things differ from a General problem. The line search
// lowers the objective, since a saturated loss has a small gradient however bad
// the point. And η is multiplied by ‖DΦ‖²/objective once that is below 1, since
// a fixed η would freeze the directions that only a weak penalty curves.
type Symmetric struct {
	// Gradient sets dst = Φ(x) and returns the objective, which is positive.
	Gradient func(dst, x []float64) float64
	// Hessian is J at the x last given to Gradient.
	Hessian Operator
	// Restrain, if set, bends the path of the line search: it may shorten the move of single unknowns
	// from one point to x, where J would mislead. It must leave very short moves as they are.
	Restrain func(x, from []float64)
}

// Operator is a symmetric matrix J.
type Operator struct {
	// Mul sets dst = J·v.
	Mul func(dst, v []float64)
	// Diagonal sets dst to J's diagonal, or to a positive estimate of it. At each point it is called before Mul.
	Diagonal func(dst []float64)
}

type symmetricSystem struct {
	Symmetric
	lanczos   *lanczos
	phi       []float64
	objective float64
}

func (p Symmetric) newSystem(n int) system {
	return &symmetricSystem{Symmetric: p, lanczos: newLanczos(p.Hessian, n), phi: make([]float64, n)}
}

func (s *symmetricSystem) evaluate(x []float64) (residual, merit float64) {
	s.objective = s.Gradient(s.phi, x)
	return floats.Dot(s.phi, s.phi), s.objective
}

func (s *symmetricSystem) step(d []float64, eta float64, inner Accuracy) (slope float64, products int) {
	s.lanczos.rescale()
	norm := s.lanczos.scaledNorm(s.phi)
	eta *= min(1, norm*norm/math.Abs(s.objective))
	products, _ = s.lanczos.solve(d, s.phi, eta, inner.Tolerance*norm, inner.MaxProducts)
	floats.Scale(-1, d)
	return floats.Dot(s.phi, d), products
}

func (s *symmetricSystem) restrain(x, from []float64) {
	if s.Restrain != nil {
		s.Restrain(x, from)
	}
}

// SolveSymmetric improves the caller's guess v until ‖D(b − J·v)‖ is within the
// tolerance of ‖D·b‖, where D = diag(J)^(−1/2). The status is NoDescent if J
// turns out not to be positive definite.
func SolveSymmetric(j Operator, v, b []float64, accuracy Accuracy) (products int, status Status) {
	l := newLanczos(j, len(v))
	l.rescale()
	remainder := make([]float64, len(v))
	correction := make([]float64, len(v))
	j.Mul(remainder, v)
	floats.SubTo(remainder, b, remainder)
	products, status = l.solve(correction, remainder, 0, accuracy.Tolerance*l.scaledNorm(b), accuracy.MaxProducts)
	floats.Add(v, correction)
	return products + 1, status
}
