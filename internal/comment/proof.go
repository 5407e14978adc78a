package comment

import (
	"fmt"
	"path"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// FoldStart and FoldEnd are the lines around a test and its output, on a forge that can fold them.
const (
	FoldStart = "<details><summary>The test and its output</summary>"
	FoldEnd   = "</details>"
)

const proofLabel = "**Reproduced by mergelens.**"

// claimOfProof matches the label, however it is marked up.
var claimOfProof = lazy.Compile(`(?i)reproduced[\W_]+by[\W_]+mergelens`)

// withoutClaimOfProof keeps a model's text from posing as what mergelens saw.
func withoutClaimOfProof(text string) string {
	if shown := Visible(text); claimOfProof.Get().MatchString(shown) {
		return claimOfProof.Get().ReplaceAllString(shown, "Claimed by the reviewer")
	}
	return text
}

// A proof is the clean text that ends the comment of a reproduced finding. It is zero for any other.
type proof struct {
	statement string // one line
	details   string // the test and its output
}

// ProofStatement says what mergelens saw of a proof. It is empty for nil.
func ProofStatement(p *pr.Proof) string {
	if p == nil {
		return ""
	}
	control := "on the base"
	if p.PassedOn == pr.OnSuggestion {
		control = "with the suggested change applied"
	}
	return fmt.Sprintf("The test %s failed twice at the head of this change, and passed %s.", literal(p.Path), control)
}

func proofOf(f pr.Finding, can pr.Capabilities) proof {
	p := f.Proof
	if p == nil {
		return proof{}
	}
	details := clean(paragraphs(
		fenced(strings.TrimPrefix(path.Ext(Visible(p.Path)), "."), p.Content),
		"At the head, "+literal(p.Command)+" reported:",
		fenced("", beginning(p.Output)),
	))
	if !can.EscapesHTML {
		details = paragraphs(FoldStart, details, FoldEnd)
	}
	return proof{clean(proofLabel + " " + ProofStatement(p)), details}
}

// beginning returns the first lines of a failed test's output, which say what was expected.
func beginning(output string) string {
	var kept strings.Builder
	lines := 0
	for line := range strings.Lines(Visible(output)) {
		if lines++; lines > maxOutputLines || kept.Len()+len(line) > maxOutputBytes {
			return kept.String() + "…"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// within returns as much of p as fits in room bytes. Half a test would mislead, so it is whole or absent.
func (p proof) within(room int) string {
	if p.statement == "" {
		return ""
	}
	for _, text := range []string{paragraphs(p.statement, p.details), p.statement + " _There is no room to show it._", proofLabel} {
		if len(text) <= room {
			return text
		}
	}
	return ""
}

// roomFor returns the bytes that a block adds to a text.
func roomFor(block string) int {
	if block == "" {
		return 0
	}
	return len("\n\n") + len(block)
}

// cutProof splits off the proof that ends a comment, if there is one. The label does not count within code.
func cutProof(body string) (string, proof) {
	if !strings.Contains(body, proofLabel) {
		return body, proof{}
	}
	for block := parse(body).FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindParagraph {
			continue
		}
		if start := block.Lines().At(0).Start; strings.HasPrefix(body[start:], proofLabel) {
			statement, details, _ := strings.Cut(trimEnd(body[start:]), "\n\n")
			return trimEnd(body[:start]), proof{statement, details}
		}
	}
	return body, proof{}
}
