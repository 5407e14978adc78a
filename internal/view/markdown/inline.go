package markdown

import (
	"bufio"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/mergelens/mergelens/internal/view/styled"
)

// inline returns the text of a block. Line breaks are kept, as forges keep them in
// descriptions and comments. There is always at least one line.
func (d document) inline(block ast.Node, style styled.Style) []styled.Line {
	p := paragraph{source: d, lines: []styled.Line{nil}}
	p.children(block, style)
	return p.lines
}

type paragraph struct {
	source document
	lines  []styled.Line
}

func (p *paragraph) write(style styled.Style, text string) {
	last := &p.lines[len(p.lines)-1]
	*last = append(*last, style.Of(strings.ReplaceAll(text, "\n", " ")))
}

func (p *paragraph) children(parent ast.Node, style styled.Style) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		p.node(n, style)
	}
}

func (p *paragraph) node(node ast.Node, style styled.Style) {
	switch n := node.(type) {
	case *ast.Text:
		text := string(n.Value(p.source))
		if !n.IsRaw() {
			text = unescape(text)
		}
		p.write(style, text)
		if n.SoftLineBreak() || n.HardLineBreak() {
			p.lines = append(p.lines, nil)
		}
	case *ast.CodeSpan:
		p.between("`", n, style.With(styled.Cyan))
	case *extast.Strikethrough:
		p.between("~", n, style.With(styled.Struck))
	case *ast.Emphasis:
		if n.Level == 1 {
			p.children(n, style.With(styled.Italic))
		} else {
			p.children(n, style.With(styled.Bold))
		}
	case *ast.Link:
		p.link(n, style, n.Destination, n.Title)
	case *ast.Image:
		p.write(styled.Faint, "image: ")
		p.link(n, style, n.Destination, n.Title)
	case *ast.AutoLink:
		p.write(style.With(styled.Underline), string(n.Label(p.source)))
	case *ast.RawHTML:
		p.write(styled.Faint, string(n.Segments.Value(p.source)))
	default:
		p.children(n, style)
	}
}

// between keeps the marks around a node, so that it can be told without colour.
func (p *paragraph) between(mark string, n ast.Node, style styled.Style) {
	p.write(styled.Faint, mark)
	p.children(n, style)
	p.write(styled.Faint, mark)
}

func (p *paragraph) link(n ast.Node, style styled.Style, address, title []byte) {
	p.children(n, style.With(styled.Underline))
	p.write(styled.Faint, " ("+strings.TrimSpace(string(address)+" "+string(title))+")")
}

// unescape resolves backslashes and entities. goldmark does that only on the way to HTML.
func unescape(text string) string {
	if !strings.ContainsAny(text, `\&`) {
		return text
	}
	var b strings.Builder
	w := bufio.NewWriterSize(&b, len(text))
	goldhtml.DefaultWriter.Write(w, []byte(text))
	_ = w.Flush() // a strings.Builder does not fail
	return html.UnescapeString(b.String())
}
