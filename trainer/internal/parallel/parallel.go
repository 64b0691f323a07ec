// Package parallel runs the parts of a training side by side, such as its folds.
package parallel

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each calls do for every index below count. It runs one call on each core at a time,
// since a call may hold a training problem in memory.
func Each(count int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // no call fails
}

// runLength is enough of the lightest work to be worth a goroutine.
const runLength = 1 << 15

// Runs cuts the indexes below count into runs, and calls do for each as Each would. The runs do not depend on the cores.
func Runs(count int, do func(from, to int)) {
	if count <= 2*runLength {
		do(0, count)
		return
	}
	Each((count+runLength-1)/runLength, func(run int) { do(run*runLength, min(count, (run+1)*runLength)) })
}
