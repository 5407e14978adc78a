package spec

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const byteOrderMark = "\uFEFF"

// A document is a file being edited as plain text. It remembers how its editor
// saved it.
type document struct {
	name      string
	text      string
	bom, crlf bool
}

// newDocument returns an *Error if src does not parse.
func newDocument(name string, src []byte) (*document, error) {
	d, err := decodeDocument(name, src)
	if err != nil {
		return nil, err
	}
	var r report
	r.parse(name, d.text)
	return d, r.err()
}

func decodeDocument(name string, src []byte) (*document, error) {
	text, err := textfile.Text(src)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &document{
		name: name,
		text: text,
		bom:  bytes.HasPrefix(src, []byte(byteOrderMark)),
		crlf: bytes.Contains(src, []byte("\r\n")),
	}, nil
}

func (d *document) bytes() []byte {
	text := d.text
	if d.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if d.bom {
		text = byteOrderMark + text
	}
	return []byte(text)
}

// Format returns src in the canonical layout, with its own line endings. The
// error is an *Error for bad syntax.
func Format(name string, src []byte) ([]byte, error) {
	d, err := newDocument(name, src)
	if err != nil {
		return nil, err
	}
	d.text = string(hclwrite.Format([]byte(d.text)))
	return d.bytes(), nil
}

// Save replaces or creates a workspace file in one step, unless content does not
// parse. It writes through a symbolic link, and keeps the file's mode.
func Save(path string, content []byte) error {
	if _, err := newDocument(path, content); err != nil {
		return err
	}
	return replace(path, content)
}

func replace(path string, content []byte) error {
	if len(content) > textfile.MaxSize { // the workspace would no longer load
		return fmt.Errorf("%s would be larger than the limit of %d MiB; shorten it first", path, textfile.MaxSize>>20)
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := textfile.Replace(path, content, mode); err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	return nil
}

// blocks returns the top-level blocks of some types. Their ranges hold until the
// text before them changes.
func (d *document) blocks(types ...string) []*hclsyntax.Block {
	var r report
	root, ok := r.parse(d.name, d.text)
	if !ok {
		return nil // loading reports it
	}
	return slices.DeleteFunc(root.Blocks, func(b *hclsyntax.Block) bool { return !slices.Contains(types, b.Type) })
}

// set changes one setting. A block in the canonical layout stays so, and any
// other keeps its own.
func (d *document) set(block *hclsyntax.Block, s Setting) error {
	start, after := block.Range().Start.Byte, len(d.text)-block.Range().End.Byte
	source := func() string { return d.text[start : len(d.text)-after] }
	canonical := func() string { return string(hclwrite.Format([]byte(source()))) }
	tidy := source() == canonical()
	if attr := block.Body.Attributes[s.Name]; attr != nil {
		if err := checkLiteral(attr); err != nil {
			return err
		}
		d.replaceValue(attr, s.Value)
	} else if s.Value != "" {
		d.addSetting(block, s)
	} else if i := slices.IndexFunc(block.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == s.Name }); i >= 0 {
		nested := block.Body.Blocks[i].Range()
		d.cut(nested.Start.Byte, nested.End.Byte)
	}
	if tidy {
		d.splice(start, len(d.text)-after, canonical())
	}
	return nil
}

// replaceValue moves any comments inside the old value above the setting.
func (d *document) replaceValue(attr *hclsyntax.Attribute, value Expr) {
	old, start := attr.Expr.Range(), attr.SrcRange.Start.Byte
	indent := d.indent(start)
	var comments strings.Builder
	for _, token := range d.tokens(old.Start.Byte, old.End.Byte) {
		if token.Type == hclsyntax.TokenComment {
			fmt.Fprintf(&comments, "%s%s\n", indent, bytes.TrimSpace(token.Bytes))
		}
	}
	line := d.lineStart(start)
	if value == "" {
		d.cut(start, old.End.Byte)
	} else {
		d.splice(old.Start.Byte, old.End.Byte, string(value))
	}
	d.insert(line, comments.String())
}

func (d *document) addSetting(block *hclsyntax.Block, s Setting) {
	open, closing := block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte
	indent := "  "
	if line := d.lineStart(closing); strings.TrimSpace(d.text[line:closing]) == "" {
		for _, attr := range block.Body.Attributes {
			indent = d.indent(attr.SrcRange.Start.Byte)
		}
		d.insert(line, s.lines(indent))
		return
	}
	// A block on one line can hold only one setting.
	body := "\n"
	if old := strings.TrimSpace(d.text[open:closing]); old != "" {
		body += indent + old + "\n"
	}
	d.splice(open, closing, body+s.lines(indent))
}

func checkLiteral(attr *hclsyntax.Attribute) error {
	if isLiteral(attr.Expr) {
		return nil
	}
	return fmt.Errorf("%s is set by an expression; change it at %s", attr.Name, place(attr.SrcRange))
}

// isLiteral reports whether expr is a value written out, or names a block.
func isLiteral(expr hclsyntax.Expression) bool {
	computed := func(part hclsyntax.Expression) bool { return !isLiteral(part) }
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return true
	case *hclsyntax.TemplateExpr:
		return !slices.ContainsFunc(expr.Parts, computed)
	case *hclsyntax.TupleConsExpr:
		return !slices.ContainsFunc(expr.Exprs, computed)
	case *hclsyntax.ScopeTraversalExpr:
		return expr.Traversal.RootName() == "account" || expr.Traversal.RootName() == "reviewer"
	}
	return false
}

func (d *document) splice(start, end int, text string) {
	d.text = d.text[:start] + text + d.text[end:]
}

func (d *document) insert(offset int, text string) { d.splice(offset, offset, text) }

// append adds a block at the end, after a blank line.
func (d *document) append(block string) {
	if d.text = strings.TrimRight(d.text, "\n"); d.text != "" {
		d.text += "\n\n"
	}
	d.text += block
}

// cut removes text. If that empties its line, the line goes too, and with it a
// blank line that no longer parts anything.
func (d *document) cut(start, end int) {
	line := d.lineStart(start)
	rest := strings.TrimLeft(d.text[end:], " \t")
	if strings.TrimSpace(d.text[line:start]) != "" || rest != "" && rest[0] != '\n' {
		d.text = d.text[:start] + rest
		return
	}
	before, rest := d.text[:line], strings.TrimPrefix(rest, "\n")
	if before == "" || strings.HasSuffix(before, "\n\n") {
		if rest == "" {
			before = strings.TrimSuffix(before, "\n")
		}
		rest = strings.TrimPrefix(rest, "\n")
	}
	d.text = before + rest
}

// cutElement removes an element of a list, and a comma beside it.
func (d *document) cutElement(at hcl.Range) {
	start, end := at.Start.Byte, at.End.Byte
	if rest, ok := strings.CutPrefix(strings.TrimLeft(d.text[end:], " \t\n"), ","); ok {
		end = len(d.text) - len(rest)
	} else if before, ok := strings.CutSuffix(strings.TrimRight(d.text[:start], " \t"), ","); ok {
		start = len(before)
	}
	d.cut(start, end)
}

func (d *document) lineStart(offset int) int {
	return strings.LastIndexByte(d.text[:offset], '\n') + 1
}

func (d *document) indent(offset int) string {
	line := d.text[d.lineStart(offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// nextLine returns the start of the line after offset and any comment there. It
// ends the last line if need be.
func (d *document) nextLine(offset int) int {
	for _, token := range d.tokens(offset, len(d.text)) {
		if bytes.HasSuffix(token.Bytes, []byte("\n")) {
			return offset + token.Range.End.Byte
		}
	}
	d.text += "\n"
	return len(d.text)
}

func (d *document) tokens(start, end int) hclsyntax.Tokens {
	tokens, _ := hclsyntax.LexConfig([]byte(d.text[start:end]), d.name, hcl.InitialPos) // it has been parsed
	return tokens
}
