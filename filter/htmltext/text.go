package htmltext

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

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
	if last := len(p.Shown) - 1; p.interrupt != unbroken && last > 0 && isLetter(p.Shown[last]) && isLetter(p.Shown[last-1]) && isLower(text[0]) {
		if p.SplitWords++; p.interrupt == pointless {
			p.CutWords++
		}
	}
	p.interrupt = unbroken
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

func (p *Page) writeAside(text []byte) {
	p.Asides = append(append(p.Asides, unescape(text)...), '\n')
}

// readComment keeps the text of what Outlook alone displays, and of CDATA in pictures.
func (p *Page) readComment(content []byte) {
	if text, found := bytes.CutPrefix(content, []byte("[CDATA[")); found {
		p.writeAside(text)
	}
	if !bytes.HasPrefix(content, []byte("[if")) {
		return
	}
	_, content, _ = bytes.Cut(content, []byte{'>'})
	var lower shortName
	for input := (lexer{rest: content}); len(input.rest) > 0; {
		wasRaw := input.rawName != nil
		switch kind, data := input.next(&p.attributes); {
		case kind == textToken && !wasRaw:
			p.writeAside(data)
		case kind == startTag && holdsRawText(atom.Lookup(lower.of(data))):
			input.rawName = data
		}
	}
}
