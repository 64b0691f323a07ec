package scan

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"pessimilter/corpus/memory"
	"pessimilter/filter"
	"pessimilter/internal/parts"
	"pessimilter/internal/users"
	"pessimilter/scan/correspondent"
	"pessimilter/scan/personal"
)

const (
	// gtube is the text by which admins test any spam filter. It is looked for in the first gtubeReach bytes of a body.
	gtube      = "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"
	gtubeReach = 64 << 10

	// These are SpamAssassin's scores for the same things, and above any reject_score that makes sense.
	gtubeScore   = 1000
	blockedScore = 100

	// noModel stands for the model's ID on mail that is called spam before the first training.
	noModel = "none"
)

// hearing gives one message its verdict for its recipients.
type hearing struct {
	policy *policy
	memory *memory.Memory
	raw    []byte
	// byModel is the outcome for someone with no rules or corrections. It is unscanned if there is no model.
	byModel Outcome
	// These two are nil if nothing is remembered.
	likeness *filter.Likeness
	noted    *personal.Case
	// incoming is nil until a verdict depends on it.
	incoming *correspondent.Incoming
}

// hear scores a text, and applies what is remembered for its recipients. Without any, what holds for everyone applies.
// cut says why the text is only the start of the message, if it is.
func (p *policy) hear(state *modelState, notes *memory.Memory, raw []byte, cut error, recipients []string) Outcome {
	h := hearing{policy: p, memory: notes, raw: raw, byModel: Outcome{Unscanned: state.missing, Cut: cut}}
	if !notes.SaysNothing() {
		h.likeness = &filter.Likeness{}
	}
	if state.model != nil {
		h.byModel = p.judge(state.model, raw, cut, h.likeness)
	} else if h.likeness != nil {
		h.likeness.Identity = filter.Identify(raw, p.options)
		h.likeness.Sketch = filter.FingerprintOf(raw, p.options).Sketch
	}
	if holdsGTUBE(raw) {
		return h.byModel.asSpam(gtubeScore, testGTUBE, "it holds GTUBE, the test for spam filters")
	}
	if h.likeness == nil {
		return h.byModel
	}
	h.noted = personal.Open(notes, raw, p.options, h.likeness)
	if len(recipients) == 0 {
		return h.forPerson(nil, "")
	}
	return h.forAll(recipients)
}

func holdsGTUBE(raw []byte) bool {
	// This piece begins with a rare byte, so it is quicker to look for than the start of the body is.
	if !bytes.Contains(raw, []byte("*C4JDBQADN1")) {
		return false
	}
	_, body := parts.SplitHeader(raw)
	return bytes.Contains(body[:min(len(body), gtubeReach)], []byte(gtube))
}

// forAll takes the mildest verdict, since the mail server delivers one message to all.
func (h *hearing) forAll(recipients []string) Outcome {
	var outcomes []Outcome
	for _, recipient := range recipients {
		for _, person := range h.policy.users().Resolve(recipient) {
			outcome := h.forPerson(person, domainOf(recipient))
			if h.policy.allowedRecipients.has(recipient) {
				// Rules and reports are not to flag more for someone who has opted out.
				outcome = slices.MinFunc([]Outcome{outcome, h.byModel}, byHarshness)
			}
			outcomes = append(outcomes, outcome)
		}
	}
	mildest := slices.MinFunc(outcomes, byHarshness)
	if harshest := slices.MaxFunc(outcomes, byHarshness); harshest.Verdict != mildest.Verdict {
		mildest.Why = append(slices.Clip(mildest.Why), "the recipients differ, and the mildest verdict counts")
	}
	return mildest
}

func byHarshness(a, b Outcome) int {
	return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), cmp.Compare(a.Score, b.Score))
}

// forPerson gives the outcome for someone who gets the message through an address in that domain.
func (h *hearing) forPerson(person users.Person, domain string) Outcome {
	finding := h.noted.For(person, domain)
	switch {
	case finding == nil:
		return h.byCorrespondence(person)
	case finding.ByRule && finding.Spam:
		return h.byModel.asSpam(blockedScore, testBlocked, finding.Why)
	case finding.ByRule:
		return h.byModel.asHam(testAllowed, finding.Why)
	case finding.Spam:
		// A report flags a message, and leaves it to the model whether it is bad enough to be rejected.
		return h.byModel.asSpam(filter.Threshold, testReportedSpam, finding.Why)
	}
	return h.byModel.asHam(testReportedHam, finding.Why)
}

// asSpam returns the outcome as spam with at least that score, whether or not there is a model.
func (o Outcome) asSpam(score float64, test, why string) Outcome {
	o.Unscanned = ""
	o.Model = cmp.Or(o.Model, noModel)
	o.Verdict = filter.Spam
	o.Score = max(o.Score, score)
	o.addTest(test)
	o.Why = []string{why}
	return o
}

// asHam returns the outcome as ham, with a score that no mail rule acts on.
func (o Outcome) asHam(test, why string) Outcome {
	o.Verdict = filter.Ham
	o.Score = min(o.Score, 0)
	o.addTest(test)
	o.Why = []string{why}
	return o
}

func domainOf(recipient string) string {
	return foldName(strings.TrimSuffix(recipient[strings.LastIndexByte(recipient, '@')+1:], ">"))
}
