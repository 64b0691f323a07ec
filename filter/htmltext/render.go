// Package htmltext turns an HTML part into the text that its reader sees, and
// the text that it hides. It follows the style rules that hide text in practice;
// it does no layout.
package htmltext

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// Link is a link that the reader can see and follow.
type Link struct {
	Target, Text []byte
}

// maxLinks bounds Page.Links. Later links still reach the text.
const maxLinks = 256

// Page is a rendered part. It can be reused.
type Page struct {
	Shown      []byte // each link's target follows its text
	Hidden     []byte
	Asides     []byte // captions, the title and the like: honest, but seen only by some readers
	Links      []Link
	Tags       []atom.Atom // the distinct elements
	Looks      []byte      // the presentational attributes, such as color=red, one a line
	SplitWords int         // words that a tag or a comment cut in two
	CutWords   int         // those of them cut by markup that shows nothing, which editors do not write

	stack      stack
	sheet      sheet
	attributes attributes
	link       openLink
	targets    []byte // of links, waiting for the end of the word
	interrupt  interruption
	written    bool // some text that is not blank
	lateRules  bool // a style sheet came after text that it may govern
}

// interruption is the markup that came since the last shown text.
type interruption uint8

const (
	unbroken interruption = iota
	closed
	opened
	pointless
)

type openLink struct {
	target  []byte
	start   int // in Shown
	visible bool
}

// Render replaces p with the rendering of source, which is UTF-8.
func (p *Page) Render(source []byte) {
	p.sheet.reset()
	p.pass(source, true)
	if p.lateRules {
		p.pass(source, false)
	}
}

func (p *Page) pass(source []byte, collectRules bool) {
	p.Shown, p.Hidden, p.Links, p.Tags, p.targets = p.Shown[:0], p.Hidden[:0], p.Links[:0], p.Tags[:0], p.targets[:0]
	p.Asides, p.Looks = p.Asides[:0], p.Looks[:0]
	p.SplitWords, p.link, p.interrupt, p.written, p.lateRules = 0, openLink{}, unbroken, false, false
	p.CutWords = 0
	p.stack.reset()
	input := lexer{rest: source}
	var lower shortName
	for {
		switch kind, data := input.next(&p.attributes); kind {
		case endOfPage:
			p.closeLink()
			p.endWord('\n')
			return
		case textToken:
			switch p.stack.top().tag {
			case atom.Script:
			case atom.Title:
				p.writeAside(data)
			case atom.Style:
				if collectRules && p.sheet.add(bytes.ToLower(data)) && p.written {
					p.lateRules = true
				}
			default:
				p.writeText(unescape(data))
			}
		case startTag:
			tag := atom.Lookup(lower.of(data))
			if holdsRawText(tag) && !p.stack.inForeignContent() {
				input.rawName = data
			}
			p.open(tag)
		case endTag:
			p.close(atom.Lookup(lower.of(data)))
		case comment:
			p.interrupt = pointless
			p.readComment(data)
		}
	}
}

func (p *Page) open(tag atom.Atom) {
	p.interrupt = max(p.interrupt, opened)
	p.stack.closeImplied(tag)
	style := p.stack.top().style.child(tag, &p.attributes, &p.sheet)
	if p.stack.markSeen(tag) {
		p.Tags = append(p.Tags, tag)
	}
	if !style.gone {
		p.separate(tag)
		p.noteLook("color=", p.attributes.colour)
		p.noteLook("bgcolor=", p.attributes.background)
		p.noteLook("size=", p.attributes.size)
		p.noteLook("align=", p.attributes.align)
	}
	switch tag {
	case atom.A:
		p.closeLink()
		p.link = openLink{target: bytes.TrimSpace(p.attributes.href), start: len(p.Shown)}
	case atom.Img:
		p.link.visible = p.link.visible || !style.gone
	}
	if tag == atom.Img || tag == atom.Input {
		p.writeAside(p.attributes.alt)
	}
	if !isVoid(tag) {
		p.stack.push(tag, style)
	}
}

func (p *Page) noteLook(name string, value []byte) {
	const longestValue, room = 16, 4096
	if len(value) > 0 && len(value) <= longestValue && len(p.Looks) < room && bytes.IndexByte(value, '\n') < 0 {
		p.Looks = append(append(append(p.Looks, name...), value...), '\n')
	}
}

func (p *Page) close(tag atom.Atom) {
	if p.interrupt >= opened {
		p.interrupt = pointless // the element was empty, or held hidden text
	} else {
		p.interrupt = closed
	}
	if tag == atom.A {
		p.closeLink()
	}
	if !p.stack.top().style.gone {
		p.separate(tag)
	} else if isBlock(tag) {
		p.Hidden = append(p.Hidden, '\n')
	}
	// Browsers carry on in the same style after the end of the body.
	if tag != atom.Body && tag != atom.Html {
		p.stack.popTo(tag)
	}
}

func (p *Page) separate(tag atom.Atom) {
	if isBlock(tag) {
		p.endWord('\n')
		p.Hidden = append(p.Hidden, '\n')
	} else if tag == atom.Img {
		p.endWord(' ')
	}
}
