package trainer

import (
	"cmp"
	"context"
	"slices"

	"pessimilter/filter"
	"pessimilter/trainer/calibration"
	"pessimilter/trainer/dataset"
	"pessimilter/trainer/game"
	"pessimilter/trainer/internal/parallel"
)

// DoubtLabels returns the same mail, with the chance that each label is wrong. A confirmed label is not doubted.
//
// Each message is scored by a model of the other mail. That mail includes its near copies and the
// reports that came with it, so a lone wrong label is doubted, while a few reports of a new kind of
// mail vouch for each other. Plain logistic regression ranks honest mail as well as the game, and is quicker.
func DoubtLabels(ctx context.Context, data *dataset.Dataset) (*dataset.Dataset, error) {
	doubted, _, err := doubtLabels(ctx, data, nil)
	return doubted, err
}

// DoubtLabels is the function of that name for mail that Update would take, and is quicker.
func (b *Base) DoubtLabels(ctx context.Context, data *dataset.Dataset) (*dataset.Dataset, error) {
	doubted, _, err := doubtLabels(ctx, data, b.Judges)
	return doubted, err
}

// doubtLabels also returns the model of each fold. Those of an earlier call, if given, are where they start.
func doubtLabels(
	ctx context.Context, data *dataset.Dataset, earlier []game.Answer,
) (*dataset.Dataset, []game.Answer, error) {
	if err := CheckEnough(data.Count()); err != nil {
		return nil, nil, err
	}
	judges := slices.Clone(earlier)
	if earlier == nil && len(data.Samples) >= largeCorpus {
		judges = make([]game.Answer, 2)
	} else if earlier == nil {
		judges = make([]game.Answer, folds)
	}
	margins, err := judgeByFolds(ctx, data.Deal(len(judges)), judges)
	if err != nil {
		return nil, nil, err
	}
	scale, err := calibration.NewScale(labelled(margins, byWhole))
	if err != nil {
		return nil, nil, err
	}
	inPoints := func(message HeldOut) float64 { return message.Whole * scale.PointsPerMargin }
	curve := calibration.FitCurve(labelled(margins, inPoints))
	doubts := make(map[int64]float64, len(margins))
	for _, message := range margins {
		if !message.Confirmed {
			doubts[message.ID] = curve.Doubt(calibration.Labelled{Score: inPoints(message), Spam: message.Spam})
		}
	}
	doubted := &dataset.Dataset{Tokens: data.Tokens, Samples: slices.Clone(data.Samples)}
	for i := range doubted.Samples {
		doubted.Samples[i].Doubt = doubts[doubted.Samples[i].ID]
	}
	return doubted, judges, nil
}

// judgeByFolds replaces each judge with the model of its fold, and returns the margins of the held-out mail.
func judgeByFolds(ctx context.Context, folds []dataset.Fold, judges []game.Answer) ([]HeldOut, error) {
	margins := make([][]HeldOut, len(folds))
	errs := make([]error, len(folds))
	parallel.Each(len(folds), func(i int) {
		set := game.NewTrainingSet(folds[i].Training, 0)
		plain := task{set: set, tuning: game.StartingTuning, start: judges[i], accuracy: judging}
		judges[i], _, errs[i] = methods["logreg"].run(ctx, plain)
		weights, scoring := calibration.Margins.Apply(judges[i])
		var scorer filter.Scorer
		for k := range folds[i].HeldOut.Samples {
			sample := &folds[i].HeldOut.Samples[k]
			// The whole message decides, as an honest mail that quotes a spam has a spam's passage.
			whole := scorer.Score(&sample.Document, weights, &scoring).Whole
			margins[i] = append(margins[i], HeldOut{Sample: sample, Whole: whole})
		}
	})
	return slices.Concat(margins...), cmp.Or(errs...)
}
