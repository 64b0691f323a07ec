package corpus

import (
	"bytes"
	"testing"
)

func TestRecordedTextsComeBackWholeOrNotAtAll(t *testing.T) {
	long := bytes.Repeat([]byte("a line of synthetic text\n"), 100)
	first, scratch := packText(long, nil)
	second, _ := packText([]byte("short"), scratch)
	for want, packed := range map[string][]byte{string(long): first, "short": second} {
		if text, err := unpackText(packed); err != nil || string(text) != want {
			t.Errorf("got %q, %v", text, err)
		}
		for at := range packed {
			damaged := bytes.Clone(packed)
			damaged[at] ^= 1
			_, flippedErr := unpackText(damaged)
			_, cutErr := unpackText(packed[:at])
			if flippedErr == nil || cutErr == nil {
				t.Errorf("damage at byte %d: flipped gives %v, and cut gives %v", at, flippedErr, cutErr)
			}
		}
	}
}
