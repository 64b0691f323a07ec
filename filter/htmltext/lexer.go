package htmltext

import (
	"bytes"
	"html"

	"golang.org/x/net/html/atom"
)

// The lexer cuts HTML as the standard's tokenizer does. x/net/html's would serve,
// but it allocates for every attribute, and one tag with a million attributes
// makes each later tag cost as much. A fuzz test holds the two together.

type tokenKind uint8

const (
	endOfPage tokenKind = iota
	textToken
	startTag
	endTag
	comment
)

type lexer struct {
	rest    []byte
	rawName []byte // of the element whose content comes next and holds no markup
}

// next returns a token and its text, comment or tag name. It passes a start tag's attributes to a.
func (l *lexer) next(a *attributes) (kind tokenKind, data []byte) {
	end := 0
	if l.rawName != nil {
		end, l.rawName = rawTextLength(l.rest, l.rawName), nil
	} else {
		end = textLength(l.rest)
	}
	if end > 0 {
		data, l.rest = l.rest[:end], l.rest[end:]
		return textToken, data
	}
	switch {
	case len(l.rest) == 0:
		return endOfPage, nil
	case isLetter(l.rest[1]):
		*a = attributes{scratch: a.scratch[:0]}
		return l.readTag(startTag, l.rest[1:], a)
	case l.rest[1] == '/' && isLetter(l.rest[2]):
		return l.readTag(endTag, l.rest[2:], nil)
	case bytes.HasPrefix(l.rest, []byte("<!--")):
		after := afterComment(l.rest)
		data, l.rest = l.rest[len("<!--"):len(l.rest)-len(after)], after
	default:
		data, l.rest, _ = bytes.Cut(l.rest[2:], []byte{'>'})
	}
	return comment, data
}

func textLength(text []byte) int {
	for at := 0; ; at++ {
		found := bytes.IndexByte(text[at:], '<')
		if at += found; found < 0 || at+1 == len(text) {
			return len(text)
		}
		if c := text[at+1]; isLetter(c) || c == '!' || c == '?' || c == '/' && at+2 < len(text) {
			return at
		}
	}
}

func rawTextLength(text, name []byte) int {
	for at := 0; ; at++ {
		found := bytes.Index(text[at:], []byte("</"))
		at += found
		end := at + 2 + len(name)
		if found < 0 || end >= len(text) {
			return len(text)
		}
		if bytes.EqualFold(text[at+2:end], name) && endsName[text[end]] {
			return at
		}
	}
}

func afterComment(text []byte) []byte {
	for at := len("<!--"); ; at++ {
		found := bytes.IndexByte(text[at:], '>')
		if at += found; found < 0 {
			return nil
		}
		if bytes.HasSuffix(text[:at], []byte("--")) || bytes.HasSuffix(text[len("<!--"):at], []byte("--!")) {
			return text[at+1:]
		}
	}
}

var (
	isSpace  = [256]bool{' ': true, '\t': true, '\n': true, '\r': true, '\f': true}
	endsName = [256]bool{' ': true, '\t': true, '\n': true, '\r': true, '\f': true, '/': true, '>': true}
)

func skipSpace(text []byte, at int) int {
	for at < len(text) && isSpace[text[at]] {
		at++
	}
	return at
}

// readTag reads from the tag's name on. A tag that the page cuts off is dropped.
func (l *lexer) readTag(kind tokenKind, text []byte, a *attributes) (tokenKind, []byte) {
	at := 0
	for at < len(text) && !endsName[text[at]] {
		at++
	}
	name := text[:at]
	for at < len(text) {
		switch c := text[at]; {
		case c == '>':
			l.rest = text[at+1:]
			return kind, name
		case endsName[c]:
			at++
			continue
		}
		start := at
		for at++; at < len(text) && !endsName[text[at]] && text[at] != '='; {
			at++
		}
		key, value := text[start:at], text[at:at]
		if at = skipSpace(text, at); at < len(text) && text[at] == '=' {
			value, at = readValue(text, skipSpace(text, at+1))
		}
		if a != nil {
			a.set(key, value)
		}
	}
	l.rest = nil
	return endOfPage, nil
}

func readValue(text []byte, at int) (value []byte, next int) {
	if at < len(text) && (text[at] == '"' || text[at] == '\'') {
		value, _, _ = bytes.Cut(text[at+1:], text[at:at+1])
		return value, min(len(text), at+len(value)+2)
	}
	next = at
	for next < len(text) && !isSpace[text[next]] && text[next] != '>' {
		next++
	}
	return text[at:next], next
}

// holdsRawText leaves out noscript and noframes: mail clients show what is in them.
func holdsRawText(tag atom.Atom) bool {
	switch tag {
	case atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Xmp, atom.Iframe, atom.Noembed, atom.Plaintext:
		return true
	}
	return false
}

// shortName holds the lower-case form of any name that means something to us.
type shortName [16]byte

func (s *shortName) of(name []byte) []byte {
	if len(name) > len(s) {
		return nil
	}
	return lowerInPlace(s[:copy(s[:], name)])
}

func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}
