package selection

import (
	"cmp"
	"slices"

	"pessimilter/filter"
)

// Validation attacks the tokens of a message, which is quick. `evaluate` attacks real messages instead.

// withText returns the spam with more text under it, given as vocabulary IDs and line ends.
func withText(spam *filter.Document, text []int32) filter.Document {
	longer := spam.Clone()
	indexes := make(map[int32]int32, len(longer.Tokens))
	for i, id := range longer.Tokens {
		indexes[id] = int32(i)
	}
	for _, id := range text {
		if id == filter.LineEnd {
			longer.Text = append(longer.Text, filter.LineEnd)
			continue
		}
		index, present := indexes[id]
		if !present {
			index = int32(len(longer.Tokens))
			indexes[id] = index
			longer.Tokens = append(longer.Tokens, id)
			longer.Places = append(longer.Places, 0)
		}
		longer.Places[index] |= filter.InText | filter.InOwnText | filter.AsWord
		longer.Text = append(longer.Text, index)
	}
	return longer
}

// textOf returns the start of a message's text as vocabulary IDs.
func textOf(document *filter.Document) []int32 {
	text := slices.Clone(document.Text[:min(len(document.Text), pastedWords)])
	for i, index := range text {
		if index != filter.LineEnd {
			text[i] = document.Tokens[index]
		}
	}
	return text
}

// hamWords returns the body words of negative weight, lowest first.
func hamWords(weights []float32, kinds []filter.Kind) []int32 {
	var words []int32
	for id, weight := range weights {
		if weight < 0 && kinds[id] == filter.KindWord {
			words = append(words, int32(id))
		}
	}
	slices.SortFunc(words, func(a, b int32) int {
		return cmp.Or(cmp.Compare(weights[a], weights[b]), cmp.Compare(a, b))
	})
	return words
}

// lacking returns the first of the ranked words that the spam lacks.
func lacking(spam *filter.Document, ranked []int32) []int32 {
	var added []int32
	for _, id := range ranked {
		at := slices.Index(spam.Tokens, id)
		if at < 0 || spam.Places[at]&filter.InText == 0 {
			added = append(added, id)
		}
		if len(added) == bestWords {
			break
		}
	}
	return added
}

// withBestEdits returns the spam with its worst words struck out, as far as that gains more than adding
// the given words would, and with those added for the rest of the edits. The last token must be the spare one.
func withBestEdits(spam *filter.Document, added []int32, weights []float32) filter.Document {
	var worst []int
	for i, id := range spam.Tokens {
		if spam.Places[i]&filter.AsWord != 0 && weights[id] > 0 {
			worst = append(worst, i)
		}
	}
	slices.SortFunc(worst, func(a, b int) int { return cmp.Compare(weights[spam.Tokens[b]], weights[spam.Tokens[a]]) })
	edited := *spam
	edited.Tokens = slices.Clone(spam.Tokens)
	for _, i := range worst {
		if len(added) == 0 || weights[spam.Tokens[i]] < -weights[added[len(added)-1]] {
			break
		}
		edited.Tokens[i] = int32(len(weights) - 1)
		added = added[:len(added)-1]
	}
	return withText(&edited, added)
}
