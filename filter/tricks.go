package filter

// trickCounts is what the tokeniser saw of attempts to show a filter other text than the reader.
type trickCounts struct {
	splitWords, cutWords int
	hidden, passed       unseenWords
}

// unseenWords counts the words of an unseen text, and those among them that are shown nowhere.
type unseenWords struct{ all, alone int }

func (u *unseenWords) count(d *Document, from int) {
	for _, index := range d.Hidden[from:] {
		if index == LineEnd {
			continue
		}
		u.all++
		if d.Places[index]&InText == 0 {
			u.alone++
		}
	}
}

const (
	// Honest mail has a stray disguised word now and then, and a preheader of a sentence or two.
	manyDisguises    = 4
	longestPreheader = 50
)

// Tricks lists the trick tokens that honest mail hardly ever has. Training starts
// from a weight for them, since a site's own spam may not show them yet.
var Tricks = []string{"trick:invisible-many", "trick:lookalike-many", "trick:styled-many", "trick:split-many",
	"trick:hidden-many", "trick:reversed", "trick:decoy", "trick:over-limit"}

func (t *Tokenizer) noteTricks() {
	trick := func(name, degree string, sign Signs) {
		addNamed(&t.builder, name, degree, AsTrick)
		t.document.Signs |= sign
	}
	found := t.splitter.Disguises
	for _, disguise := range [...]struct {
		name              string
		count, deliberate int
	}{
		{"trick:invisible", found.Invisible, found.Invisible}, {"trick:lookalike", found.Lookalike, found.Lookalike},
		{"trick:styled", found.Styled, found.Styled}, {"trick:split", t.tricks.splitWords, t.tricks.cutWords},
	} {
		if disguise.count > 0 {
			trick(disguise.name, "", 0)
		}
		if disguise.deliberate >= manyDisguises {
			trick(disguise.name, "-many", Disguised)
		}
	}
	if found.Reversed > 0 {
		trick("trick:reversed", "", Disguised)
	}
	if t.tricks.hidden.all > 0 {
		trick("trick:hidden", "", 0)
	}
	if t.tricks.hidden.alone > longestPreheader {
		trick("trick:hidden", "-many", HiddenText)
	}
	if passed := t.tricks.passed; passed.alone > longestPreheader && 2*passed.alone > passed.all {
		trick("trick:decoy", "", DecoyPart)
	}
	if t.message.Broken {
		trick("trick:broken-mime", "", BrokenMIME)
	}
	if t.message.OverLimit {
		trick("trick:over-limit", "", OverLimit)
	}
}
