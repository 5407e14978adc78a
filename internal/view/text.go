// Package view shows plans, reviews and records, as text and as JSON.
package view

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

// Text writes for people. Whatever it is given stays text: only its own styles
// reach the terminal as escape sequences.
type Text struct {
	W     io.Writer
	Color bool
	Width int // the columns to wrap at; 0 keeps each entry on one line, for scripts
}

// A style is the parameter of an SGR escape sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// A span is a run of text in one style, on one line.
type span struct {
	style style
	text  string
}

func (s style) of(text string) span { return span{s, text} }

func (s style) f(format string, args ...any) span { return span{s, fmt.Sprintf(format, args...)} }

// line writes words, which wrap.
func (t Text) line(spans ...span) { t.wrapped(span{}, spans...) }

// wrapped repeats a margin on each row that the words take.
func (t Text) wrapped(margin span, spans ...span) {
	shown := make([]span, len(spans))
	for i, s := range spans {
		shown[i] = s.style.of(inert(s.text))
	}
	for _, row := range wrap(shown, t.Width-columns(margin.text)) {
		t.row(append([]span{margin}, row...)...)
	}
}

// row is the one way out to the terminal. It never wraps, and so suits code.
func (t Text) row(spans ...span) {
	var b strings.Builder
	for _, s := range spans {
		b.WriteString(t.styled(s.style.of(inert(s.text))))
	}
	fmt.Fprintln(t.W, withoutJobCommands(strings.TrimRight(b.String(), " ")))
}

func (t Text) styled(s span) string {
	if !t.Color || s.style == plain || s.text == "" {
		return s.text
	}
	return "\x1b[" + string(s.style) + "m" + s.text + "\x1b[0m"
}

// withoutJobCommands breaks the commands that a runner of GitHub Actions obeys:
// ::name:: at the start of a line, and ##[name] anywhere in it.
func withoutJobCommands(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, "::", ": :", 1)
	}
	return strings.ReplaceAll(line, "##[", "## [")
}

// block writes text of any number of lines, each after a margin. It wraps all but code.
func (t Text) block(margin, body span) {
	fenced := false
	for line := range strings.Lines(body.text) {
		line = strings.TrimRight(line, "\r\n")
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		if fenced || codeLine.Get().MatchString(line) {
			t.row(margin, body.style.of(line))
		} else {
			t.wrapped(margin, body.style.of(line))
		}
	}
}

// Unwrapped returns a Text for code, paths and logs, whose lines must stay whole.
func (t Text) Unwrapped() Text {
	t.Width = 0
	return t
}

// Visible replaces what a terminal would act on, or what would reorder a line.
func Visible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r' {
			return unicode.ReplacementChar
		}
		return r
	}, hidden.ShowReordering(text))
}

// inert makes text visible, and keeps it on one line.
func inert(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Visible(text), "\n", " "), "\r", " ")
}

// Say writes a message of ours, which may hold anyone's words.
func (t Text) Say(format string, args ...any) {
	t.block(span{}, plain.f(format+"\n", args...))
}

// Item writes an indented name in a column of some width, and text that wraps beside it.
func (t Text) Item(name string, width int, text string) {
	t.line(plain.f("  %-*s  %s", width, name, text))
}

// Suggest writes a command, which stays whole, and a comment: beside it if that fits, or else above.
func (t Text) Suggest(command, comment string) {
	if t.Width == 0 || columns("  "+command+" # "+comment) <= t.Width {
		command += " # " + comment
	} else {
		t.wrapped(plain.of("  # "), plain.of(comment))
	}
	t.row(plain.of("  " + command))
}

// Error writes a failure.
func (t Text) Error(err error) {
	first, rest, _ := strings.Cut(err.Error(), "\n")
	t.line(red.of("Error: "), plain.of(first))
	t.block(plain.of("  "), plain.of(rest))
}

// Warning writes something that the user should know, but that stops nothing.
func (t Text) Warning(text string) {
	t.line(yellow.of("Warning: "), plain.of(text))
}

// Ask writes a question, and leaves the cursor after it.
func (t Text) Ask(question string) {
	rows := wrap([]span{plain.of(inert(question))}, t.Width-len(" yes"))
	for _, row := range rows[:len(rows)-1] {
		t.row(row...)
	}
	for _, s := range rows[len(rows)-1] {
		fmt.Fprint(t.W, s.text)
	}
	fmt.Fprint(t.W, " ")
}

func when(t time.Time) string {
	return t.Local().Format("2006-01-02 15:04")
}

func count(n int, noun string) string {
	return english.Plural(n, noun, "")
}

func clip(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		return string(runes[:max(n-1, 0)]) + "…"
	}
	return text
}

// spent says what a reviewer reported, or nothing.
func spent(u pr.Usage) string {
	if u == (pr.Usage{}) {
		return ""
	}
	text := fmt.Sprintf("%s tokens in, %s out", humanize.Comma(u.InputTokens), humanize.Comma(u.OutputTokens))
	if u.USD > 0 {
		text += ", " + dollars(u.USD)
	}
	if u.Estimated {
		text += " (partly estimated)"
	}
	return text
}

func dollars(usd float64) string {
	if usd < 0.01 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// join lists the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
