package spec

import (
	"fmt"
	"strconv"
)

// Passes says which passes look for faults: a number from 1 to 4, or one of the
// constants. The digest of the settings holds the value, so no value may change.
type Passes int

// The values of Passes that are not a number of passes.
const (
	AutoPasses Passes = 0  // the size of the change decides
	DeepPasses Passes = -1 // those of auto, then line-by-line sweeps and a comparison of behaviour
)

const maxPasses Passes = 4

// String returns the value as the workspace spells it.
func (p Passes) String() string {
	switch p {
	case AutoPasses:
		return "auto"
	case DeepPasses:
		return "deep"
	default:
		return strconv.Itoa(int(p))
	}
}

func passes(s string) (Passes, error) {
	for p := DeepPasses; p <= maxPasses; p++ {
		if p.String() == fold(s) {
			return p, nil
		}
	}
	return 0, fmt.Errorf(`%q is not a number of passes. Use "auto", "deep", or 1 to 4`, s)
}
