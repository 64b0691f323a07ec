// Package mailbox reads mail from files, folders of files, mbox, Maildir and pipes.
package mailbox

import (
	"bufio"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// StdinPath is the path that stands for standard input.
const StdinPath = "-"

// Walker finds messages. Its zero value takes all mail and reports nothing.
type Walker struct {
	Stdin io.Reader
	// Leave lists the kinds of mail to pass over inside folders. A path that is
	// given by name is always read.
	Leave []Kind
	// Left, if set, hears of everything that is passed over.
	Left func(path string, kind Kind)
	// Progress, if set, gets a copy of the bytes read, which add up to Size.
	Progress io.Writer
}

// Messages yields the messages under paths, in the order given and then by name.
// No paths means standard input. An error names its file, and the walk goes on
// after it. Only one message is held in memory at a time.
func (w Walker) Messages(paths ...string) iter.Seq2[Message, error] {
	if len(paths) == 0 {
		paths = []string{StdinPath}
	}
	return func(yield func(Message, error) bool) {
		buffer := bufio.NewReaderSize(nil, bufferSize)
		w.files(paths, func(path string, err error) bool {
			if err != nil {
				return yield(Message{Path: path}, failure(path, err))
			}
			return w.readFile(path, buffer, yield)
		})
	}
}

// Size adds up the sizes of the files that Messages would read.
func (w Walker) Size(paths ...string) (size int64) {
	w.Left = nil
	w.files(paths, func(path string, _ error) bool {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return true
	})
	return size
}

func (w Walker) readFile(path string, buffer *bufio.Reader, yield func(Message, error) bool) bool {
	message, source, size := Message{Path: path}, w.Stdin, int64(0)
	if path != StdinPath {
		file, err := os.Open(path)
		if err != nil {
			return yield(message, failure(path, err))
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return yield(message, failure(path, err))
		}
		message.modified, source, size = info.ModTime(), file, info.Size()
	}
	if w.Progress != nil {
		source = io.TeeReader(source, w.Progress)
	}
	buffer.Reset(source)
	return read(buffer, message, size, yield)
}

// files calls visit for each file to read and each folder that cannot be listed,
// until it returns false.
func (w Walker) files(paths []string, visit func(path string, err error) bool) {
	for _, path := range paths {
		if info, err := os.Stat(path); path != StdinPath && err == nil && info.IsDir() {
			if !w.folder(path, nil, visit) {
				return
			}
		} else if !visit(path, nil) {
			return
		}
	}
}

func (w Walker) folder(path string, ancestors []fs.FileInfo, visit func(string, error) bool) bool {
	info, err := os.Stat(path)
	if err != nil {
		return visit(path, err)
	}
	if slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
		return true // a symbolic link to a folder that is being read
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return visit(path, err)
	}
	isMaildir := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() && holdsMaildirMessages(e.Name()) })
	for _, entry := range entries {
		// Not filepath.Join, which would rewrite the path that the user typed.
		child := strings.TrimSuffix(path, "/") + "/" + entry.Name()
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 {
			mode = 0 // opening a broken link reports it
			if target, err := os.Stat(child); err == nil {
				mode = target.Mode().Type()
			}
		}
		more := true
		switch kind := kindOf(entry.Name(), mode, isMaildir); {
		case kind == Bookkeeping || slices.Contains(w.Leave, kind):
			if w.Left != nil {
				w.Left(child, kind)
			}
		case mode.IsDir():
			more = w.folder(child, append(ancestors, info), visit)
		default:
			more = visit(child, nil)
		}
		if !more {
			return false
		}
	}
	return true
}

// Printable quotes text, such as a file name, if it could steer a terminal or break a line.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return text
	}
	return strconv.Quote(text)
}
