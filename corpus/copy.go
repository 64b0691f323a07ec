package corpus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pessimilter/corpus/mailbox"
)

// Copied counts what a copy added.
type Copied struct{ Imports, Messages, Models int }

// CopyFrom adds another store's imports, messages and models to this one. Labels
// keep their place in time, so newer corrections here still win. Copying again
// adds only what is new there, and does not bring back what was forgotten here.
// Both stores may be in use meanwhile.
func (s *Store) CopyFrom(ctx context.Context, source *Store) (copied Copied, err error) {
	imports, err := source.Imports(ctx)
	if err != nil {
		return copied, err
	}
	done := map[string]int{}
	var uid string
	var labels int
	if err := s.read(ctx, func(q *session) error {
		return q.each(into(&uid, &labels), func() { done[uid] = labels }, "SELECT uid, labels FROM copies")
	}); err != nil {
		return copied, err
	}
	for _, entry := range imports {
		if entry.Total() <= done[entry.uid] {
			continue
		}
		added, err := s.copyImport(ctx, source, entry)
		if err != nil {
			return copied, err
		}
		copied.Imports++
		copied.Messages += added
	}
	copied.Models, err = s.copyModels(ctx, source)
	return copied, err
}

func (s *Store) copyImport(ctx context.Context, source *Store, entry Import) (added int, err error) {
	list, err := source.list(ctx, "WHERE id IN (SELECT message_id FROM labels WHERE import_id = $1) ORDER BY id", entry.ID)
	if err != nil {
		return 0, err
	}
	importer := Importer{store: s, label: entry.Label, uid: entry.uid, created: entry.Created, turn: entry.turn, wantedID: entry.ID}
	for m, err := range source.withBodies(ctx, list) {
		if err == nil {
			err = importer.addPacked(ctx, packedMessage{m.digest, mailbox.Arrival{Time: m.Arrived, Clue: m.clue}, m.packed})
		}
		if err != nil {
			return 0, err
		}
	}
	if err := importer.Commit(ctx); err != nil {
		return 0, err
	}
	return importer.tally.New, s.write(ctx, func(q *session) error {
		return q.exec("INSERT INTO copies (uid, labels) VALUES ($1, $2) ON CONFLICT (uid) DO UPDATE SET labels = $2", entry.uid, len(list))
	})
}

// copyModels takes over the hold and the last run only if this store has no models of its own.
func (s *Store) copyModels(ctx context.Context, source *Store) (added int, err error) {
	theirs, err := source.History(ctx)
	if err != nil {
		return 0, err
	}
	lastRun, err := source.LastTraining(ctx)
	if err != nil {
		return 0, err
	}
	files := map[string][]byte{}
	for _, m := range theirs.Models {
		if files[m.ID], err = source.ModelFile(ctx, m.ID); err != nil && !errors.Is(err, ErrNoModel) {
			return 0, err
		}
	}
	err = s.write(ctx, func(q *session) error {
		ours, err := q.history()
		if err != nil {
			return err
		}
		for _, m := range theirs.Models {
			if files[m.ID] == nil || slices.ContainsFunc(ours.Models, func(own Model) bool { return own.ID == m.ID }) {
				continue
			}
			m.Withdrawn = m.Withdrawn || ours.Held
			added++
			if err := q.putModel(m, files[m.ID]); err != nil {
				return err
			}
		}
		if len(ours.Models) > 0 {
			return nil
		}
		if lastRun != nil {
			lastRun.Revision = -1 // revisions of different stores do not compare
			if err := q.recordTraining(*lastRun); err != nil {
				return err
			}
		}
		return q.exec("UPDATE training SET held = $1", theirs.Held)
	})
	return added, err
}

// Backup writes a copy of the store to a new SQLite file that only its owner can
// read. The file appears whole or not at all.
func (s *Store) Backup(ctx context.Context, path string) (Copied, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return Copied{}, fmt.Errorf("%s is in the way; choose a new name for the backup", path)
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return Copied{}, err
	}
	defer folder.Close()
	work, err := os.MkdirTemp(folder.Name(), ".pessimilter-backup-")
	if err != nil {
		return Copied{}, err
	}
	defer os.RemoveAll(work)
	copied, err := s.copyToNewFile(ctx, FilePath(work))
	if err == nil {
		err = os.Rename(FilePath(work), path)
	}
	if err != nil {
		return Copied{}, err
	}
	return copied, folder.Sync()
}

func (s *Store) copyToNewFile(ctx context.Context, path string) (Copied, error) {
	if err := createPrivate(path); err != nil {
		return Copied{}, err
	}
	target, err := openFile(ctx, path, "")
	if err != nil {
		return Copied{}, err
	}
	defer target.Close()
	copied, err := target.CopyFrom(ctx, s)
	if err != nil {
		return Copied{}, err
	}
	// Closing would do this too, but would not tell of a full disk.
	return copied, target.read(ctx, func(q *session) error { return q.exec("PRAGMA wal_checkpoint(TRUNCATE)") })
}

// OpenBackup opens a backup, or the file of any other SQLite store, to copy from.
func OpenBackup(ctx context.Context, path string) (*Store, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	db, engine, err := connectSQLite(path)
	if err != nil {
		return nil, err
	}
	// Some other program's database must not be given our tables.
	engine.prepare = func(*session) error { return fmt.Errorf("%s is not a pessimilter store", path) }
	return start(ctx, db, engine, "")
}
