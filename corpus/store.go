// Package corpus keeps labelled mail and published models, in SQLite or PostgreSQL.
//
// A message is stored once, under a digest of what its sender wrote. Every label
// belongs to an import, and a message's class is the result of replaying its
// labels in order, so that any import can be undone.
package corpus

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// ErrUnavailable marks a failure that may pass by itself: the database is down,
// hanging or busy, or the disk is full.
var ErrUnavailable = errors.New("the store is unavailable")

// ErrNoStore is the answer of Inspect where Open would have to create or upgrade the store.
var ErrNoStore = errors.New("no store has been set up for this release")

// Options say where the store is.
type Options struct {
	StateDir string // holds the SQLite store
	URL      string // selects PostgreSQL instead
	// Timeout bounds each exchange with PostgreSQL. Zero means DefaultTimeout.
	Timeout time.Duration
	// SubjectTag is what the milter puts before the subject of spam. It is no part of a message's identity.
	SubjectTag string
}

// DefaultTimeout is how long PostgreSQL may take to answer.
const DefaultTimeout = 15 * time.Second

// Store is safe for concurrent use, and beside other processes that use the same database.
type Store struct {
	db         *sql.DB
	engine     engine
	subjectTag string
	trainer    trainerLock
}

// engine is all that differs between SQLite and PostgreSQL.
type engine struct {
	location string // for people; never holds a password
	timeout  time.Duration
	// begin starts a transaction that excludes every other writer.
	begin string
	// hasSchema counts the tables named schema_version.
	hasSchema string
	// columnTypes holds pairs of a placeholder in the migrations and its SQL.
	columnTypes []string
	// prepare readies a new database for its first migration.
	prepare     func(*session) error
	temporary   func(error) bool
	lockTrainer func(context.Context, *Store) (heldLock, error)
}

// Open opens the store, creating or upgrading it if need be, and takes in the
// labels that other users have left in the drop box. If the SQLite store belongs
// to another user, the error is an fs.ErrPermission.
func Open(ctx context.Context, options Options) (*Store, error) {
	if options.URL != "" {
		db, engine, err := connectPostgres(options.URL, options.Timeout)
		if err != nil {
			return nil, err
		}
		return start(ctx, db, engine, options.SubjectTag)
	}
	path, err := prepareStateDir(options.StateDir)
	if err != nil {
		return nil, err
	}
	store, err := openFile(ctx, path, options.SubjectTag)
	if err != nil {
		return nil, err
	}
	if err := store.drainDropBox(ctx, options.StateDir); err != nil {
		store.Close()
		return nil, err
	}
	return store, nil
}

// Inspect opens the store as it is: it creates and upgrades nothing, and leaves the drop box alone.
func Inspect(ctx context.Context, options Options) (*Store, error) {
	store := &Store{subjectTag: options.SubjectTag}
	var err error
	if path := FilePath(options.StateDir); options.URL != "" {
		store.db, store.engine, err = connectPostgres(options.URL, options.Timeout)
	} else if _, err = os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s: %w", path, ErrNoStore)
	} else if err == nil {
		store.db, store.engine, err = connectSQLite(path)
	}
	if err != nil {
		return nil, err
	}
	var version int
	err = store.read(ctx, func(q *session) (err error) {
		version, err = q.schemaVersion(len(migrations))
		return err
	})
	if err == nil && version < len(migrations) {
		err = fmt.Errorf("%s: %w", store.Location(), ErrNoStore)
	}
	if err != nil {
		store.db.Close()
		return nil, err
	}
	return store, nil
}

func openFile(ctx context.Context, path, subjectTag string) (*Store, error) {
	db, engine, err := connectSQLite(path)
	if err != nil {
		return nil, err
	}
	return start(ctx, db, engine, subjectTag)
}

func start(ctx context.Context, db *sql.DB, engine engine, subjectTag string) (*Store, error) {
	store := &Store{db: db, engine: engine, subjectTag: subjectTag}
	if err := store.migrate(ctx, migrations); err != nil {
		db.Close()
		return nil, err
	}
	return store, nil
}

// Close releases the store, and the trainer lock if it is held.
func (s *Store) Close() error {
	s.UnlockTrainer()
	return s.db.Close()
}

// Location names the database without revealing a password.
func (s *Store) Location() string { return s.engine.location }
