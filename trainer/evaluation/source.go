package evaluation

import (
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"

	"pessimilter/trainer"
)

// Mail is a labelled message that is not yet unpacked.
type Mail struct {
	trainer.Message
	// Raw unpacks it, in the buffer's space if that is enough. It is called from any goroutine.
	Raw func(buffer []byte) ([]byte, error)
}

// Source yields mail oldest first, with distinct IDs. It is read several times,
// so that the mail need not fit in memory.
type Source iter.Seq2[Mail, error]

// library is a Source as it stood at the first reading. Its messages have their
// place in time as ID, so that no result depends on the order of their import.
type library struct {
	source   Source
	messages []trainer.Message
	ranks    map[int64]int64 // by the source's ID
}

func newLibrary(source Source) (*library, error) {
	l := &library{source: source, ranks: map[int64]int64{}}
	for mail, err := range source {
		if err != nil {
			return nil, err
		}
		rank := int64(len(l.messages))
		l.ranks[mail.ID], mail.ID = rank, rank
		l.messages = append(l.messages, mail.Message)
	}
	return l, nil
}

// read passes the wanted messages to a visitor for each core. A visitor must not keep raw.
func (l *library) read(ctx context.Context, wanted []trainer.Message, newVisitor func() func(message trainer.Message, raw []byte)) error {
	isWanted := make([]bool, len(l.messages))
	for _, message := range wanted {
		isWanted[message.ID] = true
	}
	group, ctx := errgroup.WithContext(ctx)
	queue := make(chan Mail, 16)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() (err error) {
			visit := newVisitor()
			var raw []byte
			for mail := range queue {
				if raw, err = mail.Raw(raw); err != nil {
					return err
				}
				visit(mail.Message, raw)
			}
			return nil
		})
	}
	group.Go(func() error {
		defer close(queue)
		left := len(wanted)
		for mail, err := range l.source {
			if err != nil || left == 0 {
				return err
			}
			if rank, known := l.ranks[mail.ID]; known && isWanted[rank] {
				mail.Message, left = l.messages[rank], left-1
				select {
				case queue <- mail:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		return nil
	})
	return group.Wait()
}

// evenly returns at most limit of the messages, evenly spread among them.
func evenly(messages []trainer.Message, limit int) []trainer.Message {
	chosen := make([]trainer.Message, min(len(messages), limit))
	for i := range chosen {
		chosen[i] = messages[(2*i+1)*len(messages)/(2*len(chosen))]
	}
	return chosen
}
