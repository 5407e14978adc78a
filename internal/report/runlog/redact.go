package runlog

import (
	"regexp"
	"sync"

	"github.com/mergelens/mergelens/internal/sys/secret"
)

// The most bytes of an event or address, and of a detail.
const (
	maxName  = 512
	maxValue = 2 << 10
)

// shapes match credentials that the run was never given, such as one that a
// program printed. What a pattern captures first is kept.
var shapes = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*`),
		regexp.MustCompile(`(://)[^/\s]+(?P<after>@)`),
		regexp.MustCompile(`(?i)(authorization["']?\s*[:=]\s*["'\[]?(?:(?:basic|bearer|token) +)?)[\w.~+/=-]+`),
		regexp.MustCompile(`(?i)(\bbearer +)[\w.~+/=-]{16,}`),
		regexp.MustCompile(`(?i)((?:token|secret|password|api[_-]?key|[?&]key)(?:=["']?|"\s*:\s*"))[^\s&"']+`),
		regexp.MustCompile(`()\b(?:gh[pousr]_|github_pat_|glpat-|sk-|gsk_|xox[a-z]-|AIza|ATATT|ATCTT|ATBB|eyJ)[\w.=-]{20,}`),
		regexp.MustCompile(`()\bA[KS]IA[A-Z0-9]{16}\b`),
	}
})

func redact(text string, known []secret.Value) string {
	text = secret.Redact(text, known...)
	for _, shape := range shapes() {
		text = shape.ReplaceAllString(text, "${1}"+secret.Mask+"${after}")
	}
	return text
}
