// Package gate decides whether a newly trained model may replace the live one.
//
// The two cannot simply be scored side by side: the live model has learned most
// of the candidate's held-out mail, and a bad import spoils the held-out labels
// themselves. So the gate rebuilds the live model, from its settings and from the
// labels that it learned and that nobody has changed since. This reference has
// seen no newer label, and has held-out scores of its own. It is asked two things:
//
//   - Audit: does a batch of new labels call typical mail of one class the other?
//   - Compare: is the candidate clearly worse on mail that both held out?
package gate

import (
	"context"
	"slices"

	"pessimilter/filter"
	"pessimilter/trainer"
)

// Vetted is the batch of the labels that the live model learned.
const Vetted = 0

// referenceSize bounds each class of the reference's mail, and so the gate's time.
const referenceSize = 4000

// Origin says where a message's label came from.
type Origin struct {
	Batch    int  // Vetted, or the caller's number for labels that were given together, all of one class
	Replaced bool // the message was in the other class before
}

// Gate judges one corpus.
type Gate struct {
	data    *trainer.Dataset
	origins []Origin // by the samples' IDs

	heldOut map[int64]float64 // the reference's scores of vetted mail
	fresh   map[int64]float64 // and of all other mail
	// Scores at or beyond these are typical of a class.
	typicalHam, typicalSpam float64
}

// New builds the reference, with the settings of the live model. It returns a
// trainer.TooLittleMailError if too few of the live model's labels are left for one.
func New(ctx context.Context, data *trainer.Dataset, origins []Origin, live trainer.Settings) (*Gate, error) {
	g := &Gate{data: data, origins: origins, heldOut: map[int64]float64{}, fresh: map[int64]float64{}}
	reference, err := trainer.Train(ctx, g.vettedMail(), live)
	if err != nil {
		return nil, err
	}
	var ham, spam []float64
	for _, message := range reference.HeldOut {
		if origins[message.ID].Batch == Vetted {
			g.heldOut[message.ID] = message.Score
		}
		if message.Spam {
			spam = append(spam, message.Score)
		} else {
			ham = append(ham, message.Score)
		}
	}
	g.typicalHam, g.typicalSpam = typicalScores(ham, spam)
	g.scoreFreshMail(reference.Model)
	return g, nil
}

// vettedMail leaves relabelled messages out, so that the reference can side with
// a correction. Only a class that has too few others gets them back.
func (g *Gate) vettedMail() *trainer.Dataset {
	kept, taken := map[bool][]trainer.Sample{}, map[bool][]trainer.Sample{}
	for _, sample := range g.data.Samples {
		if origin := g.origins[sample.ID]; origin.Batch == Vetted {
			kept[sample.Spam] = append(kept[sample.Spam], sample)
		} else if origin.Replaced {
			sample.Spam = !sample.Spam
			taken[sample.Spam] = append(taken[sample.Spam], sample)
		}
	}
	vetted := &trainer.Dataset{Tokens: g.data.Tokens}
	for _, spam := range []bool{false, true} {
		class := kept[spam]
		if len(class) < trainer.MinMessages {
			class = append(class, taken[spam]...)
		}
		size := min(len(class), referenceSize)
		for i := range size {
			vetted.Samples = append(vetted.Samples, class[i*len(class)/size])
		}
	}
	slices.SortStableFunc(vetted.Samples, func(a, b trainer.Sample) int { return a.Arrived.Compare(b.Arrived) })
	return vetted
}

func (g *Gate) scoreFreshMail(reference *filter.Model) {
	byToken := make(map[string]float32, reference.Len())
	for id := range reference.Len() {
		token, weight := reference.Token(id)
		byToken[token] = weight
	}
	weights := make([]float32, len(g.data.Tokens))
	for id, token := range g.data.Tokens {
		weights[id] = byToken[token]
	}
	var scorer filter.Scorer
	scoring := reference.Scoring()
	for i := range g.data.Samples {
		if sample := &g.data.Samples[i]; g.origins[sample.ID].Batch != Vetted {
			g.fresh[sample.ID] = scorer.Score(&sample.Document, weights, &scoring).Score
		}
	}
}
