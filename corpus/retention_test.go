package corpus

import (
	"slices"
	"testing"
	"time"
)

const year = 365 * 24 * time.Hour

func testRetention(t *testing.T, options Options) {
	f := open(t, options)
	f.learn(Ham, numbers(0, 6)...)
	f.learn(Spam, numbers(10, 30)...)
	prune := func(limits Retention, now time.Time, want ...int) {
		t.Helper()
		_, err := f.Prune(t.Context(), limits, now)
		check(t, err)
		if _, left := f.all(); !slices.Equal(left, want) {
			t.Fatalf("%+v left %v, want %v", limits, left, want)
		}
	}
	// Mail that was labelled today is young, and the flood of spam gives way to the older ham.
	prune(Retention{MaxAge: year, MaxMessages: 13, MinPerClass: 1}, time.Now(), append(numbers(0, 6), numbers(23, 30)...)...)
	prune(Retention{MaxAge: year, MinPerClass: 3}, time.Now().Add(2*year), 3, 4, 5, 27, 28, 29)
	prune(Retention{MaxBytes: 1, MinPerClass: 2}, time.Now(), 4, 5, 28, 29)
}

func testRepeatedImportsArePruned(t *testing.T, options Options) {
	f := open(t, options)
	for range 5 {
		f.learn(Ham, 1, 2)
	}
	correction := f.learn(Spam, 2)
	before := f.revision()
	_, err := f.Prune(t.Context(), Retention{}, time.Now().Add(year))
	check(t, err)
	imports, err := f.Imports(t.Context())
	if err != nil || len(imports) != 3 || imports[0].ID != 1 || imports[1].ID != 5 || f.revision() != before {
		t.Fatalf("want the first, the last and the correction; got %+v, %v", imports, err)
	}
	_, err = f.Undo(t.Context(), correction.ID())
	check(t, err)
	f.want(map[int]Class{1: Ham, 2: Ham})
}
