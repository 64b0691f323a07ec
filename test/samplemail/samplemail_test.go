package samplemail

import (
	"bytes"
	"net/mail"
	"reflect"
	"slices"
	"testing"
)

func TestMailIsRepeatableDatedAndOfTheCountsAsked(t *testing.T) {
	options := Options{Ham: 70, Spam: 30, Seed: 3}
	messages := slices.Collect(Messages(options))
	if !reflect.DeepEqual(messages, slices.Collect(Messages(options))) {
		t.Error("the same options gave other mail")
	}
	counts := map[bool]int{}
	for i, message := range messages {
		counts[message.Spam]++
		parsed, err := mail.ReadMessage(bytes.NewReader(message.Raw))
		if err != nil {
			t.Fatal(err)
		}
		date, err := parsed.Header.Date()
		if err != nil || !date.Equal(message.Arrived) || i > 0 && !date.After(messages[i-1].Arrived) {
			t.Errorf("message %d arrived at %v and is dated %v (%v)", i, message.Arrived, date, err)
		}
	}
	if counts[false] != 70 || counts[true] != 30 {
		t.Errorf("got %d ham and %d spam", counts[false], counts[true])
	}
}
