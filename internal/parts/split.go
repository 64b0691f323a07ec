// Package parts finds the parts of a message and decides which of them a mail
// client shows.
//
// Broken MIME is a way round a filter, and go-message's reader stops where mail
// clients carry on. So the framing is done here, in one pass that cannot fail.
package parts

import (
	"bytes"
	"strings"
)

const (
	// MaxParts bounds the parts of a message, containers included. The rest is read as plain text.
	MaxParts = 10000
	// maxRepairs bounds how often a stretch of the message is read a second time.
	maxRepairs = 8
	// maxUnwrapped bounds the encoded messages within a message, which are the only parts that are copied whole.
	maxUnwrapped = 16 << 20
)

// Form says how the text of a part is read.
type Form uint8

const (
	Opaque Form = iota // a container, a picture or the like, which is not read
	Plain
	HTML // or SVG
	Calendar
	PDF
)

// Part is one leaf of a message, or one container, which has no Body.
type Part struct {
	Type      string // lower case, such as "text/html"
	Form      Form
	Charset   string
	Encoding  string // the transfer encoding
	Extension string // of the file name, without the dot
	Body      []byte // still encoded
	JoinLines bool   // a blank at the end of a line joins it to the next
	Attached  bool   // offered as a file, not displayed
	Passed    bool   // the client displays another alternative instead
}

// Shown reports whether a mail client displays the part as the message's text.
func (p *Part) Shown() bool { return !p.Attached && !p.Passed && p.Form != Opaque }

// IsText reports whether the part is plain text or a page.
func (p *Part) IsText() bool { return p.Form == Plain || p.Form == HTML }

// IsHTML includes pages that are attached under a neutral type.
func (p *Part) IsHTML() bool { return p.Form == HTML }

// Bytes returns the body without its transfer encoding.
func (p *Part) Bytes() []byte { return unwrapped(p.Body, p.Encoding) }

// Message is a split message. Its slices point into the raw message. It can be reused.
type Message struct {
	Header []byte
	// LongHeader is the header as SplitHeader gives it. Header ends sooner if a boundary stands among the fields.
	LongHeader []byte
	Parts      []Part
	Broken     bool // a boundary was missing or never seen
	OverLimit  bool // some of the structure was not followed

	open    map[string]int // boundaries of the enclosing containers, and how often each is open
	repairs int
	room    int // for unwrapping encoded messages

	keepsEnclosed bool // an attached message is one leaf
}

// Split replaces m with the parts of raw.
func (m *Message) Split(raw []byte) {
	clear(m.Parts)
	*m = Message{Parts: m.Parts[:0], open: m.open, keepsEnclosed: m.keepsEnclosed}
	m.room = min(2*len(raw), maxUnwrapped)
	if m.open == nil {
		m.open = map[string]int{}
	}
	m.readEntity(raw, "")
}

// Charset returns the character set of the first part that names one.
func (m *Message) Charset() string {
	for i := range m.Parts {
		if m.Parts[i].Charset != "" {
			return m.Parts[i].Charset
		}
	}
	return ""
}

// readEntity reads a header and its body, and returns the rest from the next boundary line on.
func (m *Message) readEntity(text []byte, parent string) (rest []byte) {
	header, body := splitHeader(text, m.isBoundary)
	if len(m.Parts) >= MaxParts {
		m.OverLimit = true
		m.Parts = append(m.Parts, Part{Type: "text/plain", Form: Plain, Body: body})
		return nil
	}
	if len(m.Parts) == 0 {
		m.LongHeader = header
	}
	part, boundary := m.describe(header)
	boundary = bytes.TrimSpace(boundary)
	// Without a blank line, the first part's fields pass for more of the header. Clients begin at the boundary.
	if end := indexOfBoundary(header, boundary); end >= 0 {
		header = header[:end]
		body = text[end:]
		part, _ = m.describe(header)
	}
	if len(m.Parts) == 0 {
		m.Header = header
	}
	if parent == "multipart/digest" && (len(header) == 0 || m.keepsEnclosed && lacksType(header)) {
		part = Part{Type: "message/rfc822", Encoding: part.Encoding}
	}
	first := len(m.Parts)
	m.Parts = append(m.Parts, part)
	switch {
	case strings.HasPrefix(part.Type, "multipart/"):
		rest = m.readMultipart(part, string(boundary), body)
	case m.keepsEnclosed, part.Type != "message/rfc822" && part.Type != "message/global":
		m.Parts[first].Body, rest = m.untilBoundary(body)
	case isWrapped(part.Encoding):
		part.Body, rest = m.untilBoundary(body)
		m.readEncodedMessage(part)
	default:
		rest = m.readEntity(body, "")
	}
	if part.Attached {
		m.markAttached(first)
	}
	return rest
}

func (m *Message) readEncodedMessage(part Part) {
	if len(part.Body) > m.room || !m.mayRepair() {
		m.OverLimit = true
		m.addAsText(part, part.Body)
		return
	}
	m.room -= len(part.Body)
	m.readEntity(part.Bytes(), "")
}

// addAsText takes the body of a container whose structure cannot be followed.
func (m *Message) addAsText(container Part, body []byte) {
	text := Part{Type: "text/plain", Form: Plain, Charset: container.Charset, Encoding: container.Encoding, Body: body}
	m.Parts = append(m.Parts, text)
}

func (m *Message) readMultipart(container Part, boundary string, body []byte) (rest []byte) {
	m.open[boundary]++
	preamble, rest := m.untilBoundary(body)
	var children []int
	closed := false
	for !closed {
		line := firstLine(rest)
		name, closing := m.boundaryOf(line)
		if name == nil || string(name) != boundary {
			break // An outer boundary, or the end, closes this container too.
		}
		closed = closing
		rest = rest[len(line):]
		if !closed {
			children = append(children, len(m.Parts))
			rest = m.readEntity(rest, container.Type)
		}
	}
	m.open[boundary]--
	if m.open[boundary] == 0 {
		delete(m.open, boundary)
	}
	if closed {
		_, rest = m.untilBoundary(rest)
	}
	switch {
	case len(children) == 0:
		m.readUnframed(container, preamble)
	case container.Type == "multipart/alternative":
		m.chooseAlternative(children)
	case container.Type == "multipart/related" && len(children) > 1 && m.richness(children[0], children[1]) > 0:
		m.markAttached(children[1]) // Only the root is displayed.
	}
	return rest
}

// readUnframed reads a container whose boundary never appears.
func (m *Message) readUnframed(container Part, body []byte) {
	m.Broken = true
	boundary := guessBoundary(body)
	if boundary != "" && m.mayRepair() {
		m.readMultipart(container, boundary, body)
		return
	}
	m.addAsText(container, body)
}

func (m *Message) mayRepair() bool {
	m.repairs++
	m.OverLimit = m.OverLimit || m.repairs > maxRepairs
	return m.repairs <= maxRepairs
}

// chooseAlternative keeps the last of the richest alternatives, as mail clients do.
func (m *Message) chooseAlternative(children []int) {
	if len(children) == 1 {
		return
	}
	children = append(children, len(m.Parts))
	var chosen, best int
	for i := range len(children) - 1 {
		richness := m.richness(children[i], children[i+1])
		if richness >= best {
			chosen = i
			best = richness
		}
	}
	for i := children[0]; i < len(m.Parts); i++ {
		if i < children[chosen] || i >= children[chosen+1] {
			m.Parts[i].Passed = true
		}
	}
}

// richness is 2 if a stretch of parts displays HTML, 1 for plain text, and else 0.
func (m *Message) richness(from, to int) int {
	richness := 0
	for i := from; i < to; i++ {
		switch part := &m.Parts[i]; {
		case part.Body == nil || !part.Shown():
		case part.IsHTML():
			return 2
		case part.Type == "text/plain":
			richness = 1
		}
	}
	return richness
}

func (m *Message) markAttached(from int) {
	for i := from; i < len(m.Parts); i++ {
		m.Parts[i].Attached = true
	}
}
