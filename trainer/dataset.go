// Package trainer turns labelled mail into a calibrated model.
package trainer

import (
	"slices"
	"time"

	"pessimilter/filter"
)

// Message is labelled mail.
type Message struct {
	ID      int64 // the caller's; it orders messages that arrived together
	Spam    bool
	Arrived time.Time
}

// Sample is a message as tokens.
type Sample struct {
	Message
	Document filter.Document
}

// Dataset is tokenised mail.
type Dataset struct {
	Tokens  []string // by ID, commonest first
	Samples []Sample // oldest first
}

// Count returns how many samples are ham and how many spam.
func (d *Dataset) Count() (ham, spam int) {
	for i := range d.Samples {
		if d.Samples[i].Spam {
			spam++
		}
	}
	return len(d.Samples) - spam, spam
}

// Between returns the samples that stand from one share up to another in their
// class's order of arrival. Classes are cut apart because sites often have years
// of ham and only weeks of spam.
func (d *Dataset) Between(from, to float64) *Dataset {
	return d.choose(func(rank, size int) bool { return rank >= int(from*float64(size)) && rank < int(to*float64(size)) })
}

func (d *Dataset) choose(wanted func(rank, size int) bool) *Dataset {
	chosen := &Dataset{Tokens: d.Tokens}
	var sizes, ranks [2]int
	sizes[0], sizes[1] = d.Count()
	for i := range d.Samples {
		class := d.Samples[i].class()
		if wanted(ranks[class], sizes[class]) {
			chosen.Samples = append(chosen.Samples, d.Samples[i])
		}
		ranks[class]++
	}
	return chosen
}

// class is 0 for ham and 1 for spam.
func (m *Message) class() int {
	if m.Spam {
		return 1
	}
	return 0
}

// thinned returns at most limit samples of each class, evenly spread over time,
// with a vocabulary of their own.
func (d *Dataset) thinned(limit int) *Dataset {
	thin := d.choose(func(rank, size int) bool { return rank*limit/size != (rank+1)*limit/size })
	if len(thin.Samples) == len(d.Samples) {
		return d
	}
	newIDs := slices.Repeat([]int32{-1}, len(d.Tokens))
	for i := range thin.Samples {
		for _, id := range thin.Samples[i].Document.Tokens {
			newIDs[id] = 0
		}
	}
	thin.Tokens = nil
	for id, token := range d.Tokens {
		if newIDs[id] == 0 || slices.Contains(filter.Tricks, token) {
			newIDs[id] = int32(len(thin.Tokens))
			thin.Tokens = append(thin.Tokens, token)
		}
	}
	var scratch []int32
	for i := range thin.Samples {
		document := &thin.Samples[i].Document
		*document = document.Clone()
		scratch = renumber(document, newIDs, scratch)
	}
	return thin
}

// renumber rewrites a document in place for a new vocabulary, in which -1 is unknown.
func renumber(d *filter.Document, newIDs, newIndexes []int32) []int32 {
	newIndexes = newIndexes[:0]
	kept := 0
	for i, id := range d.Tokens {
		if newIDs[id] < 0 {
			newIndexes = append(newIndexes, -1)
			d.CountUnknown(d.Places[i])
			continue
		}
		newIndexes = append(newIndexes, int32(kept))
		d.Tokens[kept], d.Places[kept] = newIDs[id], d.Places[i]
		kept++
	}
	d.Tokens, d.Places = d.Tokens[:kept], d.Places[:kept]
	for _, text := range [...]*[]int32{&d.Text, &d.Hidden} {
		shorter := (*text)[:0]
		for _, index := range *text {
			if index == filter.LineEnd {
				shorter = append(shorter, index)
			} else if newIndexes[index] >= 0 {
				shorter = append(shorter, newIndexes[index])
			}
		}
		*text = shorter
	}
	return newIndexes
}
