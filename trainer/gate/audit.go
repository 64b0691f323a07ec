package gate

import (
	"maps"
	"slices"

	"pessimilter/filter"
)

// A correction is mail that the model got wrong, and so lies near the threshold. A
// mistake is ordinary mail under the wrong label, and lies amid the other class.
// Ham is far more alike than spam, so more of its range counts as typical.
const (
	typicalHamQuantile  = 0.9
	typicalSpamQuantile = 0.5

	// A batch of MinBatch labels or more is suspect if this share is typical of the other class.
	suspectSpamShare = 0.1
	suspectHamShare  = 0.2

	// The suspect batches must hold this share of the other class, within these bounds, to matter.
	materialShare             = 0.02
	minMaterial, everMaterial = 8, 100
)

// MinBatch is the fewest labels that can show a pattern. Fewer always pass the audit.
const MinBatch = 10

// Finding describes a batch of new labels.
type Finding struct {
	Batch    int
	Spam     bool // what it calls its messages
	Messages int
	Contrary int // of them, those typical of the other class
}

func typicalScores(ham, spam []float64) (typicalHam, typicalSpam float64) {
	slices.Sort(ham)
	slices.Sort(spam)
	return min(ham[int(typicalHamQuantile*float64(len(ham)))], filter.Threshold),
		max(spam[int(typicalSpamQuantile*float64(len(spam)))], filter.Threshold)
}

// Audit returns the batches that seem to have the wrong class, or none if the labels pass.
func (g *Gate) Audit() []Finding {
	disputed, contrary := g.disputed(), map[bool]float64{}
	for _, batch := range disputed {
		if batch.suspicion() >= 1 {
			contrary[batch.Spam] += float64(batch.Contrary)
		}
	}
	ham, spam := g.data.Count()
	mistaken := map[bool]bool{true: contrary[true] >= material(ham), false: contrary[false] >= material(spam)}
	// Once there is a mistake, less evidence is needed to name its other pieces.
	return slices.DeleteFunc(disputed, func(f Finding) bool { return !mistaken[f.Spam] || f.suspicion() < 0.5 })
}

// suspicion is 1 or more for a suspect batch.
func (f Finding) suspicion() float64 {
	share := float64(f.Contrary) / float64(f.Messages)
	switch {
	case f.Messages < MinBatch:
		return 0
	case f.Spam:
		return share / suspectSpamShare
	}
	return share / suspectHamShare
}

func material(classSize int) float64 {
	return min(max(materialShare*float64(classSize), minMaterial), everMaterial)
}

// disputed returns, in order, the batches with any contrary message.
func (g *Gate) disputed() []Finding {
	batches := map[int]Finding{}
	for i := range g.data.Samples {
		sample := &g.data.Samples[i]
		score, fresh := g.fresh[sample.ID]
		if !fresh {
			continue
		}
		number := g.origins[sample.ID].Batch
		batch := batches[number]
		batch.Batch, batch.Spam = number, sample.Spam
		batch.Messages++
		if sample.Spam && score < g.typicalHam || !sample.Spam && score >= g.typicalSpam {
			batch.Contrary++
		}
		batches[number] = batch
	}
	findings := slices.SortedFunc(maps.Values(batches), func(a, b Finding) int { return a.Batch - b.Batch })
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Contrary == 0 })
}
