// Package secrets finds credentials in text with the default rules of gitleaks.
// Scan finds all that has the form of one, and Leak.Assess tells which are real.
// It is safe for concurrent use.
package secrets

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/secret"
)

// Text is scanned in windows, so that a rule runs only near its keywords.
// They overlap by more than the size of a private key.
const (
	window  = 128 << 10
	overlap = 16 << 10
)

// A Leak is one credential in a text.
type Leak struct {
	Rule        string // the id that gitleaks has for this kind of credential
	First, Last int    // the lines that it is on, counted from 0
	Value       secret.Value

	byName bool // only the name beside the value made it a match
}

// IsGuess reports whether the value only looks like a credential, and has the
// format of no known issuer.
func (l Leak) IsGuess() bool { return l.Rule == genericRule }

// Scan returns the credentials in text, in order. Some rules apply only to
// certain paths; the path may be empty. It fails only if ctx is done.
func Scan(ctx context.Context, path, text string) ([]Leak, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var leaks []Leak
	for line := 0; ; {
		end := lineEnd(text, window+overlap)
		// Some patterns need a line feed to end on.
		leaks = append(leaks, find(path, text[:end]+"\n", line)...)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if end == len(text) {
			break
		}
		next := lineEnd(text, window)
		line, text = line+strings.Count(text[:next], "\n"), text[next:]
	}
	slices.SortFunc(leaks, compare)
	return slices.CompactFunc(leaks, func(a, b Leak) bool { return compare(a, b) == 0 }), nil
}

// Find is Scan for a text that is too short to be worth interrupting.
func Find(path, text string) []Leak {
	leaks, _ := Scan(context.Background(), path, text)
	return leaks
}

func compare(a, b Leak) int {
	return cmp.Or(a.First-b.First, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Value.Reveal(), b.Value.Reveal()))
}

// lineEnd returns the offset just after the line that holds byte i.
func lineEnd(text string, i int) int {
	if i < len(text) {
		if n := strings.IndexByte(text[i:], '\n'); n >= 0 {
			return i + n + 1
		}
	}
	return len(text)
}

// Values returns what must be masked to hide the leaks, the longest first. A
// value of several lines also gives each of them, as they get quoted alone.
func Values(leaks []Leak) []secret.Value {
	const minLine = 16 // a shorter one tells little, and may be an ordinary word
	var texts []string
	for _, leak := range leaks {
		texts = append(texts, leak.Value.Reveal())
		for line := range strings.Lines(leak.Value.Reveal()) {
			if line = strings.TrimSpace(line); len(line) >= minLine && !strings.HasPrefix(line, "-----") {
				texts = append(texts, line)
			}
		}
	}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var values []secret.Value
	for _, text := range slices.Compact(texts) {
		values = append(values, secret.New(text))
	}
	return values
}

// Mask replaces each credential in text with secret.Mask.
func Mask(text string) (string, error) {
	leaks, err := Scan(context.Background(), "", text)
	if err != nil {
		return "", err
	}
	return secret.Redact(text, Values(leaks)...), nil
}
