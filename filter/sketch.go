package filter

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"pessimilter/filter/weburl"
	"pessimilter/internal/parts"
)

const (
	// A Sketch has one slot for each range of hash values. Its slots are looked up in bands,
	// and two messages that agree in a whole band are compared in full.
	sketchSlots = 32
	bandSlots   = 4

	// copySimilarity is the share of their words that two messages must have in common to be near copies.
	// A lower value would join the replies of one thread; a higher one would miss campaigns that vary a line.
	copySimilarity = 0.75
)

// Sketch sums up the words that the recipient reads, by one-permutation MinHash: each slot
// holds the highest hash among the words that fall into it, or 0 if none does.
type Sketch [sketchSlots]uint16

// Add takes the xxhash of a token, and where the token stands.
func (s *Sketch) Add(hash uint64, place Place) {
	if place&(InText|AsWord) != 0 {
		slot := hash % sketchSlots
		s[slot] = max(s[slot], uint16(hash>>48))
	}
}

// Resembles reports whether the two messages are near copies.
func (s *Sketch) Resembles(other *Sketch) bool {
	var used, equal float64
	for slot := range s {
		if s[slot] == 0 && other[slot] == 0 {
			continue
		}
		used++
		if s[slot] == other[slot] {
			equal++
		}
	}
	return equal >= copySimilarity*used
}

// Band is a run of a sketch's slots, with its place.
type Band struct {
	Slots [bandSlots]uint16
	Start uint8
}

// Bands leaves out the bands that no word falls into, which all short messages have.
func (s *Sketch) Bands() []Band {
	bands := make([]Band, 0, sketchSlots/bandSlots)
	for start := 0; start < sketchSlots; start += bandSlots {
		slots := [bandSlots]uint16(s[start:])
		if slots != [bandSlots]uint16{} {
			bands = append(bands, Band{slots, uint8(start)})
		}
	}
	return bands
}

// Likeness is what rules and corrections recognise a message by.
type Likeness struct {
	Identity Identity
	Sketch   Sketch
}

// JudgeAndDescribe is Judge, and in the same pass fills an empty likeness, unless that is nil.
func (s *Scanner) JudgeAndDescribe(model *Model, raw []byte, likeness *Likeness) Result {
	if likeness != nil {
		s.tokenizer.identity = &likeness.Identity
		s.tokenizer.sketch = &likeness.Sketch
	}
	result := s.Judge(model, raw)
	s.tokenizer.identity = nil
	s.tokenizer.sketch = nil
	return result
}

// Fingerprint tells a harmless copy of a message from one that only borrows its text.
type Fingerprint struct {
	Sketch Sketch
	Words  uint32 // distinct ones
	// Payload is a hash of all that the reader can act on: links, attachments and the address to reply to.
	// It is 0 if there is nothing.
	Payload uint64
}

// noVocabulary knows no token.
type noVocabulary struct{}

func (noVocabulary) ID([]byte) int32 { return -1 }

// FingerprintOf reads a message without a model.
func FingerprintOf(raw []byte, options Options) (found Fingerprint) {
	payload := sha256.New()
	nothing := payload.Sum(nil)
	t := NewTokenizer(options)
	t.sketch = &found.Sketch
	t.trace = func(token []byte, _ Place) {
		if bytes.HasPrefix(token, []byte("link:")) {
			fmt.Fprintf(payload, "%q", token)
		}
	}
	t.traceLink = func(link weburl.URL, domain weburl.Domain) {
		if domain.Name == t.author {
			link.Rest = withoutNumbers(link.Rest)
		}
		fmt.Fprintf(payload, "%q%q", domain.Host, link.Rest)
	}
	found.Words = uint32(t.Tokenize(raw, noVocabulary{}).UnknownText)
	writeEnclosures(payload, raw)
	sum := payload.Sum(nil)
	if !bytes.Equal(sum, nothing) {
		found.Payload = binary.BigEndian.Uint64(sum)
	}
	return found
}

// withoutNumbers drops the parts of a path that number an order or a recipient, as a sender's own links do.
func withoutNumbers(path string) string {
	var kept []string
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return strings.ContainsRune("/?&=.#", r) }) {
		if !strings.ContainsAny(part, "0123456789") {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "/")
}

// writeEnclosures writes the address to reply to, and all parts but the text.
func writeEnclosures(out io.Writer, raw []byte) {
	var message parts.Message
	message.Split(raw)
	if replyTo := parseHeader(message.Header).values[fieldReplyTo]; replyTo != nil {
		fmt.Fprintf(out, "%q", firstMailbox(replyTo).address)
	}
	for i := range message.Parts {
		part := &message.Parts[i]
		if !part.Attached && part.IsText() {
			continue
		}
		// Delivery changes the line ends.
		for line := range bytes.Lines(part.Bytes()) {
			out.Write(bytes.TrimRight(line, "\r\n"))
		}
	}
}
