package history

import (
	"bytes"
	"testing"
)

func TestRecordedTextsComeBackWholeOrNotAtAll(t *testing.T) {
	long := bytes.Repeat([]byte("a line of synthetic text\n"), 100)
	first := Pack(long)
	second := Pack([]byte("short"))
	for want, packed := range map[string]Text{string(long): first, "short": second} {
		if text, err := packed.Unpack(); err != nil || string(text) != want {
			t.Errorf("got %q, %v", text, err)
		}
		for at := range packed {
			damaged := bytes.Clone(packed)
			damaged[at] ^= 1
			_, flippedErr := Text(damaged).Unpack()
			_, cutErr := packed[:at].Unpack()
			if flippedErr == nil || cutErr == nil {
				t.Errorf("damage at byte %d: flipped gives %v, and cut gives %v", at, flippedErr, cutErr)
			}
		}
	}
}
