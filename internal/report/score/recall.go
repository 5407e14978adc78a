package score

import "math"

// Recall counts the defects that were found, out of those that were scored.
type Recall struct {
	Found, Defects int
}

// An Estimate is a share from 0 to 1, with its 95% interval.
type Estimate struct {
	Share, Low, High float64
}

// z95 is how many standard deviations hold 95% of a normal distribution.
const z95 = 1.959963984540054

// Estimate returns the share with its Wilson score interval, which stays honest for few
// defects and at 0% or 100%. Without any defect there is no estimate.
func (r Recall) Estimate() (e Estimate, ok bool) {
	if r.Defects == 0 {
		return Estimate{}, false
	}
	return Estimate{
		Share: float64(r.Found) / float64(r.Defects),
		Low:   lowerBound(r.Found, r.Defects),
		High:  1 - lowerBound(r.Defects-r.Found, r.Defects),
	}, true
}

func lowerBound(successes, trials int) float64 {
	if successes == 0 {
		return 0 // exactly, which rounding might miss
	}
	k, n := float64(successes), float64(trials)
	return (k + z95*z95/2 - z95*math.Sqrt(k*(n-k)/n+z95*z95/4)) / (n + z95*z95)
}
