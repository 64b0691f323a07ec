package filter

import (
	"encoding/binary"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// maxTokens is what the 24 bits of a slot can number.
const maxTokens = 1<<24 - 2

// table is a model's vocabulary: a hash table that is used as it lies in the
// file. Tokens are compared in full, so no crafted word passes for another.
type table struct {
	seed  uint64 // unknown to senders, so that they cannot crowd one slot
	slots []byte // uint32 each: 8 bits of the hash, then 1 + the ID; 0 is free
	ends  []byte // uint32 each: 0, then where each token ends in text
	text  []byte
}

func buildTable(tokens []string) table {
	t := table{slots: make([]byte, 4<<bits.Len(uint(2*len(tokens)))), ends: make([]byte, 4, 4+4*len(tokens))}
	for _, token := range tokens {
		t.text = append(t.text, token...)
		t.ends = binary.LittleEndian.AppendUint32(t.ends, uint32(len(t.text)))
	}
	t.seed = xxhash.Sum64(t.text) | 1
	for id := range int32(len(tokens)) {
		at, tag := t.home(t.token(id))
		for binary.LittleEndian.Uint32(t.slots[at:]) != 0 {
			at = (at + 4) & (len(t.slots) - 1)
		}
		binary.LittleEndian.PutUint32(t.slots[at:], tag|uint32(id+1))
	}
	return t
}

func (t *table) home(token []byte) (at int, tag uint32) {
	hash := xxhash.Sum64(token)
	return int(hash*t.seed>>32) & (len(t.slots) - 4), uint32(hash) &^ (1<<24 - 1)
}

// ID implements Vocabulary.
func (t *table) ID(token []byte) int32 {
	for at, tag := t.home(token); ; at = (at + 4) & (len(t.slots) - 1) {
		slot := binary.LittleEndian.Uint32(t.slots[at:])
		if slot == 0 {
			return -1
		}
		if id := int32(slot^tag) - 1; slot^tag < 1<<24 && string(t.token(id)) == string(token) {
			return id
		}
	}
}

func (t *table) token(id int32) []byte {
	ends := binary.LittleEndian.Uint64(t.ends[4*id:])
	return t.text[uint32(ends) : ends>>32]
}

// valid reports whether every look-up stays in bounds and ends.
func (t *table) valid() bool {
	tokens, free := uint32(len(t.ends)/4-1), false
	for slots := t.slots; len(slots) >= 4; slots = slots[4:] {
		slot := binary.LittleEndian.Uint32(slots)
		if number := slot & (1<<24 - 1); number > tokens || (number == 0) != (slot == 0) {
			return false
		}
		free = free || slot == 0
	}
	previous := uint32(0)
	for ends := t.ends; len(ends) >= 4; ends = ends[4:] {
		end := binary.LittleEndian.Uint32(ends)
		if end < previous {
			return false
		}
		previous = end
	}
	return free && int(previous) == len(t.text) && bits.OnesCount(uint(len(t.slots))) == 1
}
