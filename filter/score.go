package filter

import "math"

// LengthOffset keeps the length scale of a very short message finite.
const LengthOffset = 10

// LengthScale evens out length: a score is bias + LengthScale(tokens) × the sum of their weights.
func LengthScale(tokens int) float64 {
	if tokens < len(lengthScales) {
		return lengthScales[tokens]
	}
	return 1 / math.Sqrt(float64(tokens+LengthOffset))
}

var lengthScales = func() (scales [256]float64) {
	for tokens := range scales {
		scales[tokens] = 1 / math.Sqrt(float64(tokens+LengthOffset))
	}
	return scales
}()

// Scoring is the part of a model beside its weights. It is in the weights' unit.
type Scoring struct {
	Bias float64 `json:"bias"`
	// A passage must beat the whole by Allowance, plus Growth for each e-fold
	// of the text's length: the worst of many passages is bad by chance alone.
	Allowance float64 `json:"allowance"`
	Growth    float64 `json:"growth"`
	// Cautious holds back the verdict on mail unlike any that training saw.
	Cautious bool `json:"cautious"`
}

// Scores are the figures of one message.
type Scores struct {
	Score, Whole, Passage float64
	Worst                 Passage
	Known                 int  // tokens behind Whole
	Doubtful              bool // there is too little evidence for a verdict
}

// tally is a set of tokens, as far as its score goes.
type tally struct {
	sum   float64
	count int
}

func (t tally) margin() float64 { return t.sum * LengthScale(t.count) }

// Scorer scores Documents, reusing its buffers. It is not for concurrent use.
type Scorer struct {
	document       *Document
	weights        []float32 // of document.Tokens
	context, whole tally

	// A token is in the phrase or passage at hand if its stamp is the current one.
	stamps []int32
	stamp  int32
}

// Score judges a document by weights that are indexed by vocabulary ID. A token
// of weight 0 is unknown.
func (s *Scorer) Score(document *Document, weights []float32, scoring *Scoring) Scores {
	s.document, s.weights, s.context = document, s.weights[:0], tally{}
	s.stamps, s.stamp = append(s.stamps[:0], make([]int32, len(document.Tokens))...), 0
	var text tally
	var tricks float64
	found := evidence{unknown: document.UnknownText}
	for i, id := range document.Tokens {
		weight, place := weights[id], document.Places[i]
		s.weights = append(s.weights, weight)
		found.add(weight, place)
		switch {
		case weight == 0:
		case place&AsTrick != 0:
			tricks += float64(max(weight, 0))
		case place&InContext != 0:
			s.context = tally{s.context.sum + float64(weight), s.context.count + 1}
			s.weights[i] = 0 // or a passage that repeats it would count it twice
		case place&InText != 0:
			text = tally{text.sum + float64(weight), text.count + 1}
		}
	}
	s.whole = tally{text.sum + s.context.sum, text.count + s.context.count}
	// Tricks count in the passage alone. A word that is typed can make one come or go,
	// which in the whole would break the promises of Worst and Edits.
	s.context.sum += tricks
	scores := Scores{Whole: scoring.Bias + s.whole.margin(), Worst: s.worstPassage(scoring), Known: s.whole.count}
	scores.Passage = scoring.Bias + scores.Worst.tally.margin()
	scores.Score = max(scores.Whole, scoring.Bias+scores.Worst.net())
	if scores.Worst.Hidden {
		found.againstIt += float32(max(0, scores.Worst.tally.sum-s.context.sum))
	}
	if scoring.Cautious && found.isThin(document, scores.Score) {
		scores.Score, scores.Doubtful = belowThreshold(scores.Score), true
	}
	return scores
}
