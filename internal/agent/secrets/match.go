package secrets

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A match is a place where a rule's pattern fits, and the value within it.
type match struct{ path, line, text, value string }

// find returns the leaks in text, whose first line has the given number.
func find(path, text string, line int) []Leak {
	var known, guesses []Leak
	lower := strings.ToLower(text)
	for _, r := range loadRules() {
		switch {
		case !r.concerns(path, lower):
		case r.ID == genericRule:
			guesses = r.find(path, text, line)
		default:
			known = append(known, r.find(path, text, line)...)
		}
	}
	return append(known, slices.DeleteFunc(guesses, func(guess Leak) bool {
		return slices.ContainsFunc(known, func(l Leak) bool {
			return l.First == guess.First && strings.Contains(l.Value.Reveal(), guess.Value.Reveal())
		})
	})...)
}

func (r rule) concerns(path, lowerText string) bool {
	if r.Path != "" && !r.path.Get().MatchString(path) {
		return false
	}
	return len(r.Keywords) == 0 || slices.ContainsFunc(r.Keywords, func(word string) bool { return strings.Contains(lowerText, word) })
}

func (r rule) find(path, text string, line int) []Leak {
	var leaks []Leak
	counted := 0
	for _, at := range r.places(text) {
		m := match{path: path, text: strings.Trim(text[at[0]:at[1]], "\n")}
		m.value = r.valueIn(m.text)
		if m.value == "" || r.Entropy > 0 && entropy(m.value) <= r.Entropy {
			continue
		}
		start := at[0] + strings.Index(text[at[0]:], m.text)
		m.line = text[strings.LastIndexByte(text[:start], '\n')+1 : lineEnd(text, start+len(m.text)-1)]
		if slices.ContainsFunc(r.Allowlists, m.allowedBy) {
			continue
		}
		start += strings.Index(m.text, m.value)
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		leaks = append(leaks, Leak{r.ID, line, line + strings.Count(m.value, "\n"), secret.New(m.value), r.goesByName()})
	}
	return leaks
}

// places returns where the pattern fits. The match of an empty key block runs on into
// the first line of the next block, so that line is searched again.
func (r rule) places(text string) [][]int {
	if r.ID != privateKeyRule {
		return r.regex.Get().FindAllStringIndex(text, -1)
	}
	var all [][]int
	for from := 0; ; {
		at := r.regex.Get().FindStringIndex(text[from:])
		if at == nil {
			return all
		}
		start, end := from+at[0], from+at[1]
		all, from = append(all, []int{start, end}), end
		if next := strings.LastIndex(text[start:end], "-----BEGIN"); next > 0 && !strings.Contains(text[start+next:end], "-----END") {
			from = start + next
		}
	}
}

// goesByName reports whether the rule takes any value of a certain length that is
// assigned to a certain name. gitleaks builds all such patterns from one template.
func (r rule) goesByName() bool { return strings.Contains(r.Regex, `=]{0,5}([`) }

// valueIn returns the group that the rule names, or else the first that is not empty.
func (r rule) valueIn(text string) string {
	switch groups := r.regex.Get().FindStringSubmatch(text); {
	case len(groups) < 2:
		return text
	case r.SecretGroup > 0:
		return groups[r.SecretGroup]
	default:
		return cmp.Or(append(groups[1:], text)...)
	}
}

func (m match) allowedBy(list allowlist) bool {
	target := m.value
	switch list.RegexTarget {
	case "match":
		target = m.text
	case "line":
		target = strings.TrimSuffix(m.line, "\n")
	}
	path := list.path != nil && m.path != "" && list.path.Get().MatchString(m.path)
	pattern := list.regex != nil && list.regex.Get().MatchString(target)
	lower := strings.ToLower(m.value)
	word := slices.ContainsFunc(list.StopWords, func(word string) bool { return strings.Contains(lower, word) })
	if list.Condition == "AND" {
		return (path || list.path == nil) && (pattern || list.regex == nil) && (word || len(list.StopWords) == 0)
	}
	return path || pattern || word
}

// entropy is Shannon's, in bits for each byte.
func entropy(value string) (bits float64) {
	counts := map[rune]float64{}
	for _, r := range value {
		counts[r]++
	}
	for _, n := range counts {
		share := n / float64(len(value))
		bits -= share * math.Log2(share)
	}
	return bits
}
