package corpus

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"pessimilter/corpus/mailbox"
)

// The drop box lets the mail user label messages without being able to read the
// store. Anyone may create a file in it; only its owner may list it. The files
// belong to their writers, so they have to be readable by all for the owner to
// read them: their random names are what keeps them private.
const (
	dropBoxMode  = fs.ModeSticky | 0o733
	dropFileMode = 0o644

	dropVersion    = 1
	writingSuffix  = ".writing"
	readySuffix    = ".ready"
	rejectedSuffix = ".rejected"
)

// A dropped file is JSON Lines: a dropHeader, then a dropRecord for each message.
type dropHeader struct {
	Version int `json:"version"`
	Label
}

type dropRecord struct {
	Arrival mailbox.Arrival `json:"arrival"`
	Raw     []byte          `json:"raw"`
}

func dropBoxPath(stateDir string) string { return filepath.Join(stateDir, "dropbox") }

// createDropBox leaves the mode of an existing box alone: the admin may have
// narrowed it to one group.
func createDropBox(stateDir string) error {
	path := dropBoxPath(stateDir)
	err := os.Mkdir(path, 0o700)
	if err == nil {
		var box *os.File
		if box, err = os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0); err == nil {
			err = errors.Join(box.Chmod(dropBoxMode), box.Close())
		}
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return giveToFolderOwner(path)
}

// Drop is an import on its way through the drop box. The next Open by the store's
// owner, or by root, takes it in.
type Drop struct {
	file *os.File
	out  *bufio.Writer
	stem string
}

// NewDrop starts an import for a user who may not open the store.
func NewDrop(stateDir string, label Label) (*Drop, error) {
	if err := label.validate(); err != nil {
		return nil, err
	}
	stem := filepath.Join(dropBoxPath(stateDir), rand.Text())
	file, err := os.OpenFile(stem+writingSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, temporaryIfFull(fmt.Errorf("%s: %w", dropBoxPath(stateDir), errors.Unwrap(err)))
	}
	drop := &Drop{file: file, out: bufio.NewWriter(file), stem: stem}
	return drop, drop.write(dropHeader{dropVersion, label})
}

func (d *Drop) write(line any) error { return temporaryIfFull(json.NewEncoder(d.out).Encode(line)) }

// Add takes a message. It is safe only after Commit.
func (d *Drop) Add(_ context.Context, raw []byte, arrival mailbox.Arrival) error {
	return d.write(dropRecord{arrival, raw})
}

// Commit hands the import over, whole and on disk. A folder that cannot be read
// cannot be synced; syncing the file once more commits its new name with it.
func (d *Drop) Commit(context.Context) error {
	// The file's time orders the drops, and the kernel's own is too coarse for that.
	stamp := func() error { return os.Chtimes(d.file.Name(), time.Time{}, time.Now()) }
	if err := errors.Join(d.out.Flush(), stamp(), d.file.Chmod(dropFileMode), d.file.Sync()); err != nil {
		return temporaryIfFull(err)
	}
	if err := os.Rename(d.stem+writingSuffix, d.stem+readySuffix); err != nil {
		return temporaryIfFull(err)
	}
	return temporaryIfFull(d.file.Sync())
}

// Close discards the import unless it was committed.
func (d *Drop) Close() error {
	os.Remove(d.stem + writingSuffix)
	return d.file.Close()
}
