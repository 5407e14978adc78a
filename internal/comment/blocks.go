package comment

import (
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// Not every forge speaks CommonMark. Python-Markdown knows only a fence that starts
// its line and is closed by its twin, and measures indented code in its own way.
// What it does not take for code it takes for Markdown, with images and mentions.

var (
	language = lazy.Compile(`^[A-Za-z][\w+]*(?:-[A-Za-z]+)*#?$`)
	// activeBlock matches the languages that a forge applies, runs or draws.
	activeBlock = lazy.Compile(`(?i)^(?:suggestion|mermaid|math|plantuml|geojson|topojson|stl|glql)`)
)

// fence leaves a fenced block in the form that every parser knows, with at most
// the name of an ordinary language.
func (c *cleaner) fence(block *ast.FencedCodeBlock) {
	name := ""
	if block.Info != nil {
		name, _, _ = strings.Cut(c.text(block.Info.Segment), " ")
	}
	if !language.Get().MatchString(name) || activeBlock.Get().MatchString(name) {
		name = ""
	}
	opener := c.opener(block)
	_, rest, _ := strings.Cut(c.source[c.start(block):], "\n")
	switch {
	case block.Parent().Kind() != ast.KindDocument, !strings.HasPrefix(c.source[c.start(block):], opener),
		!strings.HasPrefix(rest, c.content(block)+opener+"\n"):
		c.refence(block, name)
	case block.Info != nil:
		c.replace(block.Info.Segment.Start, block.Info.Segment.Stop, name)
	}
}

// opener returns the backticks or tildes that open a block.
func (c *cleaner) opener(block *ast.FencedCodeBlock) string {
	s := c.source[c.start(block):]
	s = s[strings.IndexAny(s, "`~"):]
	return s[:len(s)-len(strings.TrimLeft(s, s[:1]))]
}

func (c *cleaner) content(block ast.Node) string {
	var code strings.Builder
	for i := range block.Lines().Len() {
		line := block.Lines().At(i)
		code.WriteString(strings.Repeat(" ", line.Padding) + c.text(line))
	}
	return code.String()
}

// refence writes a block of code afresh, outside any list or quote that it was in.
func (c *cleaner) refence(block ast.Node, name string) {
	next := block
	for next.NextSibling() == nil {
		if next = next.Parent(); next == nil {
			return // it is open, and is closed first
		}
	}
	start, stop := c.start(block), min(c.start(next.NextSibling()), len(c.source)-len(lastParagraph))
	c.replace(start, stop, c.gapBefore(start)+fenced(name, c.content(block))+"\n\n")
}

// setOff parts a list from the paragraph before it, of which it would be more prose.
func (c *cleaner) setOff(list *ast.List) {
	if _, ok := list.PreviousSibling().(*ast.Paragraph); ok && list.Parent().Kind() == ast.KindDocument {
		start := c.start(list)
		c.replace(start, start, c.gapBefore(start))
	}
}

// start returns where a block's first line begins.
func (c *cleaner) start(block ast.Node) int {
	at := block.Pos()
	if block.Kind() != ast.KindFencedCodeBlock && block.Lines().Len() > 0 {
		at = block.Lines().At(0).Start
	}
	return strings.LastIndexByte(c.source[:at], '\n') + 1
}

// gapBefore returns what it takes for a blank line to come before the line at start.
func (c *cleaner) gapBefore(start int) string {
	if start == 0 || strings.HasSuffix(c.source[:start], "\n\n") {
		return ""
	}
	return "\n"
}
