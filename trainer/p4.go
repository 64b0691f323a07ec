package trainer

import "math"

// P4 is Sitarz's symmetric counterpart of F1: the harmonic mean of precision and
// recall on both classes. It is NaN unless both classes are present.
func (f Figures) P4() float64 {
	if f.Ham == 0 || f.Spam == 0 {
		return math.NaN()
	}
	caught, passed := float64(f.Spam-f.Missed), float64(f.Ham-f.FalsePositives)
	if caught*passed == 0 {
		return 0
	}
	return 4 * caught * passed / (4*caught*passed + (caught+passed)*float64(f.FalsePositives+f.Missed))
}
