package tools

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

var (
	// logStamp matches the time that a runner puts before a line, and GitLab's stream number.
	logStamp      = lazy.Compile(`^\x{FEFF}?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)(?: \d\d[OE][ +]| |$)`)
	sectionMarker = lazy.Compile(`section_(?:start|end):\d+:[^\r\s]+\r?`)

	failedTest = lazy.Compile(`^\s*(?:--- FAIL|FAIL\b|FAILED\b|not ok |panic: |✖ )|= (?:FAILURES|ERRORS) =|panicked at `)
	anyError   = lazy.Compile(`^##\[error\]|^Traceback |^\[ERROR\]|^npm (?:ERR!|error)|^\S+:\d+:\d+: |(?i:\berror(?:\[\w+\]| \w+\d)?:)`)
)

// plainLog returns a log as a terminal would show it, without colours and timestamps.
func plainLog(log string) string {
	var plain strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(log, "\uFFFD")) {
		line = ansi.Strip(logStamp.Get().ReplaceAllString(strings.TrimRight(line, "\r\n"), ""))
		line = strings.TrimRight(sectionMarker.Get().ReplaceAllString(line, ""), "\r")
		plain.WriteString(line[strings.LastIndexByte(line, '\r')+1:] + "\n") // a progress bar redraws its line
	}
	return plain.String()
}

// failureIn returns the index of the first line about a failed test, or else about an
// error, or else of the last line. Passing steps print errors too, so tests come first.
func failureIn(lines []string) int {
	for _, sign := range []*regexp.Regexp{failedTest.Get(), anyError.Get()} {
		if i := slices.IndexFunc(lines, sign.MatchString); i >= 0 {
			return i
		}
	}
	return len(lines) - 1
}

// reachBack returns the first index from which the lines before end take at most size bytes.
func reachBack(lines []string, end, size int) int {
	for ; end > 0; end-- {
		if size -= rowSize(lines[end-1]); size < 0 {
			break
		}
	}
	return end
}

// rowSize is about how much of a page a line of a log takes.
func rowSize(line string) int { return min(len(line), maxLogLine) + len("> \n") }

// maxLogLine is how many bytes of one line of a log are served.
const maxLogLine = 1_000
