package filter

import "math"

const (
	// A phrase is a line, cut after longestPhrase known words. A line of fewer
	// than shortestPhrase runs on, or one-word lines could be picked one by one.
	shortestPhrase = 6
	longestPhrase  = 12
	// PassageWords is the number of known words at which a passage takes no further phrase.
	PassageWords = 30
	// keptPhrases leaves room for phrases that repeat each other's words.
	keptPhrases = 10
	// hiddenAllowance multiplies the allowance of a passage that the reader does not see at once.
	hiddenAllowance = 2.5
)

// Phrase is a stretch of a Document's Text or Hidden.
type Phrase struct {
	From, To int
	strength float64
}

// Passage is the header together with the most spam-like phrases, wherever they
// stand, so that padding before, after or between them changes nothing.
type Passage struct {
	Hidden  bool // the phrases are of Document.Hidden
	phrases [keptPhrases]Phrase
	count   int

	tally     tally
	allowance float64
}

// Phrases returns the passage's phrases, the most spam-like first.
func (p *Passage) Phrases() []Phrase { return p.phrases[:p.count] }

func (p *Passage) net() float64 { return p.tally.margin() - p.allowance }

// worstPassage takes one pass over the text.
func (s *Scorer) worstPassage(scoring *Scoring) Passage {
	worst := s.gather(s.document.Text, scoring)
	if len(s.document.Hidden) > 0 {
		hidden := s.gather(s.document.Hidden, scoring)
		hidden.Hidden = true
		if hidden.allowance += (hiddenAllowance - 1) * scoring.Allowance; hidden.net() > worst.net() {
			return hidden
		}
	}
	return worst
}

func (s *Scorer) gather(text []int32, scoring *Scoring) Passage {
	var passage Passage
	distinct := s.rankPhrases(text, &passage)
	passage.allowance = scoring.Allowance + scoring.Growth*math.Log(max(1, float64(distinct)/PassageWords))
	passage.tally = s.context

	// Take the phrases in order, for as long as gives the highest score.
	s.stamp++
	ranked, taken := passage.Phrases(), s.context
	for i, phrase := range ranked {
		for _, index := range text[phrase.From:phrase.To] {
			if index != LineEnd && s.weights[index] != 0 && s.stamps[index] != s.stamp {
				s.stamps[index] = s.stamp
				taken = tally{taken.sum + float64(s.weights[index]), taken.count + 1}
			}
		}
		if i == 0 || taken.margin() > passage.tally.margin() {
			passage.tally, passage.count = taken, i+1
		}
		if taken.count-s.context.count >= PassageWords {
			break
		}
	}
	return passage
}

// rankPhrases leaves the strongest phrases in passage, and returns the number of distinct known words.
func (s *Scorer) rankPhrases(text []int32, passage *Passage) (distinct int) {
	s.stamp++
	first, from := s.stamp, 0
	var phrase tally
	for at, index := range text {
		if index != LineEnd {
			weight := s.weights[index]
			if weight == 0 || s.stamps[index] == s.stamp {
				continue
			}
			if s.stamps[index] < first {
				distinct++
			}
			s.stamps[index] = s.stamp
			phrase = tally{phrase.sum + float64(weight), phrase.count + 1}
		}
		if phrase.count == longestPhrase || index == LineEnd && phrase.count >= shortestPhrase {
			passage.offer(Phrase{from, at + 1, phrase.margin()})
			from, phrase = at+1, tally{}
			s.stamp++
		}
	}
	if phrase.count > 0 {
		passage.offer(Phrase{from, len(text), phrase.margin()})
	}
	return distinct
}

// offer keeps the phrase if it is among the strongest, and no copy of one of them.
func (p *Passage) offer(phrase Phrase) {
	at := p.count
	for at > 0 && p.phrases[at-1].strength < phrase.strength {
		at--
	}
	if at == keptPhrases || at > 0 && p.phrases[at-1].strength == phrase.strength {
		return
	}
	p.count = min(p.count+1, keptPhrases)
	copy(p.phrases[at+1:p.count], p.phrases[at:])
	p.phrases[at] = phrase
}
