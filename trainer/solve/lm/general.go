package lm

import "gonum.org/v1/gonum/floats"

// General is a problem with any Jacobian, square or not. The line search lowers
// ‖Φ‖², and the step comes from preconditioned conjugate gradients on
// (JᵀJ + ηI) d = −JᵀΦ, in the form that never multiplies out JᵀJ (CGLS).
type General struct {
	Equations int
	// Residual sets dst = Φ(x).
	Residual func(dst, x []float64)
	// Mul sets dst = J·v, and MulTrans dst = Jᵀ·u, at the x last given to Residual.
	Mul      func(dst, v []float64)
	MulTrans func(dst, u []float64)
	// Damp, if set, is called once a step, and may raise the damping of each
	// unknown from η. The diagonal matrix of these then takes the place of ηI.
	Damp func(damping, phi []float64)
	// Preconditioner, if set, is called once a step. It returns a function that
	// sets dst to a positive definite approximation of (JᵀJ + diag(damping))⁻¹·g.
	Preconditioner func(damping []float64) func(dst, g []float64)
}

type generalSystem struct {
	General
	phi, linear, image []float64 // Φ, Φ + J·d and J·p
	first, g, z, p     []float64 // JᵀΦ, the damped gradient, its preconditioned form and the direction
	damping, damped    []float64 // the diagonal that stands for ηI, and its product with a vector
}

func (p General) newSystem(n int) system {
	tall := func() []float64 { return make([]float64, p.Equations) }
	wide := func() []float64 { return make([]float64, n) }
	return &generalSystem{
		General: p,
		phi:     tall(),
		linear:  tall(),
		image:   tall(),
		first:   wide(),
		g:       wide(),
		z:       wide(),
		p:       wide(),
		damping: wide(),
		damped:  wide(),
	}
}

func (s *generalSystem) evaluate(x []float64) (residual, merit float64) {
	s.Residual(s.phi, x)
	residual = floats.Dot(s.phi, s.phi)
	return residual, residual
}

func (s *generalSystem) step(d []float64, eta float64, inner Accuracy) (slope float64, products int) {
	clear(s.damping)
	floats.AddConst(eta, s.damping)
	if s.Damp != nil {
		s.Damp(s.damping, s.phi)
	}
	precondition := func(dst, g []float64) { copy(dst, g) }
	if s.Preconditioner != nil {
		precondition = s.Preconditioner(s.damping)
	}
	clear(d)
	copy(s.linear, s.phi)
	s.MulTrans(s.first, s.phi)
	precondition(s.z, s.first)
	floats.ScaleTo(s.p, -1, s.z)
	size := floats.Dot(s.first, s.z)
	target := inner.Tolerance * inner.Tolerance * size
	for products = 1; size > target && products < inner.MaxProducts; products += 2 {
		s.Mul(s.image, s.p)
		floats.MulTo(s.damped, s.damping, s.p)
		length := size / (floats.Dot(s.image, s.image) + floats.Dot(s.p, s.damped))
		floats.AddScaled(d, length, s.p)
		floats.AddScaled(s.linear, length, s.image)

		s.MulTrans(s.g, s.linear)
		floats.Add(s.g, floats.MulTo(s.damped, s.damping, d))
		precondition(s.z, s.g)
		previous := size
		size = floats.Dot(s.g, s.z)
		floats.Scale(size/previous, s.p)
		floats.Sub(s.p, s.z)
	}
	return 2 * floats.Dot(s.first, d), products
}

func (s *generalSystem) restrain(_, _ []float64) {}
