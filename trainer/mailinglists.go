package trainer

import (
	"math"
	"strings"

	"pessimilter/filter"
)

// discountLists weighs each of a mailing list's n hams by n^(−1/4), so that a few
// busy lists do not define what wanted mail looks like.
func discountLists(weights []float64, set *trainingSet) {
	posts := map[int32][]int{}
	for i := range set.Samples {
		if set.Samples[i].Spam {
			continue
		}
		for _, id := range set.Samples[i].Document.Tokens {
			if set.kinds[id] == filter.KindSender && strings.HasPrefix(set.Tokens[id], "list:") {
				posts[id] = append(posts[id], i)
			}
		}
	}
	for _, list := range posts {
		for _, i := range list {
			weights[i] *= math.Pow(float64(len(list)), -0.25)
		}
	}
}
