package history

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/s2"

	"pessimilter/corpus/mailbox"
)

// Text is a message as it is stored with its record: one S2 block and its CRC-32. Few are ever read, and all are
// gone within days, so this trades a quarter more room than the corpus's zstd needs for a third of its time.
type Text []byte

// usualText is the size up to which packing needs no work space of its own.
const usualText = 256 << 10

var workSpaces = sync.Pool{New: func() any { return new(make([]byte, s2.MaxEncodedLen(usualText))) }}

// Pack does not keep raw.
func Pack(raw []byte) Text {
	space := workSpaces.Get().(*[]byte)
	defer workSpaces.Put(space)
	block := s2.Encode(*space, raw)
	text := append(make(Text, 0, len(block)+crc32.Size), block...)
	return binary.LittleEndian.AppendUint32(text, crc32.ChecksumIEEE(block))
}

// Unpack returns the message, or says how it is damaged.
func (t Text) Unpack() ([]byte, error) {
	end := len(t) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(t[:end]) != binary.LittleEndian.Uint32(t[end:]) {
		return nil, errors.New("its checksum is wrong")
	}
	size, err := s2.DecodedLen(t[:end])
	if err != nil || size > mailbox.MaxSize {
		return nil, errors.New("its length is wrong")
	}
	return s2.Decode(nil, t[:end])
}
