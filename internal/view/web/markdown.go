package web

import (
	"fmt"
	"slices"
	"strings"

	template "github.com/DataDog/datadog-agent/pkg/template/html"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// markdown renders untrusted text much as a forge would. Its parser knows no HTML,
// so that tags are shown as text and not dropped.
func markdown(source string) (template.HTML, error) {
	converter := goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
			parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
		)),
		goldmark.WithExtensions(extension.Strikethrough, extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(links{}, 0))),
	)
	var b strings.Builder
	err := converter.Convert([]byte(source), &b)
	return template.HTML(proofFold.Get().ReplaceAllString(b.String(), comment.FoldStart+"$1"+comment.FoldEnd)), err
}

// proofFold matches the only HTML that mergelens posts, once it has been rendered as text.
var proofFold = lazy.Compile(`(?s)<p>` + template.HTMLEscapeString(comment.FoldStart) + `</p>(.*?)<p>` + template.HTMLEscapeString(comment.FoldEnd) + `</p>`)

func without(parsers []util.PrioritizedValue, unwanted interface{ Trigger() []byte }) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return p.Value == unwanted })
}

// links renders all that has an address. Only a link to the web stays a link; of
// any other, and of an image, the text is left.
type links struct{}

func (links) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindImage, func(util.BufWriter, []byte, ast.Node, bool) (ast.WalkStatus, error) {
		return ast.WalkContinue, nil
	})
	r.Register(ast.KindLink, func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		_, err := w.WriteString(linkTag(util.URLEscape(node.(*ast.Link).Destination, true), entering))
		return ast.WalkContinue, err
	})
	r.Register(ast.KindAutoLink, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		auto := node.(*ast.AutoLink)
		text := linkTag(util.URLEscape(auto.URL(source), false), entering)
		if entering {
			text += template.HTMLEscapeString(string(auto.Label(source)))
		}
		_, err := w.WriteString(text)
		return ast.WalkContinue, err
	})
}

func linkTag(destination []byte, opening bool) string {
	switch address := link(string(destination)); {
	case address == "":
		return ""
	case opening:
		return fmt.Sprintf(`<a href="%s" title="%[1]s">`, template.HTMLEscapeString(address))
	default:
		return "</a>"
	}
}
