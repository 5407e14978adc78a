// Package highlight gives source code its syntax colours.
package highlight

import (
	"strings"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"github.com/mergelens/mergelens/internal/view/styled"
)

// MaxLine is the most bytes of a line that gets colours. Longer lines are
// generated ones, on which a lexer is slow.
const MaxLine = 1000

// Lines colours lines that follow each other in a file. It returns one for each,
// with the text of styled.Inert. What it cannot colour stays plain.
// The first call for a language loads its rules, which can take a tenth of a second.
func Lines(path string, lines []string) []styled.Line {
	var source strings.Builder
	for _, line := range lines {
		if len(line) <= MaxLine {
			source.WriteString(styled.Inert(line))
		}
		source.WriteByte('\n')
	}
	out := make([]styled.Line, len(lines))
	row := 0
	for _, token := range tokens(path, source.String()) {
		for part := range strings.Lines(token.Value) {
			text, ended := strings.CutSuffix(part, "\n")
			if row < len(out) && text != "" {
				out[row] = append(out[row], styleOf(token.Type).Of(text))
			}
			if ended {
				row++
			}
		}
	}
	// A lexer may stop early or drop text. The reader must still see all of the code.
	for i, line := range lines {
		if plain := (styled.Line{styled.Plain.Of(line)}); out[i].Text() != plain.Text() {
			out[i] = plain
		}
	}
	return out
}

func tokens(path, source string) (all []chroma.Token) {
	// A lexer panics when one of its rules takes too long. The tokens so far are kept.
	defer func() { _ = recover() }()
	lexer := lexers.Match(path)
	if lexer == nil {
		return nil
	}
	found, err := chroma.Coalesce(lexer).Tokenise(nil, source)
	if err != nil {
		return nil
	}
	for token := range found {
		all = append(all, token)
	}
	return all
}

// styleOf leaves out red, which means a removed line.
func styleOf(t chroma.TokenType) styled.Style {
	switch {
	case t == chroma.KeywordType, t == chroma.NameBuiltin, t == chroma.NameClass, t == chroma.NameAttribute:
		return styled.Cyan
	case t.InCategory(chroma.Keyword), t.InSubCategory(chroma.CommentPreproc), t == chroma.OperatorWord:
		return styled.Magenta
	case t.InCategory(chroma.Comment):
		return styled.Faint
	case t.InSubCategory(chroma.LiteralString):
		return styled.Green
	case t.InSubCategory(chroma.LiteralNumber), t == chroma.NameConstant, t == chroma.NameDecorator:
		return styled.Yellow
	case t == chroma.NameFunction, t == chroma.NameTag:
		return styled.Blue
	case t == chroma.GenericHeading, t == chroma.GenericSubheading, t == chroma.GenericStrong:
		return styled.Bold
	default:
		return styled.Plain
	}
}
