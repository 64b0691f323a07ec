package trainer

import (
	"math"

	"pessimilter/filter"
)

// Each of the bands is a signature that two texts share with a probability of
// their Jaccard similarity to the power of bandWidth.
const bands, bandWidth = 4, 3

// campaignWeights gives each spam of a campaign of n near copies the weight
// 1/√n, so that one mailing does not dominate. Ham weighs 1.
func campaignWeights(samples []Sample) []float64 {
	signatures := make([][bands]uint64, len(samples))
	copies := map[uint64]int{}
	for i := range samples {
		if samples[i].Spam {
			signatures[i] = signature(&samples[i].Document)
			for _, band := range signatures[i] {
				copies[band]++
			}
		}
	}
	weights := make([]float64, len(samples))
	for i := range samples {
		weights[i] = 1
		if samples[i].Spam {
			total := 0
			for _, band := range signatures[i] {
				total += copies[band]
			}
			weights[i] = math.Sqrt(bands / float64(total))
		}
	}
	return weights
}

// signature is the MinHash of what the recipient reads.
func signature(document *filter.Document) (signature [bands]uint64) {
	var least [bands * bandWidth]uint64
	for i := range least {
		least[i] = math.MaxUint64 - uint64(i)
	}
	for k, id := range document.Tokens {
		if document.Places[k]&(filter.InText|filter.AsWord) == 0 {
			continue
		}
		for i := range least {
			hash := (uint64(id) + 1 + uint64(i)<<32) * 0x9E3779B97F4A7C15
			hash = (hash ^ hash>>29) * 0xBF58476D1CE4E5B9
			least[i] = min(least[i], hash^hash>>32)
		}
	}
	for i, hash := range least {
		signature[i/bandWidth] += hash
	}
	return signature
}
