package corpus

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// The ways to open a file.
const (
	// Every commit is synced, and what is deleted is overwritten.
	sharedSettings = "mode=rw&_pragma=synchronous(FULL)&_pragma=temp_store(MEMORY)&" +
		"_pragma=journal_size_limit(16777216)&_pragma=secure_delete(TRUE)"
	// A backup is one file from the start, and is synced at the end.
	newBackupSettings = "mode=rw&nolock=1&_pragma=journal_mode(MEMORY)&" +
		"_pragma=synchronous(OFF)&_pragma=temp_store(MEMORY)"
	// Nothing is locked, and nothing is written beside the file.
	unchangingSettings = "mode=ro&immutable=1"
)

// defaultBusyWait is how long a writer waits for its turn.
const defaultBusyWait = time.Minute

func fileURL(path, settings string) (string, error) {
	absolute, err := filepath.Abs(path)
	return (&url.URL{Scheme: "file", Path: absolute, RawQuery: settings}).String(), err
}

func connectSQLite(path, settings string) (*Store, error) {
	address, err := fileURL(path, settings)
	if err != nil {
		return nil, err
	}
	return connectSQLiteURL(address, path)
}

func connectSQLiteURL(address, path string) (*Store, error) {
	db, err := sql.Open("sqlite", address)
	if err != nil {
		return nil, err
	}
	return newStore(db, engine{
		location:    path,
		file:        path,
		begin:       "BEGIN IMMEDIATE",
		beginBeside: "BEGIN IMMEDIATE",
		hasSchema:   "SELECT count(*) FROM sqlite_schema WHERE name = 'schema_version'",
		mayRepair:   "SELECT TRUE",
		columnTypes: []string{
			"{key}", "INTEGER PRIMARY KEY", "{bytes}", "BLOB", "{clustered}", "WITHOUT ROWID",
			"{random}", "random() / 2",
		},
		prepares:    true,
		temporary:   hasCode(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
		corrupt:     hasCode(sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB),
		lockTrainer: func(context.Context, *Store) (heldLock, error) { return lockFile(path + ".trainer") },
	}), nil
}

// connectShared opens the store of a state folder, which other processes use too.
func connectShared(ctx context.Context, options Options) (*Store, error) {
	path := FilePath(options.StateDir)
	wait := cmp.Or(options.Patience, defaultBusyWait)
	settings := fmt.Sprintf("%s&_pragma=busy_timeout(%d)", sharedSettings, wait.Milliseconds())
	if options.OnlyHistory {
		settings = strings.Replace(settings, "synchronous(FULL)", "synchronous(NORMAL)", 1)
		settings += "&_pragma=cache_size(100)" // pages
	}
	store, err := connectSQLite(path, settings)
	if err != nil {
		return nil, err
	}
	if !hasCode(sqlite3.SQLITE_IOERR_SHMSIZE)(store.db.PingContext(ctx)) {
		return store, nil
	}
	// A full disk has no room for the index through which processes share the file. One process at a time
	// can do without it, so that the admin can still look and back up.
	store.Close()
	store, err = connectSQLite(path, strings.Replace(settings, "&", "&_pragma=locking_mode(EXCLUSIVE)&", 1))
	if err != nil {
		return nil, err
	}
	store.db.SetMaxOpenConns(1)
	return store, nil
}

// ExcludesOthers reports whether the store was opened on a full disk, and so keeps other processes out.
func (s *Store) ExcludesOthers() bool { return s.db.Stats().MaxOpenConnections == 1 }

// switchToWAL lets readers work beside a writer. It locks the folder because SQLite fails at once,
// without waiting, when two connections make the switch together.
func switchToWAL(q *session, dir string) error {
	var mode string
	if err := q.get(into(&mode), "PRAGMA journal_mode"); err != nil || mode == "wal" {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return q.exec("PRAGMA journal_mode = WAL")
}

// hasCode returns a test for any of SQLite's result codes, plain or extended.
func hasCode(codes ...int) func(error) bool {
	return func(err error) bool {
		failure, ok := errors.AsType[*sqlite.Error](err)
		return ok && (slices.Contains(codes, failure.Code()) || slices.Contains(codes, failure.Code()&0xff))
	}
}

// lockFile takes a lock that the kernel frees when the process ends.
func lockFile(path string) (heldLock, error) {
	if err := createPrivate(path); err != nil {
		return heldLock{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return heldLock{}, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = ErrTrainerBusy
		}
		return heldLock{}, err
	}
	return heldLock{check: func() error { return nil }, release: func() { file.Close() }}, nil
}
