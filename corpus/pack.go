package corpus

import (
	"sync"

	"github.com/klauspost/compress/zstd"

	"pessimilter/corpus/mailbox"
)

// Each message is one standard zstd frame. The options are constants, so the
// constructors cannot fail.
var (
	encoders = sync.Pool{New: func() any {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(256<<10), zstd.WithLowerEncoderMem(true))
		return encoder
	}}
	decoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(2*mailbox.MaxSize))
		return decoder
	})
)

// packedMessage is a message made ready to store.
type packedMessage struct {
	digest  digest
	arrival mailbox.Arrival
	packed  []byte
}

func pack(raw []byte) []byte {
	encoder := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(encoder)
	return encoder.EncodeAll(raw, make([]byte, 0, len(raw)/2))
}
