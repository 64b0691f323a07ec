package main

import (
	"context"
	"runtime"
	"sync"

	"pessimilter/corpus"
	"pessimilter/trainer"
)

// storedMail is the corpus as the trainer sees it.
type storedMail struct {
	*trainer.Dataset
	// labels says where each sample's label came from. A sample's ID is its index here: its
	// place in the store's order, which does not depend on the order of the imports.
	labels []storedLabel
}

type storedLabel struct {
	importID int64
	replaced bool // the message was in the other class before
}

// loadMail decompresses and tokenises the whole corpus on every core. It calls
// read, from one goroutine, for each message that it takes from the store.
func (s *site) loadMail(ctx context.Context, store *corpus.Store, read func()) (*storedMail, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	collector := trainer.NewCollector(s.filterOptions())
	type numbered struct {
		corpus.Message
		place int64
	}
	queue := make(chan numbered, 64)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			var raw []byte
			for message := range queue {
				var err error
				if raw, err = message.Raw(raw); err != nil {
					fail(err)
					continue
				}
				collector.Add(trainer.Message{ID: message.place, Spam: message.Class == corpus.Spam, Arrived: message.Arrived}, raw)
			}
		})
	}
	mail := &storedMail{}
	for message, err := range store.Messages(ctx) {
		if err != nil {
			fail(err)
			break
		}
		queue <- numbered{message, int64(len(mail.labels))}
		mail.labels = append(mail.labels, storedLabel{message.ImportID, message.Replaced})
		read()
	}
	close(queue)
	workers.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	mail.Dataset = collector.Dataset()
	return mail, nil
}
