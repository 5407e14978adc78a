package spec

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/mergelens/mergelens/internal/sys/suggest"
)

// An Error lists the faults of a workspace, with any warnings among them.
type Error struct {
	Diagnostics Diagnostics
}

// Error gives a line for each diagnostic.
func (e *Error) Error() string {
	return strings.Join(mapped(e.Diagnostics, Diagnostic.String), "\n")
}

// Severity says whether a diagnostic stops a workspace from loading.
type Severity string

// The severities of a diagnostic.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// A Diagnostic is one fault or warning. Credentials in its text are masked.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
	Detail   string   `json:"detail,omitempty"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	Column   int      `json:"column,omitempty"`
	Snippet  string   `json:"snippet,omitempty"` // the source line

	subject *hcl.Range
	source  *hcl.File
}

func (d Diagnostic) String() string {
	if d.File == "" {
		return d.Summary + ": " + d.Detail
	}
	return fmt.Sprintf("%s:%d:%d: %s: %s", d.File, d.Line, d.Column, d.Summary, d.Detail)
}

// Diagnostics are in order of file and position.
type Diagnostics []Diagnostic

// Write prints each diagnostic with its source, as Terraform does.
func (ds Diagnostics) Write(w io.Writer, color bool) error {
	for _, d := range ds {
		diag := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: d.Summary, Detail: d.Detail, Subject: d.subject}
		if d.Severity == SeverityWarning {
			diag.Severity = hcl.DiagWarning
		}
		writer := hcl.NewDiagnosticTextWriter(w, map[string]*hcl.File{d.File: d.source}, 0, color)
		if err := writer.WriteDiagnostic(diag); err != nil {
			return err
		}
	}
	return nil
}

const (
	maxDiagnostics = 100 // the rest are counted
	maxSnippet     = 400 // bytes; a longer line is cut
)

// nowhere is the place of a fault that is in no file.
var nowhere hcl.Range

// A report gathers diagnostics, and the source to show beside them.
type report struct {
	diags   hcl.Diagnostics
	sources map[string]*hcl.File
	hidden  []hcl.Range // source that may hold a credential
}

func (r *report) addSource(name string, file *hcl.File) {
	if r.sources == nil {
		r.sources = map[string]*hcl.File{}
	}
	r.sources[name] = file
}

func (r *report) errorf(at hcl.Range, summary, format string, args ...any) {
	r.diags = r.diags.Append(&hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(format, args...), Subject: &at})
}

func (r *report) warnf(at hcl.Range, summary, format string, args ...any) {
	r.diags = r.diags.Append(&hcl.Diagnostic{Severity: hcl.DiagWarning, Summary: summary, Detail: fmt.Sprintf(format, args...), Subject: &at})
}

// err returns an *Error if anything worse than a warning was reported.
func (r *report) err() error {
	if !r.diags.HasErrors() {
		return nil
	}
	return &Error{Diagnostics: r.diagnostics()}
}

// diagnostics returns what was reported, in order, once each, and fit to show.
func (r *report) diagnostics() Diagnostics {
	if len(r.diags) == 0 {
		return nil
	}
	slices.SortFunc(r.diags, func(a, b *hcl.Diagnostic) int {
		return cmp.Or(byPosition(a, b), cmp.Compare(a.Detail, b.Detail))
	})
	// Each instance of a for_each finds the faults of its block again.
	r.diags = slices.CompactFunc(r.diags, func(a, b *hcl.Diagnostic) bool {
		return byPosition(a, b) == 0 && a.Detail == b.Detail
	})
	sources := r.maskedSources()
	var list Diagnostics
	for i, diag := range r.diags {
		if i == maxDiagnostics {
			rest := r.diags[i:]
			return append(list, Diagnostic{
				Severity: severityOf(rest...),
				Summary:  "Too many to show",
				Detail:   fmt.Sprintf("Correct the first %d to see the other %d.", i, len(rest)),
			})
		}
		list = append(list, newDiagnostic(diag, sources[subjectOf(diag).Filename]))
	}
	return list
}

func newDiagnostic(diag *hcl.Diagnostic, source *hcl.File) Diagnostic {
	// When a function rejects its arguments by panicking, cty appends the stack.
	detail, _, _ := strings.Cut(diag.Detail, "\ngoroutine ")
	d := Diagnostic{Severity: severityOf(diag), Summary: maskText(diag.Summary), Detail: maskText(detail)}
	if source == nil {
		return d
	}
	at := subjectOf(diag)
	d.File, d.Line, d.Column = at.Filename, at.Start.Line, at.Start.Column
	d.subject, d.source = &at, source

	offset := min(at.Start.Byte, len(source.Bytes))
	line, _, _ := bytes.Cut(source.Bytes[bytes.LastIndexByte(source.Bytes[:offset], '\n')+1:], []byte("\n"))
	d.Snippet = strings.ToValidUTF8(string(line[:min(len(line), maxSnippet)]), "")
	if len(line) > maxSnippet {
		d.source = nil // hcl would print all of it
	}
	return d
}

func severityOf(diags ...*hcl.Diagnostic) Severity {
	if hcl.Diagnostics(diags).HasErrors() {
		return SeverityError
	}
	return SeverityWarning
}

func subjectOf(diag *hcl.Diagnostic) hcl.Range {
	return *cmp.Or(diag.Subject, &nowhere)
}

func byPosition(a, b *hcl.Diagnostic) int {
	x, y := subjectOf(a), subjectOf(b)
	return cmp.Or(cmp.Compare(x.Filename, y.Filename), cmp.Compare(x.Start.Byte, y.Start.Byte))
}

func place(at hcl.Range) string {
	return fmt.Sprintf("%s line %d", filepath.Base(at.Filename), at.Start.Line)
}

func sentence(err error) string {
	text := err.Error()
	if !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?") {
		text += "."
	}
	if first := text[0]; 'a' <= first && first <= 'z' {
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// maxChoices is the most names that a message lists.
const maxChoices = 20

// fold returns the spelling under which equal names compare equal.
func fold(name string) string {
	return strings.ToLower(strings.TrimSpace(name))
}

// advice returns a sentence on what to write in place of name.
func advice(name string, choices []string) string {
	if best := suggest.Closest(name, choices); best != "" {
		return fmt.Sprintf("Did you mean %q?", best)
	}
	if len(choices) == 0 || len(choices) > maxChoices {
		return "Declare it, or correct the name."
	}
	return "Choose from: " + strings.Join(choices, ", ") + "."
}
