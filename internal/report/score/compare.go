package score

import "math"

// Significance is the p-value below which a difference is not put down to noise.
const Significance = 0.05

// A Comparison sets contenders side by side. It uses only the cases that were scored
// for all of them, so that none gains by failing on a hard case.
type Comparison struct {
	Cases   int
	Tallies []Tally // in the order of the contenders
	Only    [][]Ref // for each contender, the defects that no other found
	Pairs   []Pair  // each later contender against the first
}

// A Ref names a defect by its index in a case, and that case's index in the result.
type Ref struct {
	Case, Defect int
}

// A Pair is an exact sign test of one contender against the first. It counts cases and not
// defects, because the defects of one change tend to be found or missed together.
type Pair struct {
	Name          string
	Better, Worse int // cases in which it found more, or fewer, defects than the first
	// P is the chance of so uneven a split if the two were equally good. It is multiplied
	// by the number of pairs, since each further pair is a further chance of a fluke.
	P float64
}

// WithinNoise reports whether chance could well explain the difference.
func (p Pair) WithinNoise() bool { return p.P >= Significance }

// FewestCases returns how many cases a comparison needs before any result can be larger than noise.
func FewestCases(contenders int) int {
	cases := 1
	for chance(cases, 0, contenders) >= Significance {
		cases++
	}
	return cases
}

// Compare returns the comparison, if there are at least two contenders.
func (r Result) Compare() (c Comparison, ok bool) {
	if len(r.Contenders) < 2 {
		return Comparison{}, false
	}
	c.Only = make([][]Ref, len(r.Contenders))
	var shared []Case
	for i, one := range r.Cases {
		if !r.scoredForAll(one) {
			continue
		}
		shared = append(shared, one)
		for d := range one.Defects {
			if finders := r.finders(one, d); len(finders) == 1 {
				c.Only[finders[0]] = append(c.Only[finders[0]], Ref{Case: i, Defect: d})
			}
		}
	}
	c.Cases, c.Tallies = len(shared), r.tallies(shared)
	for i := 1; i < len(r.Contenders); i++ {
		c.Pairs = append(c.Pairs, r.pair(shared, i))
	}
	return c, true
}

func (r Result) scoredForAll(c Case) bool {
	for i := range r.Contenders {
		if c.Review(i).Status != Scored {
			return false
		}
	}
	return true
}

func (r Result) finders(c Case, defect int) (contenders []int) {
	for i := range r.Contenders {
		if c.Review(i).Match(defect).Found() {
			contenders = append(contenders, i)
		}
	}
	return contenders
}

func (r Result) pair(cases []Case, contender int) Pair {
	p := Pair{Name: r.Contenders[contender]}
	for _, c := range cases {
		switch lead := c.Found(contender) - c.Found(0); {
		case lead > 0:
			p.Better++
		case lead < 0:
			p.Worse++
		}
	}
	p.P = chance(p.Better, p.Worse, len(r.Contenders))
	return p
}

// chance returns the P of a Pair.
func chance(better, worse, contenders int) float64 {
	return min(1, signTest(better, worse)*float64(contenders-1))
}

// signTest returns the two-sided chance that tosses of a fair coin split at least as
// unevenly as a to b. It works in logarithms, so that large counts do not overflow.
func signTest(a, b int) float64 {
	n := a + b
	logTerm, tail := -float64(n)*math.Ln2, 0.0
	for k := range min(a, b) + 1 {
		tail += math.Exp(logTerm)
		logTerm += math.Log(float64(n-k) / float64(k+1))
	}
	return min(1, 2*tail)
}
