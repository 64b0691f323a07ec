package trainer

import (
	"cmp"
	"slices"

	"pessimilter/filter"
)

// The spammer's moves, on tokens. Training and the choice of settings use them;
// `evaluate` attacks real messages instead.

// bestWordCount is how many words the attacker in validation adds.
const bestWordCount = 25

// isForgeable holds for the header tokens that a spammer sets by choosing a mail program.
func isForgeable(kind filter.Kind) bool {
	return kind == filter.KindHeader || kind == filter.KindStructure
}

// withForgedHeader returns the spam as if the ham's mail program had written it.
func withForgedHeader(spam, ham *filter.Document, kinds []filter.Kind) filter.Document {
	forged := *spam
	forged.Tokens, forged.Places = slices.Clone(spam.Tokens), slices.Clone(spam.Places)
	for i, id := range forged.Tokens {
		if isForgeable(kinds[id]) {
			forged.Places[i] = 0
		}
	}
	for i, id := range ham.Tokens {
		if isForgeable(kinds[id]) {
			forged.Tokens, forged.Places = append(forged.Tokens, id), append(forged.Places, ham.Places[i]&filter.InContext)
		}
	}
	return forged
}

// withText returns the spam with more text under it: vocabulary IDs, and line ends.
func withText(spam *filter.Document, text []int32) filter.Document {
	longer := spam.Clone()
	indexes := make(map[int32]int32, len(longer.Tokens))
	for i, id := range longer.Tokens {
		indexes[id] = int32(i)
	}
	for _, id := range text {
		index, present := indexes[id]
		switch {
		case id == filter.LineEnd:
			longer.Text = append(longer.Text, filter.LineEnd)
			continue
		case !present:
			index = int32(len(longer.Tokens))
			indexes[id] = index
			longer.Tokens, longer.Places = append(longer.Tokens, id), append(longer.Places, 0)
		}
		longer.Places[index] |= filter.InText | filter.AsWord
		longer.Text = append(longer.Text, index)
	}
	return longer
}

// textOf returns the start of a message's text as vocabulary IDs.
func textOf(document *filter.Document) []int32 {
	const pastedWords = 600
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
	slices.SortFunc(words, func(a, b int32) int { return cmp.Or(cmp.Compare(weights[a], weights[b]), cmp.Compare(a, b)) })
	return words
}

// withBestWords returns the spam with the first of the ranked words that it lacks.
func withBestWords(spam *filter.Document, ranked []int32) filter.Document {
	var added []int32
	for _, id := range ranked {
		if at := slices.Index(spam.Tokens, id); at < 0 || spam.Places[at]&filter.InText == 0 {
			if added = append(added, id); len(added) == bestWordCount {
				break
			}
		}
	}
	return withText(spam, added)
}
