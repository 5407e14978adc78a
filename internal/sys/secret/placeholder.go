package secret

import (
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// placeholderStart opens Mask and every placeholder.
const placeholderStart = "[redacted"

var placeholder = lazy.Compile(`\[redacted:[a-z0-9-]+:\d+\]`)

// Placeholder returns what a model reads in place of a credential, such as
// [redacted:github-pat:1]. The number sets credentials apart, and owes nothing to their value.
func Placeholder(kind string, number int) string {
	return fmt.Sprintf("%s:%s:%d]", placeholderStart, kind, number)
}

// IsMasked reports whether text has a placeholder or Mask.
func IsMasked(text string) bool {
	return strings.Contains(text, placeholderStart) && (strings.Contains(text, Mask) || placeholder.Get().MatchString(text))
}

// FindPlaceholders returns the start and the end of each placeholder in text.
func FindPlaceholders(text string) [][]int {
	if !strings.Contains(text, placeholderStart) {
		return nil
	}
	return placeholder.Get().FindAllStringIndex(text, -1)
}

// ReplacePlaceholders replaces each placeholder in text with what replace gives for it.
func ReplacePlaceholders(text string, replace func(placeholder string) string) string {
	return placeholder.Get().ReplaceAllStringFunc(text, replace)
}

// PlaceholdersToMask turns each placeholder into Mask. A placeholder's number means
// nothing after its run, so text that is stored or posted does not keep it.
func PlaceholdersToMask(text string) string {
	return placeholder.Get().ReplaceAllLiteralString(text, Mask)
}
