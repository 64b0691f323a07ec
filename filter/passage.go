package filter

import "math"

var PassageWords = 40

// passageSearch holds the buffers and the outcome of the search for the worst passage.
type passageSearch struct {
	uses  []int32
	text  []int32
	worst []int32
}

func (s *Scorer) worstPassage(scoring *Scoring) (margin, allowance float64) {
	p := &s.passages
	p.uses = append(p.uses[:0], make([]int32, len(s.weights))...)
	p.text = p.text[:0]
	for _, index := range s.document.Text {
		if index != LineEnd && s.weights[index] != 0 {
			p.text = append(p.text, index)
		}
	}
	window, best, end := s.context, math.Inf(-1), 0
	for i, index := range p.text {
		if p.uses[index]++; p.uses[index] == 1 {
			window = tally{window.sum + float64(s.weights[index]), window.count + 1}
		}
		if i >= PassageWords {
			old := p.text[i-PassageWords]
			if p.uses[old]--; p.uses[old] == 0 {
				window = tally{window.sum - float64(s.weights[old]), window.count - 1}
			}
		}
		if margin := window.margin(); i >= PassageWords-1 && margin > best {
			best, end = margin, i+1
		}
	}
	if end == 0 {
		p.worst = p.text
		return s.whole.margin(), scoring.Allowance
	}
	p.worst = p.text[end-PassageWords : end]
	return best, scoring.Allowance + scoring.Growth*math.Log(float64(len(p.text))/float64(PassageWords))
}
