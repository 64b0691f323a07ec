package corpus

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"pessimilter/corpus/mailbox"
)

// Message is a stored message, still compressed.
type Message struct {
	ID       int64
	Class    Class
	Arrived  time.Time
	ImportID int64     // the import that put it in its class
	Labelled time.Time // when that import was made
	Replaced bool      // it was in the other class before

	digest digest
	clue   mailbox.Clue
	size   int
	packed []byte
}

// Raw decompresses the message into buffer's space, growing it if need be. Any
// number of goroutines may call it at once.
func (m Message) Raw(buffer []byte) ([]byte, error) {
	raw, err := decoder().DecodeAll(m.packed, buffer[:0])
	if err != nil {
		return nil, fmt.Errorf("stored message %d is damaged (%w); undo import %d or restore a backup", m.ID, err, m.ImportID)
	}
	return raw, nil
}

// Messages yields every message, oldest first, in an order that does not depend on
// how they were imported. It holds a list of them but only one batch of their
// texts, and keeps no transaction open. An error ends it.
func (s *Store) Messages(ctx context.Context) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		list, err := s.list(ctx, "")
		if err != nil {
			yield(Message{}, err)
			return
		}
		sortOldestFirst(list)
		s.withBodies(ctx, list)(yield)
	}
}

func sortOldestFirst(list []Message) {
	slices.SortFunc(list, func(a, b Message) int {
		return cmp.Or(a.Arrived.Compare(b.Arrived), bytes.Compare(a.digest[:], b.digest[:]))
	})
}

// list returns the messages that pass an SQL filter, without their texts. One
// query reads them all, so the labels are those of one moment.
func (s *Store) list(ctx context.Context, filter string, args ...any) (list []Message, err error) {
	var m Message
	var key []byte
	var arrived, labelled int64
	err = s.read(ctx, func(q *session) error {
		return q.each(into(&m.ID, &key, &arrived, &m.clue, &m.size, &m.Class, &m.ImportID, &labelled, &m.Replaced), func() {
			copy(m.digest[:], key)
			m.Arrived, m.Labelled = time.Unix(arrived, 0).UTC(), time.Unix(labelled, 0).UTC()
			list = append(list, m)
		}, "SELECT id, digest, arrived, clue, size, class, import_id, labelled, replaced FROM messages "+filter, args...)
	})
	return list, err
}

// withBodies yields the listed messages with their texts, except those removed meanwhile.
func (s *Store) withBodies(ctx context.Context, list []Message) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		for rest := list; len(rest) > 0; {
			var ids []int64
			for size := 0; len(ids) < min(len(rest), batchMessages) && size < batchBytes; {
				m := &rest[len(ids)]
				ids, size = append(ids, m.ID), size+m.size
			}
			bodies, err := s.bodies(ctx, ids)
			if err != nil {
				yield(Message{}, err)
				return
			}
			for _, m := range rest[:len(ids)] {
				if m.packed = bodies[m.ID]; m.packed != nil && !yield(m, nil) {
					return
				}
			}
			rest = rest[len(ids):]
		}
	}
}

func (s *Store) bodies(ctx context.Context, ids []int64) (map[int64][]byte, error) {
	bodies := make(map[int64][]byte, len(ids))
	var id int64
	var packed []byte
	return bodies, s.read(ctx, func(q *session) error {
		return q.each(into(&id, &packed), func() { bodies[id] = packed }, "SELECT id, packed FROM bodies WHERE id IN "+idList(ids))
	})
}
