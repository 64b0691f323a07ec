// Package words splits text into lower-case words and links, and undoes the
// spellings by which spam hides a word from a filter but not from a reader.
package words

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxLength is the longest word, in letters. Longer runs are encoded data.
const MaxLength = 30

// Sink takes what a Splitter finds. The slices are valid only during the call.
type Sink interface {
	Word(word []byte)
	Link(url []byte)
	EndLine()
}

// Disguises counts the words that were restored, by trick.
type Disguises struct {
	Invisible int // split by characters that take no space
	Lookalike int // letters from another script
	Reversed  int // runs of text that are displayed backwards
	Styled    int // mathematical, circled and similar letters
}

// Splitter splits text, reusing its buffers.
type Splitter struct {
	Disguises Disguises

	ascii       [MaxLength]byte
	runes       []rune
	word, spare []byte
	composer    norm.Iter
	classes     classCache
}

// wordByte maps the ASCII bytes of a word to what stands for them, and others to 0.
// Digits all become 0: a number's shape carries over to later mail, its value does not.
var wordByte = func() (table [256]byte) {
	for c := byte('a'); c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = c, c
	}
	for c := '0'; c <= '9'; c++ {
		table[c] = '0'
	}
	table['$'] = '$'
	return table
}()

// Split passes the words and links of text to sink, line by line.
func (s *Splitter) Split(text []byte, sink Sink) {
	for line := range bytes.Lines(text) {
		if !isArmour(line) {
			s.splitLine(line, sink)
			sink.EndLine()
		}
	}
}

func (s *Splitter) splitLine(line []byte, sink Sink) {
	for at := 0; at < len(line); {
		if c := line[at]; wordByte[c] == 0 && c < utf8.RuneSelf {
			at++
			continue
		}
		start, length := at, 0
		for ; at < len(line) && wordByte[line[at]] != 0; at++ {
			if length < MaxLength {
				s.ascii[length] = wordByte[line[at]]
			}
			length++
		}
		var next byte
		if at < len(line) {
			next = line[at]
		}
		switch {
		case next >= utf8.RuneSelf:
			at = start + s.splitUnicode(line[start:], sink)
		case length > MaxLength:
		case (next == ':' || next == '.') && beginsLink(s.ascii[:length], line[at:]):
			at = start + linkLength(line[start:])
			sink.Link(line[start:at])
		default:
			sink.Word(s.ascii[:length])
		}
	}
}

func beginsLink(word, rest []byte) bool {
	switch string(word) {
	case "http", "https", "ftp":
		return bytes.HasPrefix(rest, []byte("://"))
	case "www":
		return len(rest) > 1 && rest[0] == '.' && wordByte[rest[1]] != 0
	}
	return false
}

func linkLength(text []byte) int {
	for i, c := range text {
		// 0xC2, and 0xE2 and above, begin the blanks, the punctuation and the unspaced scripts that follow a link directly.
		if c <= ' ' || c == '<' || c == '>' || c == '"' || c >= 0xE2 || c == 0xC2 {
			return i
		}
	}
	return len(text)
}

// isArmour recognises a full line of base64, as in PGP blocks and inline files.
func isArmour(line []byte) bool {
	if len(line) < 60 || len(line) > 80 {
		return false
	}
	line = bytes.TrimRight(line, "=\r\n")
	upper, joiners := 0, 0
	for _, c := range line {
		switch {
		case c == '+' || c == '/':
			joiners++
		case wordByte[c] == 0:
			return false
		case c >= 'A' && c <= 'Z':
			upper++
		}
	}
	return len(line) >= 60 && upper > 8 && joiners < 8
}
