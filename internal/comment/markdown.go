package comment

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/textfile"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

// botLine matches a line that a program reading the raw text would take for a
// slash command, a marker or the fence of a quote, whether or not it is in a code block.
var botLine = lazy.Compile(`(?m)^([ \t\p{Cf}]*)(/\p{Cf}?\pL|\[mergelens:|>{3,}[ \t]*$)`)

// disarm puts a backslash before each line that a program would act on.
func disarm(s string) string {
	return botLine.Get().ReplaceAllString(s, `$1\$2`)
}

// Visible returns s as valid UTF-8 without the characters that a reader cannot
// see, unless its script needs them. Tabs and line feeds stay.
func Visible(s string) string { return hidden.RemoveStray(s) }

// span returns one line of visible text as a code span.
func span(s string) string {
	ticks := strings.Repeat("`", longestRun(s)+1)
	if strings.HasPrefix(s, "`") || strings.HasSuffix(s, "`") {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// literal returns a name, such as a path, as a code span. A name with hidden
// characters is quoted, since without them it would be another name.
func literal(name string) string {
	const maxName = 300
	if name == "" || name != Visible(name) || strings.ContainsAny(name, "\n\t") {
		name = strconv.QuoteToASCII(name)
	}
	return span(textfile.Abridge(name, maxName))
}

// Fence returns a fence for a code block that nothing in the code can close.
func Fence(code string) string { return strings.Repeat("`", max(3, longestRun(code)+1)) }

// fenced returns code as a block with such a fence.
func fenced(info, code string) string {
	fence := Fence(code)
	if code != "" && !strings.HasSuffix(code, "\n") {
		code += "\n"
	}
	return fence + info + "\n" + code + fence
}

// cutFenced splits off the block that fenced(info, ...) made at the end of s.
func cutFenced(s, info string) (before, code string, ok bool) {
	rest := strings.TrimRight(s, "`")
	fence := s[len(rest):]
	start := strings.LastIndex(rest, fence)
	if len(fence) < 3 || start < 0 || !strings.HasSuffix(rest, "\n") {
		return "", "", false
	}
	before = rest[:start]
	code, ok = strings.CutPrefix(rest[start:], fence+info+"\n")
	return before, code, ok && (before == "" || strings.HasSuffix(before, "\n\n"))
}

func longestRun(s string) int {
	longest, run := 0, 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// paragraphs joins the blocks that are not empty.
func paragraphs(blocks ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(blocks), func(b string) bool { return b == "" }), "\n\n")
}

func trimEnd(s string) string { return strings.TrimRight(s, " \t\r\n") }
