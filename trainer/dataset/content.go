package dataset

import (
	"encoding/binary"

	"pessimilter/filter"
	"pessimilter/trainer/internal/slab"
)

// Content is the large part of a Sample. Folds and other subsets copy samples, and share this.
type Content struct {
	// Document has no Text and no Hidden, unless it is of a Compact dataset. For passages, use InOrder.
	Document filter.Document
	// Order holds those two as varints, in under a third of the room. They are most of a corpus's memory otherwise.
	Order  []byte
	Sketch filter.Sketch
}

// InOrder returns the document with its Text and Hidden. It may use the buffer and its space for that.
func (c *Content) InOrder(buffer *filter.Document) *filter.Document {
	if c.Order == nil {
		return &c.Document
	}
	text, rest := unpackText(buffer.Text[:0], c.Order)
	hidden, _ := unpackText(buffer.Hidden[:0], rest)
	*buffer = c.Document
	buffer.Text = text
	buffer.Hidden = hidden
	return buffer
}

// packer makes Contents.
type packer struct {
	tokens slab.Of[int32]
	places slab.Of[filter.Place]
	orders slab.Of[byte]

	// These are work space.
	packed   []byte
	document filter.Document
}

// newContent copies the document.
func (p *packer) newContent(document filter.Document, sketch filter.Sketch) *Content {
	p.packed = packText(packText(p.packed[:0], document.Text), document.Hidden)
	document.Text, document.Hidden = nil, nil
	return p.clone(Content{document, p.packed, sketch})
}

func (p *packer) clone(c Content) *Content {
	c.Document.Tokens = p.tokens.Clone(c.Document.Tokens)
	c.Document.Places = p.places.Clone(c.Document.Places)
	c.Order = p.orders.Clone(c.Order)
	return &c
}

// renumber is the function of that name for a Content. Nothing grows by it, so all stays where it is.
func (p *packer) renumber(c *Content, newIDs []int32) {
	document := c.InOrder(&p.document)
	renumber(document, newIDs)
	c.Order = packText(packText(c.Order[:0], document.Text), document.Hidden)
	c.Document = *document
	c.Document.Text, c.Document.Hidden = nil, nil
}

// An element of a text is packed as its index plus indexOffset. But tokens are indexed in order of first use, so
// nearly every other element is one above the highest before it. That is packed as nextToken, in one byte.
const (
	nextToken   = 0
	indexOffset = 1 - filter.LineEnd
)

// packText appends the text's length, and then its elements.
func packText(packed []byte, text []int32) []byte {
	packed = binary.AppendUvarint(packed, uint64(len(text)))
	var highest int32
	for _, index := range text {
		code := uint64(index + indexOffset)
		if index == highest+1 {
			code = nextToken
		}
		packed = binary.AppendUvarint(packed, code)
		highest = max(highest, index)
	}
	return packed
}

func unpackText(text []int32, packed []byte) (_ []int32, rest []byte) {
	length, at := binary.Uvarint(packed)
	var highest int32
	for range length {
		code, size := binary.Uvarint(packed[at:])
		index := int32(code) - indexOffset
		if code == nextToken {
			index = highest + 1
		}
		text = append(text, index)
		highest = max(highest, index)
		at += size
	}
	return text, packed[at:]
}
