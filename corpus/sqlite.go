package corpus

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Every commit is synced, and a writer waits a minute for its turn.
const sqliteSettings = "mode=rw&_pragma=busy_timeout(60000)&_pragma=synchronous(FULL)&_pragma=temp_store(MEMORY)&_pragma=journal_size_limit(16777216)"

func connectSQLite(path string) (*sql.DB, engine, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, engine{}, err
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: absolute, RawQuery: sqliteSettings}).String())
	return db, engine{
		location:    path,
		begin:       "BEGIN IMMEDIATE",
		hasSchema:   "SELECT count(*) FROM sqlite_schema WHERE name = 'schema_version'",
		columnTypes: []string{"{key}", "INTEGER PRIMARY KEY", "{bytes}", "BLOB", "{clustered}", "WITHOUT ROWID"},
		prepare:     func(q *session) error { return switchToWAL(q, filepath.Dir(path)) },
		temporary:   temporaryInSQLite,
		lockTrainer: func(context.Context, *Store) (heldLock, error) { return lockFile(path + ".trainer") },
	}, err
}

// switchToWAL locks the folder because SQLite fails at once, without waiting,
// when two connections make the switch together.
func switchToWAL(q *session, dir string) error {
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

func temporaryInSQLite(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return false
	}
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return true
	}
	return false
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
