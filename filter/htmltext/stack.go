package htmltext

import "golang.org/x/net/html/atom"

// maxDepth bounds the open elements. Deeper ones take the style of the deepest.
const maxDepth = 4096

type element struct {
	tag   atom.Atom
	style style
}

// stack holds the open elements, and closes them where a browser would.
type stack struct {
	elements []element
	// depth counts the open elements of each tag seen, so that a stray end tag costs no search.
	depth   map[atom.Atom]int
	foreign int // how many of them are svg or math
}

func (s *stack) reset() {
	s.elements = append(s.elements[:0], element{tag: atom.Html, style: rootStyle})
	if s.depth == nil {
		s.depth = map[atom.Atom]int{}
	}
	clear(s.depth)
	s.foreign = 0
}

func (s *stack) top() *element { return &s.elements[len(s.elements)-1] }

// markSeen reports whether this is the first element with that tag.
func (s *stack) markSeen(tag atom.Atom) bool {
	_, seen := s.depth[tag]
	if !seen {
		s.depth[tag] = 0
	}
	return !seen
}

func (s *stack) push(tag atom.Atom, style style) {
	if len(s.elements) == maxDepth {
		s.pop()
	}
	s.elements = append(s.elements, element{tag, style})
	s.count(tag, 1)
}

func (s *stack) pop() atom.Atom {
	tag := s.top().tag
	s.elements = s.elements[:len(s.elements)-1]
	s.count(tag, -1)
	return tag
}

func (s *stack) count(tag atom.Atom, change int) {
	if s.depth[tag] += change; tag == atom.Svg || tag == atom.Math {
		s.foreign += change
	}
}

func (s *stack) popTo(tag atom.Atom) {
	if s.top().tag == tag && len(s.elements) > 1 || s.depth[tag] > 0 {
		for s.pop() != tag {
		}
	}
}

// inForeignContent holds inside SVG and MathML, where no element holds raw text.
func (s *stack) inForeignContent() bool { return s.foreign > 0 }

// closeImplied ends the paragraph, item or cell that the start of tag ends without an end tag.
func (s *stack) closeImplied(tag atom.Atom) {
	if !isBlock(tag) || tag == atom.Br || tag == atom.Title {
		return
	}
	for s.inForeignContent() {
		s.pop()
	}
	const maxSearch = 16
	for i := len(s.elements) - 1; i > 0 && i > len(s.elements)-maxSearch; i-- {
		switch open := s.elements[i].tag; {
		case open == atom.P,
			open == tag && (tag == atom.Li || tag == atom.Tr || tag == atom.Dd || tag == atom.Dt || tag == atom.Option),
			isCell(open) && (isCell(tag) || tag == atom.Tr):
			s.popTo(open)
		case isBlock(open):
			return
		}
	}
}

func isCell(tag atom.Atom) bool { return tag == atom.Td || tag == atom.Th }

func isBlock(tag atom.Atom) bool {
	switch tag {
	case atom.P, atom.Div, atom.Br, atom.Hr, atom.Table, atom.Tr, atom.Td, atom.Th, atom.Caption, atom.Li, atom.Ul,
		atom.Ol, atom.Dl, atom.Dd, atom.Dt, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Blockquote,
		atom.Pre, atom.Center, atom.Form, atom.Fieldset, atom.Section, atom.Article, atom.Header, atom.Footer,
		atom.Aside, atom.Nav, atom.Main, atom.Address, atom.Figure, atom.Option, atom.Title, atom.Body,
		atom.Button, atom.Textarea, atom.Details, atom.Summary:
		return true
	}
	return false
}

func isVoid(tag atom.Atom) bool {
	switch tag {
	case atom.Br, atom.Hr, atom.Img, atom.Meta, atom.Link, atom.Input, atom.Area, atom.Base, atom.Col,
		atom.Embed, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	}
	return false
}
