package corpus

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"pessimilter/corpus/mailbox"
)

// abandonedAfter is the age at which a half-written file has surely lost its writer.
const abandonedAfter = 24 * time.Hour

// errBadDrop marks a file in the drop box that learn did not write.
var errBadDrop = errors.New("not a file of labelled mail")

// drainDropBox stores the dropped imports, oldest first. Each file goes only after
// its messages are on disk, and storing one twice changes nothing, so neither a
// crash nor a second process draining at the same time can lose a label.
func (s *Store) drainDropBox(ctx context.Context, stateDir string) error {
	box := dropBoxPath(stateDir)
	entries, err := os.ReadDir(box)
	if err != nil {
		return err
	}
	var ready []fs.FileInfo
	for _, entry := range entries {
		switch info, err := entry.Info(); {
		case err != nil: // another process took it
		case strings.HasSuffix(info.Name(), readySuffix):
			ready = append(ready, info)
		case strings.HasSuffix(info.Name(), writingSuffix) && time.Since(info.ModTime()) > abandonedAfter:
			os.Remove(filepath.Join(box, info.Name()))
		}
	}
	slices.SortFunc(ready, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, info := range ready {
		path := filepath.Join(box, info.Name())
		err := s.takeDropFile(ctx, path)
		if errors.Is(err, errBadDrop) {
			slog.Warn("setting aside a file in the drop box", "file", path, "error", err)
			os.Rename(path, path+rejectedSuffix) // if this fails, the warning comes again
			continue
		}
		if err == nil {
			err = os.Remove(path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s *Store) takeDropFile(ctx context.Context, path string) error {
	// Anyone can write here, so follow no link and wait on no pipe.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %w", errBadDrop, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errBadDrop
	}
	return s.takeDrop(ctx, file, filepath.Base(path), info.Sys().(*syscall.Stat_t).Uid, info.ModTime())
}

func (s *Store) takeDrop(ctx context.Context, in io.Reader, name string, writer uint32, written time.Time) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 2*mailbox.MaxSize)
	var header dropHeader
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &header) != nil || header.Version != dropVersion {
		return errBadDrop
	}
	header.Description = fmt.Sprintf("uid %d: %.1000s", writer, header.Description)
	importer, err := s.NewImporter(header.Label)
	if err != nil {
		return fmt.Errorf("%w: %w", errBadDrop, err)
	}
	importer.uid = fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	if written.Before(importer.created) && written.Unix() > 0 {
		importer.created = written
	}
	for lines.Scan() {
		var record dropRecord
		if json.Unmarshal(lines.Bytes(), &record) != nil || checkSize(record.Raw) != nil {
			return errBadDrop
		}
		if err := importer.Add(ctx, record.Raw, record.Arrival); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%w: %w", errBadDrop, err)
	}
	return importer.Commit(ctx)
}
