package pr

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// An ID names something that mergelens made: an attempt, a draft, a post or a
// disclosure. It is 16 lower-case letters and digits.
type ID string

// NewID returns a random ID.
func NewID() ID {
	return ID(strings.ToLower(rand.Text()[:16]))
}

// A Digest stands for some content. It is 16 hexadecimal digits.
type Digest string

// DigestOf returns the digest of a list of strings.
func DigestOf(parts ...string) Digest {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return Digest(hex.EncodeToString(h.Sum(nil)[:8]))
}

// A Commit is a full git object name.
type Commit string

// Short returns the abbreviation that people read.
func (c Commit) Short() string {
	return string(c[:min(len(c), 7)])
}

// HasPrefix reports whether c starts with a SHA, which may be a short one.
func (c Commit) HasPrefix(sha Commit) bool { return strings.HasPrefix(string(c), string(sha)) }
