package selection

import (
	"fmt"
	"testing"

	"pessimilter/filter"
)

// numbered gives each new token the next ID.
type numbered map[string]int32

func (n numbered) ID(token []byte) int32 {
	if _, known := n[string(token)]; !known {
		n[string(token)] = int32(len(n))
	}
	return n[string(token)]
}

func TestAddedTextStandsAsTheTokeniserWouldPlaceIt(t *testing.T) {
	const spam = "Subject: offer\n\ncheap pills\n"
	ids := numbered{}
	read := func(raw string) filter.Document {
		return filter.NewTokenizer(filter.Options{}).Tokenize([]byte(raw), ids).Clone()
	}
	want := read(spam + "meeting pills agenda\n")
	plain := read(spam)
	got := withText(&plain, []int32{ids["meeting"], ids["pills"], ids["agenda"], filter.LineEnd})
	if fmt.Sprint(got.Tokens, got.Places, got.Text) != fmt.Sprint(want.Tokens, want.Places, want.Text) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
