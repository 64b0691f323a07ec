package selection

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"pessimilter/filter"
	"pessimilter/trainer/dataset"
	"pessimilter/trainer/game"
	"pessimilter/trainer/solve/lm"
)

// fold is one lower level. It keeps its last answer and adjoint, from which the next solves start.
type fold struct {
	game      *game.Game
	kinds     []filter.Kind // by token
	stretches []*stretch
	answer    game.Answer
	adjoint   []float64
}

// stretch is held-out mail of one time, with how the fold's present answer does on it.
type stretch struct {
	*validation
	played    contests
	loss      float64
	gradient  []float64 // of the loss, in the answer
	firstLoss float64   // under the starting settings
}

func newFold(ctx context.Context, mail dataset.Fold, start game.Tuning, seed uint64) *fold {
	set := game.NewTrainingSet(mail.Training, seed)
	f := &fold{game: game.New(set), kinds: set.Kinds, answer: set.Start(nil), adjoint: set.Start(nil)}
	f.game.Solve(ctx, start, f.answer, foldAccuracy)
	for _, heldOut := range []*dataset.Dataset{mail.HeldOut.Between(0, 0.5), mail.HeldOut.Between(0.5, 1)} {
		f.stretches = append(f.stretches, &stretch{validation: newValidation(heldOut, seed)})
	}
	return f
}

// attack plays the validation's attacks against the present answer.
func (f *fold) attack() {
	weights := f.answer.ModelWeights(1)
	for _, s := range f.stretches {
		s.played = s.play(weights)
	}
}

// measure takes the loss of the contests that were last played, under some answer.
func (f *fold) measure(answer game.Answer) {
	for _, s := range f.stretches {
		s.loss, s.gradient = s.played.loss(answer)
		s.loss += leastLoss
		if s.firstLoss == 0 {
			s.firstLoss = s.loss
		}
	}
}

// slopes returns −v·∂Φ/∂λ for the settings at the given places in Tuning.Values, where J v is the gradient.
func (f *fold) slopes(tuning game.Tuning, free []int, gradient []float64, accuracy lm.Accuracy) []float64 {
	problem := f.game.Under(tuning).Problem()
	phi := make([]float64, len(f.answer))
	problem.Gradient(phi, f.answer)
	lm.SolveSymmetric(problem.Hessian, f.adjoint, gradient, accuracy)
	whole := floats.Dot(f.adjoint, phi)

	// ∂Φ/∂λ is taken by a difference. Most settings change only the penalty's part of Φ, which needs no mail.
	const step = 1e-5
	penalty := f.game.Penalty(tuning).SlopeAlong(f.adjoint, f.answer)
	slopes := make([]float64, len(free))
	for k, i := range free {
		moved := tuning
		setting := moved.Values()[i]
		*setting *= math.Exp(step)
		if slices.Contains(moved.OfPenalty(), setting) {
			slopes[k] = (penalty - f.game.Penalty(moved).SlopeAlong(f.adjoint, f.answer)) / step
		} else {
			f.game.Under(moved).Problem().Gradient(phi, f.answer)
			slopes[k] = (whole - floats.Dot(f.adjoint, phi)) / step
		}
	}
	return slopes
}
