package milter

import (
	"slices"
	"strings"

	"pessimilter/filter"
)

// Postfix reads the headers anew for each removal, and its cleanup process crashes
// after about 10,000 of them. These limits keep it to about a second.
const (
	maxRemovals    = 1000
	maxHeaderReads = 20_000_000
)

// forgedHeaders tracks the incoming X-Spam-* headers of a message.
type forgedHeaders struct {
	first   []position // up to maxRemovals of them
	count   int
	headers int // of any name
}

// position is how the MTA finds a header: the index counts those of one name, from 1.
type position struct {
	name  string
	index int
}

// note takes the name of each header in turn, and reports whether it is forged.
func (f *forgedHeaders) note(name string) bool {
	const ours = "X-Spam-"
	f.headers++
	if len(name) < len(ours) || !strings.EqualFold(name[:len(ours)], ours) {
		return false
	}
	if f.count++; f.count <= maxRemovals {
		at := position{strings.Clone(name), 1} // a clone does not keep the value alive
		for _, earlier := range slices.Backward(f.first) {
			if strings.EqualFold(earlier.name, name) {
				at.index = earlier.index + 1
				break
			}
		}
		f.first = append(f.first, at)
	}
	return true
}

func (f *forgedHeaders) removable() []position {
	return f.first[:min(len(f.first), maxHeaderReads/max(f.headers, 1))]
}

// flooded reports whether there are more than can be removed.
func (f *forgedHeaders) flooded() bool { return len(f.removable()) < f.count }

// condemnFlood makes spam of a message that keeps some forged headers, so that
// they gain its sender nothing. Honest mail has a handful at most.
func condemnFlood(result filter.Result) filter.Result {
	result.Verdict, result.Score = filter.Spam, max(result.Score, filter.Threshold)
	result.Tests = append(slices.Clip(result.Tests), "FORGED_FLOOD")
	return result
}
