package spec

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// The parser recurses without a bound, and no program survives a stack overflow.
const (
	maxDepth     = 64   // brackets, blocks and quotes inside one another
	maxOperators = 1000 // in one expression
)

// spacedHeredoc matches what HCL forbids, but neither its error nor an editor shows.
var spacedHeredoc = lazy.Compile(`^<<-?[\w-]+[ \t]+\n`)

// parse returns a file's body, unless a syntax error leaves some of it unread.
func (r *report) parse(name, text string) (*hclsyntax.Body, bool) {
	src := []byte(text)
	r.addSource(name, &hcl.File{Bytes: src})
	if !r.withinLimits(name, src) {
		return nil, false
	}
	file, diags := hclsyntax.ParseConfig(src, name, hcl.InitialPos)
	r.addSource(name, file)
	slices.SortStableFunc(diags, byPosition)
	for _, diag := range diags {
		if diag.Subject != nil && spacedHeredoc.Get().Match(src[min(diag.Subject.Start.Byte, len(src)):]) {
			diag.Summary, diag.Detail = "Space after a heredoc marker", "Delete the spaces at the end of this line."
		}
		r.diags = r.diags.Append(diag)
		// After any other error the parser is guessing.
		if diag.Summary != "Attribute redefined" {
			return nil, false
		}
	}
	body, ok := file.Body.(*hclsyntax.Body)
	return body, ok
}

var closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenOQuote:          hclsyntax.TokenCQuote,
	hclsyntax.TokenOHeredoc:        hclsyntax.TokenCHeredoc,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// operators deepen the syntax tree without staying open as a bracket does.
var operators = []hclsyntax.TokenType{
	hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr,
	hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
	hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
	hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq, hclsyntax.TokenOBrack, hclsyntax.TokenTemplateControl,
}

// withinLimits reports whether src is safe to parse.
func (r *report) withinLimits(name string, src []byte) bool {
	type level struct {
		closer    hclsyntax.TokenType
		operators int // counted when it opened
	}
	open, count := []level{{closer: hclsyntax.TokenNil}}, 0
	tokens, _ := hclsyntax.LexConfig(src, name, hcl.InitialPos) // the parser reports the same errors
	for _, token := range tokens {
		if slices.Contains(operators, token.Type) {
			count++
		}
		inner := open[len(open)-1]
		switch closer, opens := closers[token.Type]; {
		case opens:
			open = append(open, level{closer, count})
		case token.Type == inner.closer && len(open) > 1:
			open, count = open[:len(open)-1], inner.operators
		case token.Type == hclsyntax.TokenComma, token.Type == hclsyntax.TokenEqual:
			count = inner.operators
		case token.Type == hclsyntax.TokenNumberLit && hasHugeExponent(token.Bytes):
			r.errorf(token.Range, "Number out of range", "An exponent may have two digits at most.")
			return false
		}
		if len(open)-1 > maxDepth || count > maxOperators {
			r.errorf(token.Range, "Expression too deep",
				"The limits are %d levels of nesting and %d operators. Split it into locals.", maxDepth, maxOperators)
			return false
		}
	}
	return true
}

// hasHugeExponent spots a number that would take minutes to write out in full.
func hasHugeExponent(number []byte) bool {
	_, exponent, _ := bytes.Cut(bytes.ToLower(number), []byte("e"))
	return len(bytes.TrimLeft(exponent, "+-")) > 2
}
