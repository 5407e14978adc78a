package review

import "slices"

// followContext is how many lines on each side help to tell equal code apart.
const followContext = 100

// follow finds some lines of one version of a file in another. Each place must be the
// other's best match, so a line that was changed is not mistaken for its twin.
func follow(before, after []string, at extent) (extent, bool) {
	if at.first < 1 || at.last > len(before) {
		return extent{}, false
	}
	if slices.Equal(before, after) {
		return at, true
	}
	there, ok := bestMatch(before, after, at)
	if !ok {
		return extent{}, false
	}
	back, ok := bestMatch(after, before, there)
	return there, ok && back == at
}

// bestMatch returns the one copy of some lines that has the most of their surroundings.
func bestMatch(from, to []string, at extent) (best extent, ok bool) {
	code := from[at.first-1 : at.last]
	top := 0 // a brace or a blank line needs some of its surroundings
	if slices.ContainsFunc(code, isWordy) {
		top = -1
	}
	for i := 0; i+len(code) <= len(to); i++ {
		if !slices.Equal(to[i:i+len(code)], code) {
			continue
		}
		switch score := sameRun(from, to, at.first-2, i-1, -1) + sameRun(from, to, at.last, i+len(code), 1); {
		case score > top:
			best, top, ok = extent{i + 1, i + len(code)}, score, true
		case score == top:
			ok = false
		}
	}
	return best, ok
}

// sameRun counts the lines that are equal from a[i] and b[j] on, in one direction.
func sameRun(a, b []string, i, j, step int) (n int) {
	for ; n < followContext && min(i, j) >= 0 && i < len(a) && j < len(b) && a[i] == b[j]; n++ {
		i, j = i+step, j+step
	}
	return n
}
