package filter

// A linear model has no notion of the unknown: where nothing speaks for a
// message, its score is whatever the site's mix of mail makes it. So mail unlike
// any in training is spam only on evidence from its own text. The bars are in points.
const (
	// A text with this many unknown words, and three for every two known, is in an unknown language.
	foreignWords = 8

	foreignBar        = 20 // for such a text with nothing to click or open
	foreignPayloadBar = 3
	bounceBar         = 80

	// A text of fewer words is judged by its header, which must then clear the threshold by terseMargin.
	terseWords  = 3
	terseMargin = 1
)

// evidence is what a message's own text gives the model to go on.
type evidence struct {
	known, unknown int
	againstIt      float32 // the sum of the positive weights
	knownBounce    bool    // training saw bounces, and this is one
}

func (e *evidence) add(weight float32, place Place) {
	switch {
	case place&AsBounce != 0:
		e.knownBounce = weight != 0
	case place&AsTrick != 0:
		e.againstIt += max(weight, 0)
	case place&(InText|AsWord) == 0:
	case weight == 0:
		e.unknown++
	default:
		e.known++
		e.againstIt += max(weight, 0)
	}
}

func (e *evidence) isThin(document *Document, score float64) bool {
	switch {
	case document.Signs&Bounce != 0 && !e.knownBounce:
		return e.againstIt < bounceBar
	case e.unknown < foreignWords || 2*e.unknown < 3*e.known:
		return e.known < terseWords && score < Threshold+terseMargin
	case document.Payload:
		return e.againstIt < foreignPayloadBar
	}
	return e.againstIt < foreignBar
}

// belowThreshold presses the scores from half a point below the threshold on
// into the gap beneath it, in their order. Sieve rules on the score then agree with the verdict.
func belowThreshold(score float64) float64 {
	const start, room = Threshold - 0.5, 0.4
	if excess := score - start; excess > 0 {
		return start + room*excess/(room+excess)
	}
	return score
}
