package htmltext

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

const (
	smallestReadable = 3.5  // font size in pixels
	offScreen        = 1000 // pixels; honest layouts shift things by less
	faintest         = 0.08 // opacity
)

// style is what an element's text inherits. Only gone cannot be undone by a child.
type style struct {
	gone         bool // not displayed, clipped away or off screen
	invisible    bool
	preformatted bool
	fontSize     float32
	opacity      float32
	ink, paper   colour
	inside       scopes
}

var rootStyle = style{fontSize: 16, opacity: 1, ink: black, paper: white}

func (s *style) tiny() bool { return s.fontSize < smallestReadable }

func (s *style) hides() bool {
	return s.gone || s.invisible || s.tiny() || s.opacity < faintest || s.ink.vanishesOn(s.paper)
}

// child returns the style of an element inside s: the tag's own, then its
// attributes, the style sheet, and last the inline style.
func (s style) child(tag atom.Atom, attributes *attributes, sheet *sheet) style {
	var own declarations
	switch tag {
	case atom.Title, atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Noembed, atom.Datalist:
		s.gone = true
	case atom.Details, atom.Dialog:
		s.invisible = s.invisible || !attributes.open
	case atom.Summary:
		s.invisible = false
	case atom.Pre, atom.Textarea, atom.Xmp, atom.Plaintext:
		s.preformatted = true
	case atom.A:
		if attributes.href != nil {
			s.ink = linkBlue
		}
	case atom.Font, atom.Body:
		if ink, ok := parseColour(attributes.colour, true); ok {
			s.ink = ink
		}
		if attributes.size != nil {
			s.fontSize = rootStyle.fontSize // no size attribute is unreadably small
		}
	}
	if paper, ok := parseColour(attributes.background, true); ok && paper != transparent {
		s.paper = paper
	}
	if attributes.picture {
		s.paper = unknown
	}
	if attributes.hidden {
		own.set(display, 0)
	}
	sheet.apply(&own, &s.inside, tag, attributes)
	own.parse(attributes.style)
	if own.given != 0 {
		s.obey(&own)
	}
	return s
}

func (s *style) obey(d *declarations) {
	below := func(p property, limit float32) bool { return d.has(p) && d.values[p] < limit }
	s.gone = s.gone || below(display, 1) || below(clip, 1) || below(indent, -offScreen/2) ||
		below(overflow, 1) && (below(height, 2) || below(maxHeight, 2) || below(width, 2) || below(maxWidth, 2)) ||
		d.has(position) && d.values[position] > 0 && d.has(offset) && !below(offset, offScreen/2)
	if d.has(visibility) {
		s.invisible = d.values[visibility] == 0
	}
	if d.has(fontSize) {
		s.fontSize = d.values[fontSize]
	} else if d.has(fontScale) {
		s.fontSize *= d.values[fontScale]
	}
	if d.has(opacity) {
		s.opacity *= d.values[opacity]
	}
	if d.has(ink) {
		s.ink = colour(d.values[ink])
	}
	if d.has(paper) && colour(d.values[paper]) != transparent {
		s.paper = colour(d.values[paper])
	}
}

func lowerInPlace(text []byte) []byte {
	for i, c := range text {
		if c >= 'A' && c <= 'Z' {
			text[i] = c | 0x20
		}
	}
	return text
}

// dropComments removes CSS comments in place.
func dropComments(css []byte) []byte {
	kept, rest, found := bytes.Cut(css, []byte("/*"))
	for found {
		var text []byte
		_, rest, _ = bytes.Cut(rest, []byte("*/"))
		text, rest, found = bytes.Cut(rest, []byte("/*"))
		kept = append(kept, text...)
	}
	return kept
}
