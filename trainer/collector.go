package trainer

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"strings"

	"pessimilter/filter"
)

const (
	// MaxTokens bounds the vocabulary; the rarest tokens go first. Even a token
	// seen once helps a small corpus, and a large one has enough others.
	MaxTokens = 250000
	// maxMessageTokens keeps one huge message from filling the vocabulary.
	maxMessageTokens = 20000
	// maxText bounds the words of one message that are kept in order, for passages.
	maxText = 50000
)

// Collector builds a Dataset. The result does not depend on the order of the calls to Add.
type Collector struct {
	shards []*shard
	idle   chan *shard
}

// shard is one core's share of the mail, with a vocabulary of its own.
type shard struct {
	tokenizer *filter.Tokenizer
	ids       map[string]int32
	samples   []Sample
	lastUse   []int32 // by ID: 1 + the index of the last sample with that token
	room      int     // for distinct tokens in the current message
}

// NewCollector returns an empty Collector.
func NewCollector(options filter.Options) *Collector {
	c := &Collector{idle: make(chan *shard, min(runtime.GOMAXPROCS(0), 8))}
	for range cap(c.idle) {
		s := &shard{tokenizer: filter.NewTokenizer(options), ids: map[string]int32{}}
		c.shards = append(c.shards, s)
		c.idle <- s
	}
	return c
}

// Add tokenises a message and does not keep raw. Call it from several goroutines to use every core.
func (c *Collector) Add(message Message, raw []byte) {
	s := <-c.idle
	defer func() { c.idle <- s }()
	s.room = maxMessageTokens
	document := *s.tokenizer.Tokenize(raw, s)
	document.Text, document.Hidden = document.Text[:min(len(document.Text), maxText)], document.Hidden[:min(len(document.Hidden), maxText)]
	s.samples = append(s.samples, Sample{message, document.Clone()})
}

// ID implements filter.Vocabulary by learning each new token.
func (s *shard) ID(token []byte) int32 {
	id, known := s.ids[string(token)]
	current := int32(len(s.samples) + 1)
	switch {
	case known && s.lastUse[id] == current:
		return id
	case s.room == 0:
		return -1
	case !known:
		id = int32(len(s.ids))
		s.ids[string(token)] = id
		s.lastUse = append(s.lastUse, 0)
	}
	s.room--
	s.lastUse[id] = current
	return id
}

// Dataset ends the collecting.
func (c *Collector) Dataset() *Dataset {
	data := &Dataset{Tokens: c.vocabulary()}
	for _, s := range c.shards {
		newIDs := slices.Repeat([]int32{-1}, len(s.ids))
		for id, token := range data.Tokens {
			if old, ok := s.ids[token]; ok {
				newIDs[old] = int32(id)
			}
		}
		var scratch []int32
		for i := range s.samples {
			scratch = renumber(&s.samples[i].Document, newIDs, scratch)
		}
		data.Samples = append(data.Samples, s.samples...)
	}
	c.shards, c.idle = nil, nil
	slices.SortFunc(data.Samples, func(a, b Sample) int { return cmp.Or(a.Arrived.Compare(b.Arrived), cmp.Compare(a.ID, b.ID)) })
	return data
}

func (c *Collector) vocabulary() []string {
	counts := map[string]int32{}
	for _, token := range filter.Tricks {
		counts[token] = math.MaxInt32 / 2
	}
	for _, s := range c.shards {
		own := make([]int32, len(s.ids))
		for i := range s.samples {
			document := &s.samples[i].Document
			for k, id := range document.Tokens {
				if document.Places[k] != filter.InHidden {
					own[id]++
				}
			}
		}
		for token, id := range s.ids {
			counts[token] += own[id]
		}
	}
	type entry struct {
		token string
		count int32
	}
	var entries []entry
	for token, count := range counts {
		if count > 0 {
			entries = append(entries, entry{token, count})
		}
	}
	// Tokens that are equally rare go together: there is nothing to choose between them.
	for rarest := int32(1); len(entries) > MaxTokens; rarest++ {
		entries = slices.DeleteFunc(entries, func(e entry) bool { return e.count == rarest })
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.count, a.count), strings.Compare(a.token, b.token)) })
	tokens := make([]string, len(entries))
	for id := range tokens {
		tokens[id] = entries[id].token
	}
	return tokens
}
