// Package memory holds what a site remembers for its users: corrections, rules and correspondents.
//
// The store keeps these as notes. Each daemon has a Memory of all of them, so that scoring never waits on the
// database, and a copy in a file, so that it can start while the database is down.
package memory

import (
	"crypto/sha256"
	"encoding/binary"
	"time"
)

// Key is the hash by which a note is found, or by which its owner is known.
type Key int64

// Site owns the notes that belong to no user.
const Site Key = 0

// KeyOf hashes a list of texts. The hash is a strong one, so that a sender cannot make up a name with another's key.
func KeyOf(texts ...string) Key {
	joined := make([]byte, 0, 128)
	for _, text := range texts {
		joined = binary.AppendUvarint(joined, uint64(len(text)))
		joined = append(joined, text...)
	}
	sum := sha256.Sum256(joined)
	return Key(binary.BigEndian.Uint64(sum[:]))
}

// Owner returns the key of a user, or Site for the empty name.
func Owner(user string) Key {
	if user == "" {
		return Site
	}
	return KeyOf("user", user)
}

// Note is one thing that is remembered. It never changes.
type Note struct {
	Owner Key
	Keys  []Key // Find leaves these out.
	Given time.Time
	// Expires is zero for a note that stays until it is removed.
	Expires time.Time
	// Value means what the note's writer says. It has at most 65,535 bytes.
	Value []byte
}

// Mark says how far a Memory has followed its store.
type Mark struct {
	// Generation changes whenever the store removes a note. All must then be read again.
	Generation int64
	LastNote   int64
}

// Since returns at most how many notes had to be read to get here from an earlier mark.
func (m Mark) Since(earlier Mark) int64 {
	if m.Generation != earlier.Generation {
		return m.LastNote
	}
	return m.LastNote - earlier.LastNote
}
