package mailbox

import (
	"bytes"
	"iter"
	"slices"
)

// Split cuts a message at its first empty line. Unlike a MIME parser it accepts
// any bytes, because broken mail must be stored too.
func Split(raw []byte) (header, body []byte) {
	end := 0
	for line := range bytes.Lines(raw) {
		if len(bytes.Trim(line, "\r\n")) == 0 {
			return raw[:end], raw[end+len(line):]
		}
		end += len(line)
	}
	return raw, nil
}

// Fields yields the name and the still folded value of each field of a header,
// passing over lines that are not fields.
func Fields(header []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for rest := header; len(rest) > 0; {
			end := 0
			for line := range bytes.Lines(rest) {
				if end > 0 && line[0] != ' ' && line[0] != '\t' {
					break
				}
				end += len(line)
			}
			if name, value, ok := cutField(rest[:end]); ok && !yield(name, value) {
				return
			}
			rest = rest[end:]
		}
	}
}

func cutField(field []byte) (name, value []byte, ok bool) {
	name, value, ok = bytes.Cut(field, []byte(":"))
	name = bytes.TrimRight(name, " \t")
	if !ok || len(name) == 0 || slices.ContainsFunc(name, func(c byte) bool { return c <= ' ' || c > '~' }) {
		return nil, nil, false
	}
	return name, bytes.TrimSpace(value), true
}

// IsNamed reports whether a field's name is want, in any letter case.
func IsNamed(name []byte, want string) bool {
	return len(name) == len(want) && bytes.EqualFold(name, []byte(want))
}

func firstField(raw []byte, names ...string) (value []byte, found bool) {
	header, _ := Split(raw)
	for name, value := range Fields(header) {
		if slices.ContainsFunc(names, func(want string) bool { return IsNamed(name, want) }) {
			return value, true
		}
	}
	return nil, false
}

// IsMail reports whether raw begins with a mail header, as an index file, an
// archive or a README does not. A tar file has zero bytes before its first field.
func IsMail(raw []byte) bool {
	firstLine, _, _ := bytes.Cut(raw, []byte("\n"))
	_, found := firstField(raw, "Return-Path", "Received", "From", "To", "Subject", "Date", "Message-ID", "Content-Type")
	return found && bytes.IndexByte(firstLine, 0) < 0
}
