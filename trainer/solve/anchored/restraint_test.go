package anchored

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"pessimilter/trainer/solve/lm"
)

func TestRestraintSparesEvaluationsAndKeepsTheAnswer(t *testing.T) {
	// Weak penalties let weights run into the walls, and a low price makes the follower's answer steep.
	game := newGame(2000, 3000, 30)
	floats.Scale(0.005, game.Penalty.Strength)
	game.Groups[2].Follower.Price = 0.05
	solveCounting := func(problem lm.Symmetric) (x []float64, evaluations int) {
		gradient := problem.Gradient
		problem.Gradient = func(dst, x []float64) float64 {
			evaluations++
			return gradient(dst, x)
		}
		x = make([]float64, game.Unknowns())
		if result := lm.Solve(t.Context(), problem, x, lm.Settings{Tolerance: 1e-16}); result.Status != lm.Converged {
			t.Fatalf("the solver %v", result.Status)
		}
		return x, evaluations
	}
	got, restrained := solveCounting(game.Problem())
	plain := game.Problem()
	plain.Restrain = nil
	want, unrestrained := solveCounting(plain)
	if !floats.EqualApprox(got, want, 1e-4) {
		t.Errorf("the answers lie %g apart", floats.Distance(got, want, 2))
	}
	if 2*restrained > unrestrained {
		t.Errorf("it took %d evaluations, and %d without the restraint", restrained, unrestrained)
	}
}
