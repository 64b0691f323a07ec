package filter

import (
	"slices"

	"github.com/cespare/xxhash/v2"
)

const (
	// maxUnknown bounds the memory for telling unknown tokens apart. Past it, each use counts.
	maxUnknown = 1 << 15
	// A text is kept whole up to maxWholeText words, which is a long novel. After that each token is
	// kept in order maxLateUses more times, so memory is bounded and late words still form passages.
	maxWholeText = 1 << 19
	maxLateUses  = 4
)

// builder collects tokens into a Document.
type builder struct {
	document   Document
	vocabulary Vocabulary
	position   []int32 // by vocabulary ID: 1 + the index in document.Tokens, or 0
	unknown    map[uint64]struct{}
	token      []byte
	lateUses   []uint8 // of each of document.Tokens

	// trace, if set, sees every token before it is added.
	trace func(token []byte, place Place)
	// sketch, if set, takes every token.
	sketch *Sketch
}

func (b *builder) reset(vocabulary Vocabulary) {
	d := &b.document
	for _, id := range d.Tokens {
		b.position[id] = 0
	}
	*d = Document{Tokens: d.Tokens[:0], Places: d.Places[:0], Text: d.Text[:0], Hidden: d.Hidden[:0]}
	b.vocabulary = vocabulary
	b.lateUses = nil
	// Clearing costs as much as the map ever held.
	if b.unknown == nil || len(b.unknown) > 1024 {
		b.unknown = map[uint64]struct{}{}
	}
	clear(b.unknown)
}

// reserve makes room for a vocabulary of that size.
func (b *builder) reserve(tokens int) {
	if tokens > len(b.position) {
		b.grow(tokens)
	}
}

// grow leaves fresh memory untouched, so that a new process pays only for the pages that it uses.
func (b *builder) grow(tokens int) {
	grown := make([]int32, max(tokens, 2*len(b.position)))
	copy(grown, b.position)
	b.position = grown
}

func (b *builder) add(token []byte, place Place) {
	d := &b.document
	if b.trace != nil {
		b.trace(token, place)
	}
	if place == InContext {
		d.Traits |= traitOf(token)
	}
	id := b.vocabulary.ID(token)
	if id < 0 {
		b.addToSketch(token, place)
		if place&Counted != 0 && b.isNew(token) {
			d.CountUnknown(place)
		}
		return
	}
	b.reserve(int(id) + 1)
	index := b.position[id] - 1
	if index < 0 {
		index = int32(len(d.Tokens))
		b.position[id] = index + 1
		d.Tokens = append(d.Tokens, id)
		d.Places = append(d.Places, 0)
	}
	if d.Places[index]&place != place {
		d.Places[index] |= place
		b.addToSketch(token, place)
	}
	if place&InText != 0 {
		d.Text = b.keepInOrder(d.Text, index)
	} else if place == InHidden {
		d.Hidden = b.keepInOrder(d.Hidden, index)
	}
}

func (b *builder) addToSketch(token []byte, place Place) {
	if b.sketch != nil {
		b.sketch.Add(xxhash.Sum64(token), place)
	}
}

func (b *builder) keepInOrder(text []int32, index int32) []int32 {
	if len(text) >= maxWholeText {
		b.lateUses = append(b.lateUses, make([]uint8, len(b.document.Tokens)-len(b.lateUses))...)
		if b.lateUses[index] == maxLateUses {
			return text
		}
		b.lateUses[index]++
	}
	return appendDoubling(text, index)
}

// appendDoubling leaves a fifth of the garbage that append does on a text of megabytes.
func appendDoubling(text []int32, index int32) []int32 {
	if len(text) == cap(text) {
		text = slices.Grow(text, len(text))
	}
	return append(text, index)
}

// isNew reports whether this is the first use of an unknown token.
func (b *builder) isNew(token []byte) bool {
	before := len(b.unknown)
	if before == maxUnknown {
		return true
	}
	b.unknown[xxhash.Sum64(token)] = struct{}{}
	return len(b.unknown) > before
}

// maxValue bounds the sender's share of a named token.
const maxValue = 64

// addNamed adds the token that is prefix followed by value in lower case.
func addNamed[Text string | []byte](b *builder, prefix string, value Text, place Place) {
	b.token = append(b.token[:0], prefix...)
	for i := range min(len(value), maxValue) {
		c := value[i]
		if c >= 'A' && c <= 'Z' {
			c |= 0x20
		} else if c < ' ' {
			c = ' ' // A token stays on one line.
		}
		b.token = append(b.token, c)
	}
	b.add(b.token, place)
}

// note adds a fixed token of header or structure.
func (b *builder) note(token string) { addNamed(b, token, "", InContext) }

func (b *builder) endLine(place Place) {
	text := &b.document.Text
	if place == InHidden {
		text = &b.document.Hidden
	}
	if len(*text) > 0 && (*text)[len(*text)-1] != LineEnd {
		*text = appendDoubling(*text, LineEnd)
	}
}

// shows reports whether the recipient sees the token with that ID.
func (b *builder) shows(id int32) bool {
	return b.position[id] > 0 && b.document.Places[b.position[id]-1]&Counted != 0
}
