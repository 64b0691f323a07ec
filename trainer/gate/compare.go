package gate

import (
	"math"
	"slices"

	"pessimilter/trainer"
)

// To be clearly worse, a candidate must err on this much more of a class. Its
// threshold rests on a few high-scoring ham, so missed spam swings by chance.
const (
	moreFalsePositives = 0.02
	moreMissed         = 0.15
)

// Contrary labels can be to blame from this share of their class on. Honest mail
// of a new kind has fewer.
const blameShare, minBlame = 0.005, 3

// fewestShared is how many messages of a class make a comparison.
const fewestShared = 20

// Comparison holds both models' figures on the same mail, which neither had learned.
type Comparison struct {
	Live, Candidate trainer.Figures
	// Disputed lists the batches with messages typical of the other class, if those are
	// enough to blame. Without one, and with the same settings, a worse candidate only
	// shows that the mail got harder.
	Disputed []Finding
}

// Compare sets a candidate's held-out scores against the reference's.
func (g *Gate) Compare(candidate []trainer.HeldOut) Comparison {
	liveHam, ham := g.pairs(candidate, false)
	liveSpam, spam := g.pairs(candidate, true)
	return Comparison{trainer.Measure(liveHam, liveSpam), trainer.Measure(ham, spam), g.blamed()}
}

func (g *Gate) blamed() []Finding {
	disputed, contrary := g.disputed(), map[bool]float64{}
	for _, batch := range disputed {
		contrary[batch.Spam] += float64(batch.Contrary)
	}
	ham, spam := g.data.Count()
	sizes := map[bool]float64{false: float64(ham), true: float64(spam)}
	return slices.DeleteFunc(disputed, func(f Finding) bool { return contrary[f.Spam] < max(minBlame, blameShare*sizes[f.Spam]) })
}

// pairs returns both models' sorted scores of one class. It takes vetted labels. If the
// candidate held out too few, it was trained on nearly all of them, and new mail is a fair test.
func (g *Gate) pairs(heldOut []trainer.HeldOut, spam bool) (live, candidate []float64) {
	for _, reference := range []map[int64]float64{g.heldOut, g.fresh} {
		if len(live) >= fewestShared {
			break
		}
		for _, message := range heldOut {
			if score, shared := reference[message.ID]; shared && message.Spam == spam {
				live, candidate = append(live, score), append(candidate, message.Score)
			}
		}
	}
	slices.Sort(live)
	slices.Sort(candidate)
	return live, candidate
}

// ClearlyWorse reports whether the candidate errs on much more of either class.
func (c Comparison) ClearlyWorse() bool {
	return clearlyMore(c.Candidate.FalsePositives, c.Live.FalsePositives, moreFalsePositives*float64(c.Live.Ham)) ||
		clearlyMore(c.Candidate.Missed, c.Live.Missed, moreMissed*float64(c.Live.Spam))
}

// clearlyMore asks for the margin, and for three standard deviations of a difference of counts.
func clearlyMore(errors, before int, margin float64) bool {
	return float64(errors-before) > max(margin, 3*math.Sqrt(float64(errors+before)))
}
