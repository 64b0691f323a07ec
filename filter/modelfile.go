package filter

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
)

// ModelFormat is the version of the file's layout: a modelHeader, the notes as
// JSON, the weights, the table's slots, ends and text, and a CRC-32 of all that.
const ModelFormat = 1

var (
	// ErrCorrupt means that a file is damaged, or is no model.
	ErrCorrupt = errors.New("the model file is damaged")
	// ErrIncompatible means that a model is whole but was made by another release.
	ErrIncompatible = errors.New("the model was made by another release")
)

var modelMagic = [8]byte{'P', 'S', 'M', 'L', 'M', 'O', 'D', 'L'}

// modelHeader is little-endian. Its first three fields, and the final checksum, stand in every format.
type modelHeader struct {
	Magic             [8]byte
	Format, Tokenizer uint32
	ID                [8]byte // the start of a SHA-256 of the two versions and what follows the header
	Seed              uint64

	Tokens, Words, NotesSize, SlotsSize, TextSize uint32
}

type modelNotes struct {
	Scoring  Scoring         `json:"scoring"`
	Training json.RawMessage `json:"training,omitempty"`
}

func encodeModel(table table, weights []float32, words int, notes modelNotes) ([]byte, error) {
	body, err := json.Marshal(notes)
	if err != nil {
		return nil, fmt.Errorf("cannot write the model's settings: %w", err)
	}
	header := modelHeader{Magic: modelMagic, Format: ModelFormat, Tokenizer: TokenizerVersion, Seed: table.seed,
		Tokens: uint32(len(weights)), Words: uint32(words), NotesSize: uint32(len(body)),
		SlotsSize: uint32(len(table.slots)), TextSize: uint32(len(table.text))}
	for _, weight := range weights {
		body = binary.LittleEndian.AppendUint32(body, math.Float32bits(weight))
	}
	body = append(append(append(body, table.slots...), table.ends...), table.text...)
	digest := sha256.Sum256(append(fmt.Appendf(nil, "%d %d ", ModelFormat, TokenizerVersion), body...))
	copy(header.ID[:], digest[:])
	file, err := binary.Append(nil, binary.LittleEndian, header)
	file = append(file, body...)
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file)), err
}

// Decode opens a model's file, and keeps the slice. It gives a whole model or none.
func Decode(file []byte) (*Model, error) {
	corrupt := func(cause string) error {
		return fmt.Errorf("%w (%s); run `pessimilter train` to replace it", ErrCorrupt, cause)
	}
	var header modelHeader
	headerSize, err := binary.Decode(file, binary.LittleEndian, &header)
	if err != nil || header.Magic != modelMagic || len(file) < headerSize+4 {
		return nil, corrupt("it does not begin as a model does")
	}
	checked := file[:len(file)-4]
	if crc32.ChecksumIEEE(checked) != binary.LittleEndian.Uint32(file[len(checked):]) {
		return nil, corrupt("its checksum is wrong")
	}
	if header.Format != ModelFormat || header.Tokenizer != TokenizerVersion {
		return nil, fmt.Errorf("%w (format %d and tokeniser %d, where this one has %d and %d); run `pessimilter train` to make one for this release",
			ErrIncompatible, header.Format, header.Tokenizer, ModelFormat, TokenizerVersion)
	}
	body, tokens := bytes.NewBuffer(checked[headerSize:]), int(header.Tokens)
	if body.Len() != int(header.NotesSize)+8*tokens+4+int(header.SlotsSize)+int(header.TextSize) || header.Words > header.Tokens {
		return nil, corrupt("its sizes do not add up")
	}
	var notes modelNotes
	if err := json.Unmarshal(body.Next(int(header.NotesSize)), &notes); err != nil {
		return nil, corrupt("its settings cannot be read")
	}
	model := &Model{file: file, id: hex.EncodeToString(header.ID[:6]), scoring: notes.Scoring, training: notes.Training,
		weights: make([]float32, tokens), words: int32(header.Words)}
	weights := body.Next(4 * tokens)
	for id := range model.weights {
		weight := math.Float32frombits(binary.LittleEndian.Uint32(weights[4*id:]))
		if model.weights[id] = weight; weight-weight != 0 {
			return nil, corrupt("a weight is not a finite number")
		}
	}
	model.table = table{seed: header.Seed, slots: body.Next(int(header.SlotsSize)), ends: body.Next(4*tokens + 4), text: body.Bytes()}
	if !model.table.valid() {
		return nil, corrupt("its token table is inconsistent")
	}
	return model, nil
}
