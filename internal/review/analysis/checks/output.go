package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/mergelens/mergelens/internal/sys/proc"
)

// How much of the end of a step's output is searched for diagnostics, and reported.
const (
	maxSearched = 1 << 20
	maxReported = 8 << 10
)

// top stands in output for the export's folder and the slash after it, so that an
// absolute path is not taken for a relative one. Plain text cannot hold it.
const top = "\x00"

// unmarked returns text in which absolute paths start at the top of the repository.
func unmarked(text string) string { return strings.ReplaceAll(text, top, "") }

// A line is a line of output.
type line struct {
	text string
	// announced is the folder or package that a tool last said it works in, if one did.
	announced string
}

// splitLines removes the labels that pnpm, Turborepo and Lerna put before the lines
// of each package, and puts the lines of packages that ran in parallel together.
func splitLines(output string) []line {
	label := regexp.MustCompile(`^(?:([\w@./-]+)[ :](?:test|lint|build|check|typecheck|type-check)(?::[\w-]+)?|(@[\w.-]+/[\w.-]+)):(?: |$)`)
	enters := regexp.MustCompile(`^(?:g?make(?:\[\d+\])?: Entering directory .(.+)'|> \S+ \S+ (\x00.*)|> (\S+)@\S+ \S+| RUN +v\S+ (.+)|rootdir: ([^,]+).*)$`)
	leaves := regexp.MustCompile(`^g?make(?:\[\d+\])?: Leaving directory`)
	var lines, labelled []line
	var announced string
	for text := range strings.Lines(output) {
		text = strings.TrimRight(shorten(text, maxMessage+maxPath), " \n")
		if m := label.FindStringSubmatch(text); m != nil {
			labelled = append(labelled, line{text[len(m[0]):], m[1] + m[2]})
			continue
		}
		if m := enters.FindStringSubmatch(text); m != nil {
			announced = cmp.Or(m[1:]...)
		} else if leaves.MatchString(text) {
			announced = ""
		}
		lines = append(lines, line{text, announced})
	}
	slices.SortStableFunc(labelled, func(a, b line) int { return cmp.Compare(a.announced, b.announced) })
	return append(lines, labelled...)
}

// plain returns valid UTF-8 with nothing in it that a terminal would obey.
func plain(text string) string {
	text = strings.ReplaceAll(ansi.Strip(strings.ToValidUTF8(text, "\uFFFD")), "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r', r == '\n':
			return '\n'
		case r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return -1
		}
		return r
	}, text)
}

func reportedPart(output string) string {
	tail := proc.Tail{Limit: maxReported}
	_, _ = tail.Write([]byte(output)) // never fails
	return strings.TrimSpace(tail.String())
}

// shorten cuts between words, since half a credential would escape masking.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndexByte(text[:limit], ' ')+1] + "…"
}
