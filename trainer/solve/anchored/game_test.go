package anchored

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"pessimilter/test/synthetic"
	"pessimilter/trainer/published/sampled"
	"pessimilter/trainer/solve/lm"
	"pessimilter/trainer/solve/logistic"
	"pessimilter/trainer/solve/sparse"
)

// newGame has real rows of both classes, and the positive ones again under a follower.
func newGame(rows, features, perRow int) *Game {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(count int, low, high float64) []float64 {
		values := make([]float64, count)
		for i := range values {
			values[i] = low + (high-low)*random.Float64()
		}
		return values
	}
	x, positive := synthetic.Zipf(1, rows, features, perRow)
	class := func(wanted bool) Rows {
		r := Rows{X: sparse.New(features), Positive: wanted}
		for i := range rows {
			if positive[i] == wanted {
				r.X.AppendRow(x.Row(i))
				r.Scale = append(r.Scale, 1/math.Sqrt(float64(len(x.Row(i))+10)))
			}
		}
		r.Weight = draw(r.X.Rows(), 0.5, 1.5)
		return r
	}
	spam := class(true)
	follower := &Follower{
		Price: 0.5,
		Keep:  draw(features, 0.8, 0.99),
		Add:   draw(features, 0.1/float64(features), 3/float64(features)),
	}
	return &Game{
		Groups: []Group{
			{Rows: class(false), Share: 1},
			{Rows: spam, Share: 1},
			{Rows: spam, Share: 0.3, Follower: follower},
		},
		Penalty: Penalty{
			Strength: draw(features, 0.05, 0.2),
			Centre:   draw(features, -0.5, 0.5),
			Box:      draw(features, 0.2, 4),
			Bound:    2,
		},
	}
}

func solve(t *testing.T, game *Game) []float64 {
	x := make([]float64, game.Unknowns())
	result := game.Solve(context.Background(), x, lm.Settings{Tolerance: 1e-20})
	if result.Status != lm.Converged || result.Steps > 30 {
		t.Fatalf("the solver %v after %d steps, at %g", result.Status, result.Steps, result.Residual)
	}
	return x
}

var central = &fd.Settings{Formula: fd.Central, Step: 1e-5}

func TestDerivatives(t *testing.T) {
	game := newGame(60, 20, 6)
	// Features that the follower cannot remove or add are special cases.
	game.Groups[2].Follower.Keep[0] = 1
	game.Groups[2].Follower.Add[0] = 0
	game.Groups[2].Follower.Add[1] = 0
	problem := game.Problem()
	n := game.Unknowns()
	x := synthetic.Normal(2, n, 2)
	scratch := make([]float64, n)
	wantGradient := fd.Gradient(nil, func(x []float64) float64 { return problem.Gradient(scratch, x) }, x, central)
	wantHessian := mat.NewDense(n, n, nil)
	fd.Jacobian(wantHessian, func(dst, x []float64) { problem.Gradient(dst, x) }, x,
		&fd.JacobianSettings{Formula: fd.Central, Step: 1e-5})

	gradient := make([]float64, n)
	diagonal := make([]float64, n)
	problem.Gradient(gradient, x)
	problem.Hessian.Diagonal(diagonal)
	if !floats.EqualApprox(gradient, wantGradient, 1e-6) {
		t.Errorf("the gradient is %v, want %v", gradient, wantGradient)
	}
	for j := range n {
		unit := make([]float64, n)
		unit[j] = 1
		problem.Hessian.Mul(scratch, unit)
		want := mat.Col(nil, j, wantHessian)
		if !floats.EqualApprox(scratch, want, 1e-6) || math.Abs(diagonal[j]-want[j]) > 1e-6 {
			t.Errorf("column %d is %v with diagonal %v, want %v", j, scratch, diagonal[j], want)
		}
	}
}

func TestHugeWeightsStayFinite(t *testing.T) {
	game := newGame(60, 20, 6)
	gradient := make([]float64, game.Unknowns())
	total := game.Problem().Gradient(gradient, synthetic.Normal(2, len(gradient), 1e4)) + floats.Sum(gradient)
	if math.IsNaN(total) || math.IsInf(total, 0) {
		t.Errorf("got %v", total)
	}
}

// fullGame gives the learner's F and the follower's f from their definitions, with θ = (α, β) as unknowns.
func fullGame(game *Game, x, theta []float64) (learner, follower float64) {
	w, bias := split(x)
	alpha := theta[:len(w)]
	beta := theta[len(w):]
	learner = biasPenalty * *bias * *bias / 2
	for j, strength := range game.Penalty.Strength {
		u := w[j] - game.Penalty.Centre[j]
		learner += strength * (u*u/2 + math.Pow(u, 4)/(4*game.Penalty.Bound*game.Penalty.Bound))
		box := game.Penalty.Box[j]
		learner += wallForce * math.Pow(max(0, math.Abs(w[j])-box), 2) / (2 * box)
	}
	for _, group := range game.Groups {
		for k := range group.X.Rows() {
			sum := sparse.Dot(group.X.Row(k), w)
			if group.Follower != nil {
				sum = 0
				for j := range w {
					z := 0.0
					p := group.Follower.Add[j]
					if slices.Contains(group.X.Row(k), int32(j)) {
						z = 1
						p = group.Follower.Keep[j]
					}
					g := sampled.Generate(z, alpha[j], beta[j]).G
					sum += w[j]*g + group.Follower.Price*(g*math.Log(g/p)+(1-g)*math.Log((1-g)/(1-p)))
				}
			}
			margin := group.Scale[k]*sum + *bias
			weight := group.Share * group.Weight[k]
			loss, _, _ := logistic.Loss(margin, group.Positive)
			if learner += weight * loss; group.Follower != nil {
				follower += weight * logistic.Softplus(margin)
			}
		}
	}
	return learner, follower
}

func bestResponse(follower *Follower, w []float64) (theta []float64) {
	theta = make([]float64, 2*len(w))
	for j := range w {
		keep := logistic.Logit(follower.Keep[j]) - w[j]/follower.Price
		add := logistic.Logit(follower.Add[j]) - w[j]/follower.Price
		theta[j] = (keep - add) / 2
		theta[len(w)+j] = -add / (2 * theta[j])
	}
	return theta
}

func TestThePapersFullSystemIsZeroAtTheAnswer(t *testing.T) {
	game := newGame(60, 20, 6)
	x := solve(t, game)
	theta := bestResponse(game.Groups[2].Follower, x[:len(x)-1])
	residual := func(x, theta []float64, zeta float64) float64 {
		inW := fd.Gradient(nil, func(x []float64) float64 {
			F, _ := fullGame(game, x, theta)
			return F
		}, x, central)
		inTheta := fd.Gradient(nil, func(theta []float64) float64 {
			F, _ := fullGame(game, x, theta)
			return F
		}, theta, central)
		followers := fd.Gradient(nil, func(theta []float64) float64 {
			_, f := fullGame(game, x, theta)
			return f
		}, theta, central)
		floats.AddScaled(inTheta, -zeta*zeta, followers)
		phi := slices.Concat(inW, inTheta, followers)
		return floats.Dot(phi, phi)
	}
	for _, zeta := range []float64{0, 1, 3} {
		if got := residual(x, theta, zeta); got > 1e-12 {
			t.Errorf("‖Φ‖² = %g at ζ = %v", got, zeta)
		}
	}
	floats.AddConst(0.05, theta)
	if got := residual(x, theta, 1); got < 1e-4 {
		t.Errorf("‖Φ‖² = %g away from the answer too, so the root says nothing", got)
	}
}

func TestNoOtherThetaServesTheFollowerBetter(t *testing.T) {
	game := newGame(60, 20, 6)
	x := solve(t, game)
	theta := bestResponse(game.Groups[2].Follower, x[:len(x)-1])
	_, best := fullGame(game, x, theta)
	for seed := range uint64(200) {
		other := synthetic.Normal(seed, len(theta), []float64{0.001, 0.03, 0.3}[seed%3])
		floats.Add(other, theta)
		if _, loss := fullGame(game, x, other); !(loss > best) {
			t.Fatalf("perturbation %d gives the follower %v, against %v", seed, loss, best)
		}
	}
}

func TestAgreesWithLBFGS(t *testing.T) {
	game := newGame(600, 800, 30)
	x := solve(t, game)
	problem := game.Problem()
	scratch := make([]float64, len(x))
	peer, err := optimize.Minimize(optimize.Problem{
		Func: func(x []float64) float64 { return problem.Gradient(scratch, x) },
		Grad: func(dst, x []float64) { problem.Gradient(dst, x) },
	}, make([]float64, len(x)), &optimize.Settings{GradientThreshold: 1e-5}, &optimize.LBFGS{})
	if err != nil {
		t.Fatal(err)
	}
	if distance := floats.Distance(x, peer.X, math.Inf(1)); distance > 1e-3 || problem.Gradient(scratch, x) > peer.F {
		t.Errorf("the answers differ by %g", distance)
	}
}

func TestThinnedStepsLeadToTheSameAnswer(t *testing.T) {
	game := newGame(3000, 500, 30)
	want := make([]float64, game.Unknowns())
	lm.Solve(t.Context(), game.Problem(), want, lm.Settings{})

	hessian := newThinned(game)
	got := make([]float64, game.Unknowns())
	result := lm.Solve(t.Context(), hessian.problem(), got, lm.Settings{})
	if result.Status != lm.Converged || !floats.EqualApprox(got, want, 1e-3) {
		t.Errorf("the solver %v, %g away from the answer", result.Status, floats.Distance(got, want, math.Inf(1)))
	}
	if kept := hessian.groups[0].X.Rows(); kept > 1500 {
		t.Errorf("%d of 3000 rows were kept", kept)
	}
}
