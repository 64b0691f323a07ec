package filter

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// wordName spells a number in letters, since digits all read as 0.
func wordName(prefix string, n int) string { return fmt.Sprintf("%s%c%c", prefix, 'a'+n/26, 'a'+n%26) }

func mustModel(t testing.TB, spec ModelSpec) *Model {
	model, err := NewModel(spec)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func judgeText(model *Model, text ...string) Result {
	return NewScanner(Options{}).Judge(model, []byte("\n"+strings.Join(text, " ")))
}

// twoTopics has 300 mildly ham-like words, some of which lean to spam, and 40 spam words.
func twoTopics(t testing.TB) (model *Model, hamLines, spamLines func(count int) []string) {
	random := rand.New(rand.NewPCG(3, 3))
	spec := ModelSpec{Scoring: Scoring{Bias: 3, Allowance: 1, Growth: 0.6, Cautious: true}}
	for i := range 340 {
		weight := -1 + random.NormFloat64()
		if i >= 300 {
			weight = 2
		}
		spec.Tokens = append(spec.Tokens, wordName("w", i))
		spec.Weights = append(spec.Weights, float32(weight))
	}
	lines := func(words []string) func(int) []string {
		return func(count int) (lines []string) {
			for range count {
				var line []string
				for range 9 {
					line = append(line, words[random.IntN(len(words))])
				}
				lines = append(lines, strings.Join(line, " ")+"\n")
			}
			return lines
		}
	}
	return mustModel(t, spec), lines(spec.Tokens[:300]), lines(spec.Tokens[300:])
}

func TestPaddingDoesNotHideSpam(t *testing.T) {
	model, ham, spam := twoTopics(t)
	var woven []string
	for _, line := range spam(4) {
		woven = append(append(woven, line), ham(25)...)
	}
	for name, text := range map[string][]string{
		"before": append(ham(100), spam(4)...), "after": append(spam(4), ham(100)...), "between": woven,
	} {
		result := judgeText(model, text...)
		if result.Verdict != Spam || result.Whole >= Threshold || !slices.Contains(result.Tests, "PADDED") {
			t.Errorf("padding %s: %+v", name, result)
		}
	}
}

func TestLongHamIsNotCondemned(t *testing.T) {
	model, ham, _ := twoTopics(t)
	if result := judgeText(model, ham(20000)...); result.Verdict != Ham {
		t.Errorf("got %+v", result)
	}
}

func TestUnseenTextEarnsNoCreditButCanConvict(t *testing.T) {
	model, hamLines, spamLines := twoTopics(t)
	ham := strings.Join(hamLines(30), "")
	spam := strings.Join(spamLines(6), "")
	scanner := NewScanner(Options{})
	for name, layout := range map[string]string{
		"hidden": "Content-Type: text/html\n\n<p>%s</p><p style='display:none'>%s</p>",
		"decoy": "Content-Type: multipart/alternative; boundary=b\n\n" +
			"--b\n\n%[2]s\n--b\nContent-Type: text/html\n\n%[1]s",
		"attached": "Content-Type: multipart/mixed; boundary=b\n\n" +
			"--b\n\n%s\n--b\nContent-Disposition: attachment\n\n%s",
	} {
		judge := func(shown, unseen string) Result {
			return scanner.Judge(model, fmt.Appendf(nil, layout, shown, unseen))
		}
		plain := judge(spam, "")
		padded := judge(spam, ham)
		if padded.Score != plain.Score || padded.Verdict != Spam {
			t.Errorf("%s ham moves %v to %v", name, plain.Score, padded.Score)
		}
		if result := judge("", spam); result.Verdict != Spam {
			t.Errorf("%s spam gives %+v", name, result)
		}
	}
}

func TestUnsure(t *testing.T) {
	model := mustModel(t, ModelSpec{
		Tokens: []string{"mime:text/plain", "pills", "cheap", "now", "minutes", "agenda", "room",
			"delivery", "failed", "permanently"},
		Weights: []float32{6, 9, 9, 9, -12, -12, -12, 9, 9, 9},
		Scoring: Scoring{Bias: 4, Allowance: 5, Cautious: true,
			Marks: []Marks{0: NamesLayout, 7: NamesBounce, NamesBounce, NamesBounce}},
	})
	const foreign = "hyvää huomenta kaikille kokous alkaa tänään kello kymmenen pienessä huoneessa"
	for _, c := range []struct {
		raw     string
		verdict Verdict
		test    string
	}{
		{"\ncheap pills now", Spam, ""},
		{"\nok", Unsure, "LITTLE_EVIDENCE"},
		{"\n" + foreign, Unsure, "LITTLE_EVIDENCE"},
		{"\ncheap pills now " + foreign, Spam, ""},
		{"From: mailer-daemon@example.org\n\ncheap pills now", Spam, "BOUNCE"},
		{"From: mailer-daemon@example.org\n\ndelivery failed: cheap pills now", Spam, "BOUNCE"},
		{"From: mailer-daemon@example.org\n\ndelivery failed permanently", Unsure, "BOUNCE,LITTLE_EVIDENCE"},
		{"\ndelivery failed permanently", Spam, ""},
		{"\ncheap pills now minutes agenda room", Unsure, "FRAGILE"},
	} {
		result := NewScanner(Options{}).Judge(model, []byte(c.raw))
		if result.Verdict != c.verdict || strings.Join(result.Tests, ",") != c.test ||
			(result.Score >= Threshold) != (c.verdict == Spam) {
			t.Errorf("%q gives %+v", c.raw, result)
		}
	}
}

func TestExplanationHoldsUp(t *testing.T) {
	model, ham, spam := twoTopics(t)
	passage := spam(1)
	text := strings.Join(slices.Concat(ham(3), passage, ham(3)), "")
	why := NewScanner(Options{}).Explain(model, []byte("\n"+text))
	total := why.Bias
	for _, token := range why.Tokens {
		total += token.Points
	}
	if math.Abs(total-why.Whole) > 1e-9 || !slices.Contains(why.Passage, strings.TrimSpace(passage[0])) {
		t.Errorf("the tokens add up to %v, not %v, or the passage %q lacks %q", total, why.Whole, why.Passage, passage)
	}
	edited := slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return slices.Contains(why.Remove, word)
	})
	after := judgeText(model, append(edited, why.Add...)...)
	if len(why.Add)+len(why.Remove) == 0 || (after.Whole >= Threshold) == (why.Whole >= Threshold) {
		t.Errorf("adding %q and removing %q moves %v to %v", why.Add, why.Remove, why.Whole, after.Whole)
	}
}

func FuzzJudge(f *testing.F) {
	sample := readSample(f)
	f.Add([]byte(sample))
	f.Add([]byte("From: (x) <@>\nSubject: [SPAM 1] =?utf-8?b?eA==?=\nMessage-ID: <.@[>\n" +
		"Authentication-Results: mx.example.test; dkim=pass header.d=.\n\nhttp://. www.a@"))
	f.Add([]byte("\uFEFFFrom: a@example.org\nContent-Type: multipart/mixed; boundary=\"x:\"\n--x:\nFrom: b@example.org\n\n"))
	spec := ModelSpec{Tokens: tokensOf(sample), Scoring: Scoring{Bias: 4, Allowance: 1, Growth: 0.5, Cautious: true}}
	for i := range spec.Tokens {
		spec.Weights = append(spec.Weights, float32(i%7-3))
	}
	model := mustModel(f, spec)
	reused := NewScanner(siteOptions)
	f.Fuzz(func(t *testing.T, raw []byte) {
		var likeness Likeness
		first := reused.JudgeAndDescribe(model, raw, &likeness)
		alone := Likeness{Identify(raw, siteOptions), FingerprintOf(raw, siteOptions).Sketch}
		if fmt.Sprint(likeness) != fmt.Sprint(alone) {
			t.Errorf("judging finds %+v, and reading without a model %+v", likeness, alone)
		}
		second := NewScanner(siteOptions).Explain(model, raw).Result
		if fmt.Sprint(first) != fmt.Sprint(second) || math.IsNaN(first.Score+first.Known) ||
			first.Worst > first.Score+1e-9 || first.Edits < 1 ||
			(first.Verdict == Spam) != (first.Score >= Threshold) {
			t.Errorf("a used scanner gives %+v, a new one %+v", first, second)
		}
	})
}
