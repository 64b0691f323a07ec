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
	Captions   []byte // of pictures: honest, but seen only where pictures are blocked
	Links      []Link
	Tags       []atom.Atom // the distinct elements
	Looks      []byte      // the presentational attributes, such as color=red, one a line
	SplitWords int         // words that a tag or a comment cut in two

	stack      stack
	sheet      sheet
	attributes attributes
	link       openLink
	targets    []byte // of links, waiting for the end of the word
	interrupt  bool   // markup came since the last text
	written    bool   // some text that is not blank
	lateRules  bool   // a style sheet came after text that it may govern
}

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
	p.Captions, p.Looks = p.Captions[:0], p.Looks[:0]
	p.SplitWords, p.link, p.interrupt, p.written, p.lateRules = 0, openLink{}, false, false, false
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
			case atom.Script, atom.Title:
			case atom.Style:
				if collectRules && p.sheet.add(bytes.ToLower(data)) && p.written {
					p.lateRules = true
				}
			default:
				p.writeText(unescape(data))
			}
		case startTag:
			tag := atom.Lookup(lower.of(data))
			if holdsRawText(tag) {
				input.rawName = data
			}
			p.open(tag)
		case endTag:
			p.close(atom.Lookup(lower.of(data)))
		case comment:
			p.interrupt = true
		}
	}
}

func (p *Page) open(tag atom.Atom) {
	p.interrupt = true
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
		p.Captions = append(append(p.Captions, p.attributes.alt...), '\n')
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
	p.interrupt = true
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

func (p *Page) writeText(text []byte) {
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, nil)
	}
	style, blank := &p.stack.top().style, skipSpace(text, 0) == len(text)
	p.written = p.written || !blank
	if style.hides() {
		p.Hidden = append(p.Hidden, text...)
		// Text in the background's colour still takes room, and blanks always part words.
		if !style.gone && (!style.tiny() || blank) {
			p.endWord(' ')
		}
		return
	}
	if blank {
		if style.preformatted && bytes.IndexByte(text, '\n') >= 0 {
			p.endWord('\n')
		} else if len(text) > 0 {
			p.endWord(' ')
		}
		return
	}
	if last := len(p.Shown) - 1; p.interrupt && last > 0 && isLetter(p.Shown[last]) && isLetter(p.Shown[last-1]) && isLower(text[0]) {
		p.SplitWords++
	}
	p.interrupt = false
	if len(p.targets) > 0 {
		if end := bytes.IndexAny(text, " \t\r\n"); end >= 0 {
			p.Shown = append(p.Shown, text[:end]...)
			p.endWord(' ')
			text = text[end:]
		}
	}
	start := len(p.Shown)
	p.Shown = append(p.Shown, text...)
	p.link.visible = true
	for added := p.Shown[start:]; !style.preformatted; {
		at := bytes.IndexByte(added, '\n')
		if at < 0 {
			break
		}
		added[at], added = ' ', added[at+1:]
	}
}

// endWord writes the waiting link targets, now that they cannot split a word.
func (p *Page) endWord(separator byte) {
	p.Shown = append(p.Shown, p.targets...)
	p.targets = p.targets[:0]
	if len(p.Shown) > 0 && p.Shown[len(p.Shown)-1] != '\n' {
		p.Shown = append(p.Shown, separator)
	}
}

func (p *Page) closeLink() {
	link := p.link
	p.link = openLink{}
	if !link.visible || len(link.target) < 4 || !bytes.EqualFold(link.target[:4], []byte("http")) {
		return
	}
	// Whatever follows a blank would be taken for words that the reader sees.
	for i, c := range link.target {
		if c <= ' ' || c == '"' || c == '<' || c == '>' || c >= 0x80 {
			link.target = link.target[:i]
			break
		}
	}
	if !bytes.Contains(link.target[:min(len(link.target), 8)], []byte("://")) {
		return
	}
	p.targets = append(append(p.targets, ' '), link.target...)
	if len(p.Links) < maxLinks {
		p.Links = append(p.Links, Link{Target: link.target, Text: p.Shown[link.start:]})
	}
}

func isLower(c byte) bool  { return c >= 'a' && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
