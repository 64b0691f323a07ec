package client

import (
	"bytes"
	"strings"
)

// Header is one header field. A folded value keeps its line feeds.
type Header struct{ Name, Value string }

// Message is a message in the form in which an MTA hands it to a milter.
type Message struct {
	Headers []Header
	Body    []byte // with CRLF line ends
}

// Parse splits a message file as an MTA would: a leading mbox From line is
// dropped, and the body starts at the first line that is no header.
func Parse(raw []byte) Message {
	rest := bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
	if bytes.HasPrefix(rest, []byte("From ")) {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	var message Message
	for len(rest) > 0 {
		field := rest[:fieldLength(rest)]
		name, value, found := strings.Cut(string(field), ":")
		name = strings.TrimRight(name, " \t")
		if !found || name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
			break
		}
		value = strings.TrimPrefix(strings.TrimSuffix(value, "\n"), " ")
		message.Headers = append(message.Headers, Header{name, strings.ReplaceAll(value, "\x00", "")})
		rest = rest[len(field):]
	}
	message.Body = bytes.ReplaceAll(bytes.TrimPrefix(rest, []byte("\n")), []byte("\n"), []byte("\r\n"))
	return message
}

// fieldLength is the length of the first line of text with its continuation lines.
func fieldLength(text []byte) int {
	length := 0
	for line := range bytes.Lines(text) {
		if length > 0 && line[0] != ' ' && line[0] != '\t' {
			break
		}
		length += len(line)
	}
	return length
}
