// Package mask puts placeholders in place of the credentials in what a model reads.
//
// A Masker learns credentials from whole texts, in which their context shows what they
// are. From then on it replaces them in any text, also in one line of a private key.
package mask

import (
	"hash/maphash"
	"strings"
	"sync"

	"github.com/mergelens/mergelens/internal/agent/secrets"
	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// These are kinds of credential. The others are named by the rule that finds them.
const (
	heldKind = "login-token"
	keyKind  = "private-key"
)

// A Masker gives a credential the same placeholder for as long as it lives. The zero
// value is ready, and it is safe for concurrent use.
type Masker struct {
	mu      sync.RWMutex
	known   index
	scanned map[uint64]bool // hashes of the texts that it has learned from
}

var seed = maphash.MakeSeed()

// Hold adds credentials that mergelens itself has, whatever they look like.
func (m *Masker) Hold(values ...secret.Value) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, v := range values {
		for line := range strings.Lines(v.Reveal()) {
			m.known.add(heldKind, strings.TrimSpace(line))
		}
	}
}

// Learn adds the credentials in text. Some rules go by the path, which may be empty.
func (m *Masker) Learn(path, text string) {
	id := maphash.Comparable(seed, [2]string{path, text})
	m.mu.RLock()
	done := m.scanned[id]
	m.mu.RUnlock()
	if done {
		return
	}
	leaks, keys := secrets.Find(path, text), keyParts(text)

	m.mu.Lock()
	defer m.mu.Unlock()
	for _, part := range keys {
		m.known.add(keyKind, part)
	}
	for _, leak := range leaks {
		for _, part := range partsOf(leak) {
			m.known.add(leak.Rule, part)
		}
	}
	if m.scanned == nil {
		m.scanned = map[uint64]bool{}
	}
	m.scanned[id] = true
}

// fileName matches a value such as that in `key = "certs/client2.pem"`. Masking it would
// hide the name of that file from the model, which could then neither read nor cite it.
var fileName = lazy.Compile(`^[a-z0-9_./-]+\.[a-z][a-z0-9]{1,3}$`)

// partsOf returns what to replace of a credential. No part has a line break, so that
// lines keep their numbers.
func partsOf(leak secrets.Leak) (parts []string) {
	const minPart = 10 // a shorter word is rather the name of a setting
	value := leak.Value.Reveal()
	if leak.IsGuess() && fileName.Get().MatchString(value) {
		return nil
	}
	if leak.Rule != keyKind && !strings.Contains(value, "\n") {
		return []string{value}
	}
	// Code may stand between the first and the last line of what looks like a key,
	// and must stay in view.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= minPart && !strings.ContainsFunc(line, notBase64) {
			parts = append(parts, line)
		}
	}
	return parts
}

// A Span is where a text has a credential.
type Span struct {
	Start, End  int
	Placeholder string
}

// Find returns the places of the credentials that are known so far, in order.
func (m *Masker) Find(text string) []Span {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var spans []Span
	from := 0
	for _, at := range secret.FindPlaceholders(text) {
		spans, from = m.known.find(spans, text[:at[0]], from), at[1]
	}
	return m.known.find(spans, text, from)
}

// Replace masks the credentials that are known so far.
func (m *Masker) Replace(text string) string {
	return Apply(text, m.Find(text))
}

// Text learns from a whole text, and masks it.
func (m *Masker) Text(path, text string) string {
	m.Learn(path, text)
	return m.Replace(text)
}

// Apply puts placeholders at the spans that Find gave for text.
func Apply(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	from := 0
	for _, s := range spans {
		b.WriteString(text[from:s.Start])
		b.WriteString(s.Placeholder)
		from = s.End
	}
	b.WriteString(text[from:])
	return b.String()
}
