package corpus

import (
	"bytes"
	"crypto/sha256"
	"io"
	"mime"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pessimilter/corpus/mailbox"
)

// digest identifies a message. Digests are stored, so a change to how they are
// made needs a migration that makes them again.
type digest [sha256.Size]byte

// identifyingFields are written by the sender and left alone by delivery, filters
// and mail clients. Listing those is possible; listing what gets added is not.
// The subject comes first and the addresses last.
var identifyingFields = [...]string{"Subject", "Message-ID", "Date", "In-Reply-To", "Content-Type", "From", "Reply-To", "To", "Cc"}

const firstAddressField = 5

// spamTag matches the subject tags that filters commonly add, once spaces are gone:
// [SPAM], ***SPAM***, {Spam?}, [SPAM:7.3], ***SPAM(7.3)***, SPAM: and the like.
var spamTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)([\[{(](possible|suspected)?(spam|junk)[-:=?!*.\d%/()]*[\]})]|\*+spam[:?(]?[\d.]*\)?\*+|spam:)`)
})

// identify digests the identifying fields and the body, ignoring what changes on
// the way: line ends, folding, trailing space, "From " quoting and subject tags.
func identify(raw []byte, subjectTag string) digest {
	header, body := mailbox.Split(raw)
	var values [len(identifyingFields)][]byte
	for name, value := range mailbox.Fields(header) {
		for i, want := range identifyingFields {
			if mailbox.IsNamed(name, want) {
				values[i] = append(values[i], value...)
			}
		}
	}
	values[0] = untaggedSubject(values[0], subjectTag)
	for i := firstAddressField; i < len(values); i++ {
		values[i] = slices.DeleteFunc(values[i], isPunctuation)
	}

	hash := sha256.New()
	text := make([]byte, 0, 4096)
	for _, value := range values {
		text = append(appendSqueezed(text, value), '\n')
	}
	for line := range bytes.Lines(bytes.TrimRight(body, " \t\r\n")) {
		if unquoted := bytes.TrimLeft(line, ">"); bytes.HasPrefix(unquoted, []byte("From ")) {
			line = unquoted
		}
		end := len(line)
		for end > 0 && isSpace(line[end-1]) {
			end--
		}
		if len(text)+end >= cap(text) {
			hash.Write(text)
			text = text[:0]
		}
		text = append(append(text, line[:end]...), '\n')
	}
	hash.Write(text)
	return digest(hash.Sum(nil))
}

// isPunctuation covers what Sendmail adds and drops when it tidies addresses after the milter has seen them.
func isPunctuation(c byte) bool { return strings.IndexByte("\"\\.,;<>()\x7f", c) >= 0 }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func appendSqueezed(to, text []byte) []byte {
	for _, c := range text {
		if !isSpace(c) {
			to = append(to, c)
		}
	}
	return to
}

// untaggedSubject decodes the subject first, since tagging may encode it anew.
func untaggedSubject(subject []byte, ownTag string) []byte {
	keepBytes := mime.WordDecoder{CharsetReader: func(_ string, in io.Reader) (io.Reader, error) { return in, nil }}
	if decoded, err := keepBytes.DecodeHeader(string(subject)); err == nil {
		subject = []byte(decoded)
	}
	subject = appendSqueezed(nil, subject)
	own := appendSqueezed(nil, []byte(ownTag))
	const longestTag = 40
	for {
		if len(own) > 0 && bytes.HasPrefix(subject, own) {
			subject = subject[len(own):]
		} else if tag := spamTag().Find(subject[:min(len(subject), longestTag)]); tag != nil {
			subject = subject[len(tag):]
		} else {
			return subject
		}
	}
}
