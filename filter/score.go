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
	// MinEvidence is the least Scores.Evidence on which mail is called spam or ham.
	MinEvidence float64 `json:"min_evidence"`
}

// Scores are the figures of one message.
type Scores struct {
	Score, Whole, Passage float64
	Evidence              float64 // the weight of all shown tokens, whichever way they point
	Known                 int     // tokens behind Whole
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
	passages       passageSearch
}

// Score judges a document by weights that are indexed by vocabulary ID. A token
// of weight 0 is as good as unknown.
func (s *Scorer) Score(document *Document, weights []float32, scoring *Scoring) Scores {
	s.document, s.weights, s.context, s.whole = document, s.weights[:0], tally{}, tally{}
	var evidence float64
	for i, id := range document.Tokens {
		weight, place := weights[id], document.Places[i]
		s.weights = append(s.weights, weight)
		switch {
		case weight == 0:
		case place&AsTrick != 0:
			s.context.sum += float64(max(weight, 0))
		case place&InContext != 0:
			s.context.sum += float64(weight)
			s.context.count++
		case place&InText != 0:
			s.whole.sum += float64(weight)
			s.whole.count++
			evidence += math.Abs(float64(weight))
		}
	}
	s.whole = tally{s.whole.sum + s.context.sum, s.whole.count + s.context.count}
	scores := Scores{Whole: scoring.Bias + s.whole.margin(), Evidence: evidence, Known: s.whole.count}
	passage, allowance := s.worstPassage(scoring)
	scores.Passage = scoring.Bias + passage
	scores.Score = max(scores.Whole, scores.Passage-allowance)
	return scores
}
