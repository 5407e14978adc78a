package view

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// Versioned opens every JSON document.
type Versioned = jsondoc.Versioned

// A Document is a struct that embeds Versioned.
type Document = jsondoc.Document

// A private value holds stored types, and so is written as its public form.
type private interface{ public() Document }

// JSON writes a document.
func JSON(w io.Writer, doc Document) error {
	if p, ok := doc.(private); ok {
		doc = p.public()
	}
	return writeJSON(w, doc)
}

// writeJSON escapes ##[, which a runner of GitHub Actions would take for a command.
func writeJSON[T any](w io.Writer, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.ReplaceAll(text.String(), "##[", `#\u0023[`))
	return err
}

// A Run is a plan, and what came of it if any of it was carried out.
type Run struct {
	Versioned
	plan.Plan

	Results []plan.Outcome
}

func (r Run) public() Document { return jsondoc.Public[jsondoc.Run](r) }

// Failed reports whether anything could not be planned, or failed.
func (r Run) Failed() bool {
	return r.Plan.Failed() || slices.ContainsFunc(r.Results, func(o plan.Outcome) bool { return o.Result == plan.Failed })
}
