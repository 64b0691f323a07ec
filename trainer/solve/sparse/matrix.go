// Package sparse holds a binary matrix in compressed rows and its products
// with vectors. Every product gives the same bits on any number of cores.
package sparse

import (
	"fmt"
	"slices"

	"pessimilter/trainer/internal/slab"
)

// Matrix is a matrix of zeros and ones that stores, for each row, the columns
// that hold a one. Products may run concurrently with each other, but not with
// the adding of a row.
type Matrix struct {
	cols    int
	entries int
	rows    [][]int32 // may be shared with other matrices, so they are never written
	copies  slab.Of[int32]
	packed  []int32
}

// New returns a matrix with cols columns and no rows.
func New(cols int) *Matrix { return &Matrix{cols: cols} }

// AppendRow copies in a row with ones in the given columns, which must be
// distinct. Any order will do; ascending is kindest to the cache.
func (m *Matrix) AppendRow(columns []int32) {
	for _, j := range columns {
		if j < 0 || int(j) >= m.cols {
			panic(fmt.Sprintf("sparse: column %d in a matrix of %d columns", j, m.cols))
		}
	}
	m.ShareRow(m.copies.Clone(columns))
}

// ShareRow is AppendRow without the check and the copy. The columns must not change afterwards.
func (m *Matrix) ShareRow(columns []int32) {
	m.rows = append(m.rows, columns)
	m.entries += len(columns)
}

// Grow makes room for so many more rows.
func (m *Matrix) Grow(rows int) { m.rows = slices.Grow(m.rows, rows) }

// Rows returns the number of rows.
func (m *Matrix) Rows() int { return len(m.rows) }

// Cols returns the number of columns.
func (m *Matrix) Cols() int { return m.cols }

// Entries returns the number of ones.
func (m *Matrix) Entries() int { return m.entries }

// Row returns the columns in which row i holds a one. The caller must not
// change them.
func (m *Matrix) Row(i int) []int32 { return m.rows[i] }

// Select returns the matrix of the given rows, in that order. It shares their storage with m.
func (m *Matrix) Select(rows []int) *Matrix {
	s := New(m.cols)
	for _, i := range rows {
		s.ShareRow(m.rows[i])
	}
	return s
}

// Pack copies the rows to lie one after another in memory, which makes products quicker if they were scattered.
// It overwrites the space of the last Pack, so call Clear in between.
func (m *Matrix) Pack() {
	m.packed = slices.Grow(m.packed[:0], m.entries)
	for i, row := range m.rows {
		start := len(m.packed)
		m.packed = append(m.packed, row...)
		m.rows[i] = slices.Clip(m.packed[start:])
	}
}

// Clear removes all rows, and keeps their space for new ones.
func (m *Matrix) Clear() {
	m.rows = m.rows[:0]
	m.entries = 0
}
