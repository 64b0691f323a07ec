package mailbox

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most that is read of one message.
const MaxSize = 64 << 20

const bufferSize = 64 << 10

// Message is one message as found in a mailbox.
type Message struct {
	Path      string // "file", or "file:3" for the third of several in an mbox
	Raw       []byte // without any "From " line; the caller may keep it
	Truncated bool   // Raw holds only the first MaxSize bytes

	envelope string
	modified time.Time
}

func (m *Message) setRaw(raw []byte) {
	m.Truncated = len(raw) > MaxSize
	m.Raw = raw[:min(len(raw), MaxSize)]
}

// failure names the path once, whether or not err already does.
func failure(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", Printable(path), err)
}

// read yields the messages of one stream, which holds about size bytes.
func read(in *bufio.Reader, file Message, size int64, yield func(Message, error) bool) bool {
	in, err := plainText(in)
	if err != nil {
		return yield(file, failure(file.Path, err))
	}
	if head, _ := in.Peek(len("From  :")); startsEnvelope(head) {
		return (&mbox{in: in, single: inMaildir(file.Path)}).each(file, yield)
	}
	text := bytes.NewBuffer(make([]byte, 0, min(size, MaxSize)+bytes.MinRead))
	if _, err := text.ReadFrom(io.LimitReader(in, MaxSize+1)); err != nil {
		return yield(file, failure(file.Path, err))
	}
	file.setRaw(text.Bytes())
	return yield(file, nil)
}

// plainText undoes what saving a mailbox may have done to it: gzip, a byte order
// mark, bare CR line ends and blank lines at the top.
func plainText(in *bufio.Reader) (*bufio.Reader, error) {
	if head, _ := in.Peek(2); string(head) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		in = bufio.NewReaderSize(unzipped, bufferSize)
	}
	if head, _ := in.Peek(1); len(head) == 1 && head[0] >= 0xef {
		in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), bufferSize)
	}
	for {
		head, err := in.Peek(maxLine)
		if err != nil && err != io.EOF {
			return nil, err
		}
		if blank := len(head) - len(bytes.TrimLeft(head, " \t\r\n")); blank > 0 {
			in.Discard(blank)
			continue
		}
		if bytes.IndexByte(head, '\n') < 0 && bytes.Count(head, []byte("\r")) > 1 {
			in = bufio.NewReaderSize(crToLF{in}, bufferSize)
		}
		return in, nil
	}
}

type crToLF struct{ io.Reader }

func (r crToLF) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
