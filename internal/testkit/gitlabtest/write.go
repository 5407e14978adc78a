package gitlabtest

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/forgetest"
)

const maxNote = 1_000_000 // characters

type position struct {
	lineNumbers

	Base    pr.Commit `json:"base_sha"`
	Start   pr.Commit `json:"start_sha"`
	Head    pr.Commit `json:"head_sha"`
	Type    string    `json:"position_type"`
	OldPath string    `json:"old_path"`
	NewPath string    `json:"new_path"`
	Range   *struct {
		Start rangeEnd `json:"start"`
		End   rangeEnd `json:"end"`
	} `json:"line_range"`
}

type lineNumbers struct {
	OldLine int `json:"old_line,omitempty"`
	NewLine int `json:"new_line,omitempty"`
}

type rangeEnd struct {
	lineNumbers

	Code string `json:"line_code"`
	Type string `json:"type"`
}

func (n lineNumbers) side() pr.Side {
	if n.NewLine == 0 {
		return pr.BaseSide
	}
	return pr.HeadSide
}

// areIn reports whether a line of the file's diff has exactly these numbers.
func (n lineNumbers) areIn(file *forgetest.File) bool {
	want := pr.Position{Base: n.OldLine, Head: n.NewLine}
	line := file.Line(n.side(), want.On(n.side()))
	return line != nil && line.Position == want
}

// coded returns the numbers in the line code.
func (e rangeEnd) coded(file *forgetest.File) (n lineNumbers) {
	_, _ = fmt.Sscanf(e.Code, fmt.Sprintf("%x_%%d_%%d", sha1.Sum([]byte(file.Path))), &n.OldLine, &n.NewLine) // a wrong code names no line
	return n
}

func (e rangeEnd) hasNumbers() bool { return e.lineNumbers != lineNumbers{} }

func (e rangeEnd) isIn(file *forgetest.File) bool {
	n := e.coded(file)
	return n.areIn(file) && (!e.hasNumbers() || e.lineNumbers == n) && (e.Type == "new" && n.OldLine == 0 || e.Type == "old" && n.OldLine > 0)
}

func (s RangeSupport) accepts(at *position) bool {
	r := at.Range
	return r == nil || s == WholeRanges || s == LineCodesOnly && !r.Start.hasNumbers() && !r.End.hasNumbers()
}

func createNote(c *call) (int, any) {
	var in struct{ Body string }
	if err := c.decode(&in); err != nil {
		return c.violation(err)
	}
	return c.create(in.Body, func(n *note) object { return c.mr.start(nil, n).notes[0].json() })
}

func createDiscussion(c *call) (int, any) {
	var in struct {
		Body     string
		Position position
	}
	if err := c.decode(&in); err != nil {
		return c.violation(err)
	}
	at := &in.Position
	v := forgetest.Find(c.mr.shown(), func(v *version) bool { return v.base == at.Base && v.start == at.Start && v.head == at.Head })
	if v == nil {
		return refuse(http.StatusInternalServerError, "Internal Server Error")
	}
	file := v.diff.File(at.NewPath)
	if at.Type != "text" || file == nil || file.OldPath != at.OldPath || !at.areIn(file) {
		return refuse(http.StatusBadRequest, `Bad request - Note {:line_code=>["can't be blank", "must be a valid line code"]}`)
	}
	if !c.s.ranges.accepts(at) {
		return http.StatusBadRequest, object{"message": object{"position": []string{"must be a valid json schema"}}}
	}
	if r := at.Range; r != nil && (!r.Start.isIn(file) || !r.End.isIn(file) || r.End.coded(file) != at.lineNumbers || r.Start == r.End) {
		return c.violation("GitLab would take this line_range, and show the wrong lines")
	}
	return c.create(in.Body, func(n *note) object { return c.mr.start(at, n).json() })
}

// create runs the quick actions in a body, and keeps the rest as a note.
func (c *call) create(body string, keep func(*note) object) (int, any) {
	if body == "" || utf8.RuneCountInString(body) > maxNote {
		return refuse(http.StatusBadRequest, `Bad request - Note {:note=>["is blank or too long"]}`)
	}
	if body = c.mr.runQuickActions(body); body == "" {
		return http.StatusAccepted, object{"summary": c.mr.quickActions}
	}
	return http.StatusCreated, keep(&note{by: reviewer, body: body})
}

func resolveDiscussion(c *call) (int, any) {
	var in struct{ Resolved bool }
	if err := c.decode(&in); err != nil {
		return c.violation(err)
	}
	t := forgetest.Find(c.mr.threads, func(t *thread) bool { return t.id == c.PathValue("id") })
	switch {
	case t == nil:
		return refuse(http.StatusNotFound, "Discussion Not Found")
	case t.at == nil, c.s.reporter:
		return refuse(http.StatusForbidden, "Forbidden")
	}
	if !in.Resolved {
		t.resolved = time.Time{}
	} else if t.resolved.IsZero() {
		t.resolved = c.s.now()
	}
	return http.StatusOK, t.json()
}
