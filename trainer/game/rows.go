package game

import (
	"slices"

	"pessimilter/filter"
	"pessimilter/trainer/solve/anchored"
	"pessimilter/trainer/solve/sparse"
)

// Rows turns messages and passages into the rows of a linear problem. A row's scale
// times its weights, plus the bias, is what the Scorer gives the same tokens.
type Rows struct {
	anchored.Rows
	// Known, if set, holds weights. The tokens to which the Scorer would give no part are then left out.
	Known []float32

	columns []int32
	roles   []filter.Role // by a token's index in the document at hand
}

// NewRows returns no rows of one class, over a vocabulary of that size.
func NewRows(tokens int, spam bool) *Rows {
	return &Rows{Rows: anchored.Rows{X: sparse.New(tokens), Positive: spam}}
}

// newRowsFor is NewRows with room for so many, which spares a large corpus the garbage of growing.
func newRowsFor(count, tokens int, spam bool) *Rows {
	r := NewRows(tokens, spam)
	r.X.Grow(count)
	r.Scale = make([]float64, 0, count)
	r.Weight = make([]float64, 0, count)
	return r
}

// AddWhole adds the header with all the text that is shown.
func (r *Rows) AddWhole(document *filter.Document, weight float64) {
	r.AddPassage(document, &filter.Passage{Part: filter.Everything}, weight)
}

// AddPassage adds a part of the document.
func (r *Rows) AddPassage(document *filter.Document, passage *filter.Passage, weight float64) {
	r.roles = passage.Roles(r.roles[:0], document)
	r.columns = r.columns[:0]
	length := 0
	for i, id := range document.Tokens {
		role := r.roles[i]
		isTrick := role == filter.Weighs
		if r.Known != nil && (r.Known[id] == 0 || isTrick && r.Known[id] < 0) {
			continue
		}
		if role&filter.Weighs != 0 {
			r.columns = append(r.columns, id)
		}
		if role&filter.Lengthens != 0 {
			length++
		}
	}
	// A whole message is mostly its first tokens, which then need no copy.
	if first := document.Tokens[:len(r.columns)]; slices.Equal(r.columns, first) {
		r.X.ShareRow(first)
	} else {
		r.X.AppendRow(r.columns)
	}
	r.Scale = append(r.Scale, filter.LengthScale(length))
	r.Weight = append(r.Weight, weight)
}

// addAll adds other rows, and shares their storage.
func (r *Rows) addAll(other *Rows) {
	for i := range other.X.Rows() {
		r.X.ShareRow(other.X.Row(i))
	}
	r.Scale = append(r.Scale, other.Scale...)
	r.Weight = append(r.Weight, other.Weight...)
}
