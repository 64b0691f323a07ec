package site

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"pessimilter/corpus"
	"pessimilter/filter"
	"pessimilter/trainer"
	"pessimilter/trainer/dataset"
)

const (
	// Under leastCached messages a full training is quick enough, and no cache is kept.
	leastCached = 5000
	// An update will do until mostChanged of a class's labels have come or gone since the full training.
	// With more, full trainings are rarer, and the threshold and the settings rest on older mail.
	mostChanged = 0.02
	// cacheFormat changes with what the cache holds.
	cacheFormat = 2
)

// cachedBase is the last full training with its mail, as the store's cache holds it.
type cachedBase struct {
	trainer.Base
	Keys []corpus.Key // of the samples

	mail *dataset.Dataset
}

// cacheStamp stands for all that the cache depends on, beside the mail: the program and the settings.
type cacheStamp [sha256.Size]byte

func (s *Site) cacheStamp(ctx context.Context, store *corpus.Store, method string) (cacheStamp, error) {
	secrets, err := store.Secrets(ctx)
	build, _ := debug.ReadBuildInfo()
	settings := s.Config
	settings.Train.Method = method
	all := fmt.Appendln(nil, cacheFormat, filter.TokenizerVersion, build, settingsDigest(settings), secrets)
	return sha256.Sum256(all), err
}

func newCachedBase(mail *storedMail, outcome *trainer.Outcome) *cachedBase {
	base := &cachedBase{Base: *outcome.Base, mail: outcome.Doubted}
	for _, sample := range base.mail.Samples {
		base.Keys = append(base.Keys, mail.stored[sample.ID].key)
	}
	return base
}

func (b *cachedBase) write(w io.Writer, stamp cacheStamp) error {
	encoder := gob.NewEncoder(w)
	return cmp.Or(encoder.Encode(stamp), encoder.Encode(b), b.mail.Encode(encoder))
}

// readBase returns nil unless the cache is whole and has that stamp.
func readBase(store *corpus.Store, stamp cacheStamp) *cachedBase {
	base := &cachedBase{}
	found := store.ReadCache(func(r io.Reader) error {
		decoder := gob.NewDecoder(r)
		var stored cacheStamp
		if err := decoder.Decode(&stored); err != nil || stored != stamp {
			return errors.New("the cache is of another program or other settings")
		}
		err := decoder.Decode(base)
		if err == nil {
			base.mail, err = dataset.Decode(decoder)
		}
		return err
	})
	if !found {
		return nil
	}
	return base
}

// take sorts the stored messages into those whose tokens the base has, and those that must be read: the new, the
// relabelled, and those that the gate has yet to judge. It uses the base's samples up. It fails with
// trainer.ErrTooDifferent if too many have come or gone.
func (b *cachedBase) take(mail []storedMessage) (known *dataset.Dataset, unread []storedMessage, err error) {
	samples := b.mail.Samples
	places := make(map[corpus.Key]int, len(b.Keys))
	var sizes, kept, changed [2]float64
	for i, key := range b.Keys {
		places[key] = i
		sizes[samples[i].Class()]++
	}
	isKept := make([]bool, len(samples))
	for _, message := range mail {
		i, found := places[message.key]
		if found && samples[i].Spam == message.Spam && message.isVetted() {
			samples[i].Message = message.Message
			isKept[i] = true
			kept[message.Class()]++
		} else {
			unread = append(unread, message)
			changed[message.Class()]++
		}
	}
	for class, size := range sizes {
		if changed[class]+size-kept[class] > mostChanged*size {
			return nil, nil, trainer.ErrTooDifferent
		}
	}
	known = &dataset.Dataset{Tokens: b.mail.Tokens, Samples: samples[:0]}
	for i, sample := range samples {
		if isKept[i] {
			known.Samples = append(known.Samples, sample)
		}
	}
	b.mail = nil
	return known, unread, nil
}
