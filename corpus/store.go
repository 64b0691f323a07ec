// Package corpus keeps labelled mail and published models, in SQLite or PostgreSQL.
//
// A message is stored once, under a digest of what its sender wrote. Every label
// belongs to an import, and a message's class is the result of replaying its
// labels in order, so that any import can be undone.
package corpus

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"pessimilter/corpus/memory"
	"pessimilter/internal/users"
)

// ErrUnavailable marks a failure that may pass by itself: the database is down,
// hanging or busy, or the disk is full.
var ErrUnavailable = errors.New("the store is unavailable")

// TryLater is the advice that ends such an error.
const TryLater = "; try again later"

// ErrNoStore is the answer of Inspect where Open would have to create or upgrade the store.
var ErrNoStore = errors.New("no store has been set up for this release")

// Options say where the store is.
type Options struct {
	StateDir string // holds the SQLite store and the drop box
	URL      string // selects PostgreSQL instead
	// Timeout bounds each exchange with PostgreSQL. Zero means DefaultTimeout.
	Timeout time.Duration
	// Patience, if set, replaces Timeout, and also bounds the wait for SQLite's other writers.
	Patience time.Duration
	// SubjectTag is what the milter puts before the subject of spam. It is no part of a message's identity.
	SubjectTag string
	// Users says how addresses are spelled. It needs no aliases.
	Users users.Directory
	// LeavesDrops keeps Open from taking in the drop box.
	LeavesDrops bool
	// OnlyHistory suits SQLite to a process that keeps it open just to add records. It saves some megabytes, and
	// syncs less often: a power cut may take the last records with it, though nothing that others have stored.
	OnlyHistory bool
	// Correct, if set, makes the notes through which a report counts at once.
	Correct Corrector
	// Warn hears of trouble that the work goes on after, such as a damaged message. The default logs it.
	Warn func(error)
}

// Corrector turns a reported message into notes. It gets the site's secrets, which prove how the message arrived.
type Corrector func(raw []byte, label Label, given time.Time, secrets [][]byte) []memory.Note

// DefaultTimeout is how long PostgreSQL may take to answer.
const DefaultTimeout = 15 * time.Second

// Store is safe for concurrent use, and beside other processes that use the same database.
type Store struct {
	db         *sql.DB
	engine     engine
	subjectTag string
	users      users.Directory
	warn       func(error)
	correct    Corrector
	isBackup   bool
	trainer    trainerLock
	damaged    damageLog
	// These are false while a role that may not upgrade the schema waits for the owner to do so.
	knowsUsers   atomic.Bool
	knowsHistory atomic.Bool
}

// engine is all that differs between SQLite and PostgreSQL.
type engine struct {
	location string // for people; never holds a password
	file     string // SQLite's
	timeout  time.Duration
	// begin starts a transaction that excludes every other writer.
	begin string
	// beginBeside starts one that need not exclude them.
	beginBeside string
	// hasSchema counts the tables named schema_version.
	hasSchema string
	// mayRepair asks whether this role may read and replace the texts of messages.
	mayRepair string
	// columnTypes holds pairs of a placeholder in the migrations and its SQL.
	columnTypes []string
	// prepares says that a prepared statement lasts as long as its connection.
	prepares    bool
	temporary   func(error) bool
	corrupt     func(error) bool
	lockTrainer func(context.Context, *Store) (heldLock, error)
}

func newStore(db *sql.DB, engine engine) *Store {
	store := &Store{db: db, engine: engine}
	store.warn = func(err error) { slog.Warn(err.Error()) }
	store.damaged.ids = map[int64]bool{}
	return store
}

func (s *Store) configure(options Options) {
	s.subjectTag = options.SubjectTag
	s.users = options.Users
	s.correct = options.Correct
	if options.Warn != nil {
		s.warn = options.Warn
	}
}

// connectTo expects an SQLite store's file to exist.
func connectTo(ctx context.Context, options Options) (store *Store, err error) {
	if options.URL != "" {
		store, err = connectPostgres(options.URL, cmp.Or(options.Patience, options.Timeout))
	} else {
		store, err = connectShared(ctx, options)
	}
	if err != nil {
		return nil, err
	}
	store.configure(options)
	return store, nil
}

// Open opens the store, creating or upgrading it if need be, and takes in the labels that wait in the drop
// box. If the SQLite store belongs to another user, the error is an fs.ErrPermission.
func Open(ctx context.Context, options Options) (*Store, error) {
	if options.URL == "" {
		if err := prepareStateDir(options.StateDir); err != nil {
			return nil, err
		}
	}
	store, err := connectTo(ctx, options)
	if err != nil {
		return nil, err
	}
	if options.URL == "" {
		err = store.read(ctx, func(q *session) error { return switchToWAL(q, options.StateDir) })
	}
	if err == nil {
		err = store.migrate(ctx, migrations)
	}
	if err != nil {
		store.Close()
		return nil, err
	}
	store.ensureSecret(ctx)
	if options.Patience == 0 {
		// This may take long, so it is left to a caller who is in no hurry. If it fails, as
		// it does for a role with few rights, the store still works, and training reports it.
		store.mergeTwinsOfUpgrade(ctx)
	}
	if options.LeavesDrops {
		return store, nil
	}
	// Labels that cannot be stored yet must not keep the admin from looking, backing up or making room.
	if err := store.TakeDrops(ctx, options.StateDir); err != nil && ctx.Err() == nil {
		store.warn(err)
	}
	return store, nil
}

// OpenExisting is Open for work that makes no sense on a new store, so that a mistyped folder gets none.
func OpenExisting(ctx context.Context, options Options) (*Store, error) {
	_, err := os.Stat(FilePath(options.StateDir))
	if options.URL == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(`there is no store in %s; name the right folder with --state, `+
			`or start one with "pessimilter learn"`, options.StateDir)
	}
	return Open(ctx, options)
}

// Inspect opens the store as it is: it creates and upgrades nothing, and leaves the drop box alone.
func Inspect(ctx context.Context, options Options) (*Store, error) {
	if options.URL == "" {
		path := FilePath(options.StateDir)
		_, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s: %w", path, ErrNoStore)
		}
		if err != nil {
			return nil, err
		}
	}
	store, err := connectTo(ctx, options)
	if err != nil {
		return nil, err
	}
	version, err := store.version(ctx)
	if err == nil && !usable(version, migrations) {
		err = fmt.Errorf("%s: %w", store.Location(), ErrNoStore)
	}
	if err != nil {
		store.Close()
		return nil, err
	}
	return store, nil
}

// version is that of the schema, or zero if there is none.
func (s *Store) version(ctx context.Context) (version int, err error) {
	err = s.read(ctx, func(q *session) (err error) {
		version, err = q.schemaVersion(len(migrations))
		return err
	})
	return version, err
}

// Close releases the store, and the trainer lock if it is held.
func (s *Store) Close() error {
	s.UnlockTrainer()
	return s.db.Close()
}

// Location names the database without revealing a password.
func (s *Store) Location() string { return s.engine.location }
