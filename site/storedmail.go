package site

import (
	"context"
	"runtime/debug"

	"pessimilter/corpus"
	"pessimilter/filter"
	"pessimilter/trainer/dataset"
	"pessimilter/trainer/gate"
)

// The heap of a large corpus must not double between collections. It may grow by as much as these many messages
// take, or by leastGrowth percent. With less, collecting takes more time: reading makes most of the garbage,
// and fitting makes the peak.
const (
	readingRoom = 40000
	fittingRoom = 7000
	leastGrowth = 7
)

func limitHeapGrowth(messages, room int) {
	if messages > room {
		debug.SetGCPercent(max(leastGrowth, 100*room/messages))
	}
}

// storedMail is the corpus as the trainer sees it.
type storedMail struct {
	*dataset.Dataset
	// stored is indexed by the samples' IDs. Those are their places in the store's order
	// of arrival, so that a model does not depend on the order of the imports.
	stored []storedMessage
}

// storedMessage is what is known of a sample beside its tokens.
type storedMessage struct {
	dataset.Message
	gate.Origin
	id  int64 // in the store
	key corpus.Key
}

func (m *storedMessage) isVetted() bool { return m.Batch == gate.Vetted }

// loadMail returns the whole corpus as tokens. With a base it reads only the messages that the base lacks, and
// fails with trainer.ErrTooDifferent if those are many.
// If the guard has a live model, that model scores the messages whose labels it has not learned.
func (s *Site) loadMail(
	ctx context.Context, store *corpus.Store, base *cachedBase, g *guard, progress Progress,
) (*storedMail, error) {
	list, reporters, err := listMail(ctx, store)
	if err != nil {
		return nil, err
	}
	mail := &storedMail{stored: make([]storedMessage, len(list))}
	batchOf := g.batches.numbers()
	for i, message := range list {
		origin := gate.Origin{Batch: batchOf[message.ImportID], Replaced: message.Replaced}
		mail.stored[i] = storedMessage{labelOf(message, reporters), origin, message.ID, message.Key()}
		mail.stored[i].ID = int64(i)
	}
	known, unread := &dataset.Dataset{}, mail.stored
	if base != nil {
		known, unread, err = base.take(mail.stored)
		if err != nil {
			return nil, err
		}
	}
	labels := make(map[int64]dataset.Message, len(unread))
	for i, message := range unread {
		labels[message.id] = message.Message
		list[i] = list[message.ID]
	}
	progress.Begin("reading mail", len(unread))
	source := sourceOf(ctx, store, list[:len(unread)], func(message corpus.Message) dataset.Message {
		progress.Step()
		return labels[message.ID]
	})
	collector, err := s.collect(ctx, store, source, g.live, mail.stored)
	if err != nil {
		return nil, err
	}
	limitHeapGrowth(len(mail.stored), fittingRoom)
	mail.Dataset = collector.Extend(known)
	return mail, nil
}

// collect decompresses and tokenises on every core. It notes the live model's scores in stored.
func (s *Site) collect(
	ctx context.Context, store *corpus.Store, source dataset.Source, live *filter.Model, stored []storedMessage,
) (*dataset.Collector, error) {
	options, err := s.storedMailOptions(ctx, store)
	if err != nil {
		return nil, err
	}
	collector := dataset.NewCollector(options)
	return collector, source.Read(ctx, func() dataset.Visitor {
		scanner := filter.NewScanner(options)
		return func(message dataset.Message, raw []byte) {
			collector.Add(message, raw)
			if !stored[message.ID].isVetted() {
				stored[message.ID].Score = scanner.Judge(live, raw).Score
			}
		}
	})
}

// storedMailOptions takes the secrets from the store, since only a host with a daemon is sure to have a copy.
func (s *Site) storedMailOptions(ctx context.Context, store *corpus.Store) (filter.Options, error) {
	secrets, err := store.Secrets(ctx)
	return s.filterOptionsWith(secrets), err
}

// listMail lists the corpus for a job that will hold it in memory.
func listMail(ctx context.Context, store *corpus.Store) ([]corpus.Message, map[int64]string, error) {
	list, err := store.List(ctx)
	if err != nil {
		return nil, nil, err
	}
	limitHeapGrowth(len(list), readingRoom)
	reporters, err := store.LoneReporters(ctx)
	return list, reporters, err
}

func labelOf(stored corpus.Message, reporters map[int64]string) dataset.Message {
	return dataset.Message{
		ID:        stored.ID,
		Spam:      stored.Class == corpus.Spam,
		Arrived:   stored.Arrived,
		Confirmed: stored.Confirmed,
		Reporter:  reporters[stored.ID],
	}
}

// sourceOf yields the listed mail, each under the label that a function gives it.
func sourceOf(
	ctx context.Context, store *corpus.Store, list []corpus.Message, label func(corpus.Message) dataset.Message,
) dataset.Source {
	return func(yield func(dataset.Mail, error) bool) {
		for stored, err := range store.WithTexts(ctx, list) {
			if !yield(dataset.Mail{Message: label(stored), Size: stored.RawSize, Raw: stored.Raw}, err) {
				return
			}
		}
	}
}
