package comment

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const (
	// maxRounds bounds how often one edit may uncover the need for another.
	maxRounds = 8
	// maxEscapedTicks bounds the parser's work: each can cost a scan of the text.
	maxEscapedTicks = 200
	// lastParagraph stands for what follows in a review. Only an open fence can swallow it.
	lastParagraph = "\n\nend\n"
)

var (
	deepNesting  = lazy.Compile(`(?m)^[ \t]*(?:>[ \t]*|(?:[-+*]|\d+[.)])[ \t]+){20}`)
	delimiterRow = lazy.Compile(`^[\s|:]*-[\s|:-]*$`)
	emailEnd     = lazy.Compile(`^\S*@[\w-]+\.`)
)

// clean returns untrusted Markdown as blocks that only show text, and that
// leave nothing open. Cleaning them again changes nothing.
func clean(markdown string) string {
	original := trimEnd(Visible(markdown))
	s := original
	for range maxRounds {
		if deepNesting.Get().MatchString(s) || strings.Count(s, "\\`") > maxEscapedTicks {
			break
		}
		next := trimEnd(disarm(Visible(cleanOnce(s))))
		if next == s {
			return s
		}
		s = next
	}
	// What is too tangled to edit is safe as one block of code.
	if before, _, ok := cutFenced(original, ""); !ok || before != "" {
		original = fenced("", original)
	}
	return disarm(original)
}

// cleanLine is clean for a short text that must stay within its line, after
// some words of ours.
func cleanLine(ours, untrusted string) string { return cleanLineWith(clean, ours, untrusted) }

func cleanLineWith(cleaning func(string) string, ours, untrusted string) string {
	const maxLine = 300
	line := ours + textfile.Abridge(strings.Join(strings.Fields(Visible(untrusted)), " "), maxLine)
	if cleaned := cleaning(line); !strings.Contains(cleaned, "\n") {
		return cleaned
	}
	return span(line) // a block of code cannot start within a line
}

func cleanOnce(markdown string) string {
	c := cleaner{source: markdown + lastParagraph, defines: strings.Contains(markdown, "]:")}
	doc := parse(c.source)
	c.blocks(doc)
	if open, ok := doc.LastChild().(*ast.FencedCodeBlock); ok {
		c.replace(len(markdown), len(markdown), "\n"+c.opener(open))
	}
	return apply(markdown, c.edits)
}

// parse finds the blocks and the code spans. It knows neither HTML nor links,
// so they come out as prose, which is what a forge will see once it is cleaned.
func parse(source string) ast.Node {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(parser.NewListParser(), 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized(parser.NewBlockquoteParser(), 8),
			util.Prioritized(parser.NewParagraphParser(), 9),
		),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 1)),
	).Parse(text.NewReader([]byte(source)))
}

// A cleaner collects the edits that one parse of its source calls for.
type cleaner struct {
	source  string
	defines bool // the source may hold a link reference definition
	edits   []edit
}

func (c *cleaner) replace(start, stop int, with string) {
	c.edits = append(c.edits, edit{start, stop, with})
}

func (c *cleaner) text(s text.Segment) string { return c.source[s.Start:s.Stop] }

func (c *cleaner) blocks(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			c.fence(n)
		case *ast.CodeBlock:
			c.refence(n, "")
		case *ast.List:
			c.setOff(n)
			c.blocks(n)
		case *ast.Paragraph, *ast.TextBlock, *ast.Heading:
			c.inlines(n, c.lines(n))
		default:
			c.blocks(n)
		}
	}
}

// lines escapes the lines of a paragraph that would make it something else, and
// reports whether it may be a table. Forges disagree on where a table ends,
// unless it is at the top level and each row starts with a pipe.
func (c *cleaner) lines(block ast.Node) (table bool) {
	regular := block.Kind() == ast.KindParagraph && block.Parent().Kind() == ast.KindDocument
	for i := block.Lines().Len() - 1; i >= 0; i-- {
		at := block.Lines().At(i)
		line := strings.TrimLeft(c.text(at), " \t")
		regular = regular && strings.HasPrefix(line, "|")
		delimiter := i > 0 && delimiterRow.Get().MatchString(line)
		if delimiter && regular {
			table = true
		} else if delimiter || c.defines && strings.HasPrefix(line, "[") {
			c.replace(at.Stop-len(line), at.Stop-len(line), `\`)
		}
	}
	return table
}

func (c *cleaner) inlines(block ast.Node, table bool) {
	for n := block.FirstChild(); n != nil; n = n.NextSibling() {
		first, ok := n.(*ast.Text)
		if !ok {
			c.code(n, table)
			continue
		}
		run := first.Segment
		for {
			next, ok := n.NextSibling().(*ast.Text)
			if !ok || next.Segment.Start != run.Stop {
				break
			}
			n, run.Stop = next, next.Segment.Stop
		}
		afterCode := run.Start > 0 && c.source[run.Start-1] == '`'
		c.replace(run.Start, run.Stop, cleanProse(c.text(run), afterCode, c.source[run.Stop]))
	}
}

// code keeps a code span in one piece for every parser, and showing what it
// did: on one line, in one cell of a table, and apart from an email address.
func (c *cleaner) code(node ast.Node, table bool) {
	var code strings.Builder
	start, stop := node.Pos(), 0
	for n := node.FirstChild(); n != nil; n = n.NextSibling() {
		at := n.(*ast.Text).Segment
		code.WriteString(c.text(at))
		stop = at.Stop
	}
	stop += strings.IndexByte(c.source[stop:], '`')
	stop = len(c.source) - len(strings.TrimLeft(c.source[stop:], "`"))

	written := c.source[start:stop]
	if strings.Contains(written, "\n") {
		written = span(strings.ReplaceAll(code.String(), "\n", " "))
	}
	if table {
		written = strings.ReplaceAll(strings.ReplaceAll(written, `\|`, "|"), "|", `\|`)
	}
	if emailEnd.Get().MatchString(written) && startsEmail(c.source[:start]) {
		written = " " + written
	}
	c.replace(start, stop, written)
}

// startsEmail reports whether s ends in what could begin an email address. A
// backtick can be part of one, and then opens no code span.
func startsEmail(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, "!#$%&'*+/=?^_`{|}~.-"))
	return last < utf8.RuneSelf && util.IsAlphaNumeric(byte(last))
}

// An edit replaces the bytes from start up to stop.
type edit struct {
	start, stop int
	with        string
}

// apply makes the edits that lie within s. Of two that overlap it makes the
// first, and leaves the other to the next round.
func apply(s string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if e.start >= done && e.stop <= len(s) {
			out.WriteString(s[done:e.start])
			out.WriteString(e.with)
			done = e.stop
		}
	}
	return out.String() + s[done:]
}
