package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/textfile/hidden"
)

// openMergeLensTool serves the reviewer scripts that were written for OpenMergeLens.
func openMergeLensTool() tool {
	return tool{Name: reviewers.OpenMergeLensTool, Unlisted: true, Call: (*session).callOldTool}
}

// oldTool is what a session remembers of the calls of openMergeLensTool.
type oldTool struct {
	diff         *agent.Document
	readMetadata bool
	served       map[oldPage]bool
}

// An oldPage is a page of a file, or without a path one of the diff.
type oldPage struct {
	path   string
	cursor int
}

func (s *session) callOldTool(ctx context.Context, call agent.Call) (*agent.Page, error) {
	if s.oldTool == nil {
		s.oldTool = &oldTool{diff: s.diffs.add(s.writeUnified, s.Files...), served: map[oldPage]bool{}}
	}
	if s.calls > s.budget {
		return nil, fmt.Errorf("all %d tool calls are spent; print your review now with what you have", s.budget)
	}
	var in struct {
		Operation, Path string
		Cursor          *uint16
	}
	decoder := json.NewDecoder(bytes.NewReader(call.Args))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&in) != nil {
		return nil, errors.New("the input takes only the strings `operation` and `path`, and the page index `cursor`")
	}
	page := oldPage{in.Path, int(*cmp.Or(in.Cursor, new(uint16)))}
	switch {
	case in.Operation == "metadata" && in.Path == "" && in.Cursor == nil:
		return s.metadata(ctx)
	case in.Operation == "cumulative_diff" && in.Path == "":
		return s.serveOldPage(s.oldTool.diff, page, "cumulative diff", "cumulative_diff again with")
	case in.Operation == "file_context" && in.Path != "":
		return s.fileContext(ctx, page)
	default:
		return nil, errors.New("`operation` must be metadata with nothing else, cumulative_diff with no `path`, or file_context with a `path`")
	}
}

// serveOldPage heads a page with the exact words that scripts go by.
func (s *session) serveOldPage(d *agent.Document, page oldPage, title, again string) (*agent.Page, error) {
	if page.cursor >= len(d.Pages()) {
		return nil, fmt.Errorf("there is no page at cursor %d; the last is at %d", page.cursor, len(d.Pages())-1)
	}
	served := d.Pages()[page.cursor]
	s.diffs.count(d, served)
	s.oldTool.served[page] = true
	number, next := page.cursor+1, "This is the final page."
	if number < len(d.Pages()) {
		next = fmt.Sprintf("Call %s cursor %d.", again, number)
	}
	heading := fmt.Sprintf("OpenMergeLens %s page %d/%d.\n%s\n\n", title, number, len(d.Pages()), next)
	return agent.Frame(func(text string) string { return heading + text }, served), nil
}

func (s *session) fileContext(ctx context.Context, page oldPage) (*agent.Page, error) {
	path := page.path
	if len(path) > agent.MaxRow || !fs.ValidPath(path) || strings.ContainsAny(path, "\\\x00\r\n") {
		return nil, errors.New("`path` must be relative to the repository's root, with / between names and no . or .. among them")
	}
	if s.oldTool.served[page] {
		return nil, errors.New("you have been given that page already")
	}
	if !s.exists(ctx, pr.HeadSide, path) {
		return nil, fmt.Errorf("there is no file %q at the head commit", path)
	}
	text, err := s.Snapshot.Read(ctx, pr.HeadSide, path)
	if err != nil {
		return nil, err
	}
	d := &agent.Document{Mask: s.mask, Source: agent.Source{Path: path}}
	if text == "" {
		d.Bare("") // an empty file has a page too
	}
	// These lines have no numbers, so one that is left out stays as an empty line.
	text = s.mask.Text(path, text)
	lines := slices.Collect(strings.Lines(text))
	shown := make([]string, len(lines))
	for _, line := range snapshot.Abridge(path, text) {
		shown[line.Head-1] = line.Text
	}
	for i, line := range lines {
		ending := line[len(strings.TrimRight(line, "\r\n")):]
		d.Bare(shown[i] + ending)
	}
	return s.serveOldPage(d, page, "file context for "+hidden.Spell(path)+",", "file_context again with the same path and")
}

// metadata has the shape of `gh pr view --json`, and beside it the background of
// the pass. Of the commits, only the head is known.
func (s *session) metadata(ctx context.Context) (*agent.Page, error) {
	d := &agent.Document{Mask: s.mask}
	if err := s.writeBackground(ctx, d); err != nil {
		return nil, err
	}
	pages := d.Pages() // first, so that its credentials are masked in the title and body too
	type object = map[string]any
	listed := s.Snapshot.Files
	if len(listed) > maxListed {
		listed = s.Files
	}
	files := make([]object, len(listed))
	for i, f := range listed {
		files[i] = object{"path": f.Path, "additions": f.Additions, "deletions": f.Deletions}
		if note := cmp.Or(f.Skipped, f.Note); note != "" {
			files[i]["note"] = note
		}
	}
	p := s.PullRequest
	number, _ := strconv.Atoi(string(p.Address.Number)) // 0 for a local branch
	var body strings.Builder
	for line := range strings.Lines(s.mask.Text("", p.Body)) {
		body.WriteString(agent.VisibleLine(line))
	}
	fields := object{
		"number": number, "title": hidden.Spell(s.mask.Text("", p.Title)), "body": body.String(),
		"baseRefName": hidden.Spell(p.BaseBranch), "headRefName": hidden.Spell(p.HeadBranch), "headRefOid": p.Head, "files": files,
		"commits": []object{{"oid": p.Head, "messageHeadline": "", "messageBody": "", "authors": []object{}}},
	}
	s.oldTool.readMetadata = true
	return agent.Frame(func(background string) string {
		fields["background"] = background
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(fields) // strings and numbers always encode
		return text.String()
	}, pages...), nil
}

var fencedBlock = lazy.Compile("(?ms)^[ \t]*```[^\n]*\n(.*?)^[ \t]*```")

// oldOutcome judges a pass by OpenMergeLens's rules: all must be read, and the
// first valid review wins, a fenced one before any other.
func (s *session) oldOutcome(answer string) (Outcome, error) {
	readAll := s.oldTool.readMetadata
	for cursor := range s.oldTool.diff.Pages() {
		readAll = readAll && s.oldTool.served[oldPage{cursor: cursor}]
	}
	if !readAll {
		return Outcome{}, fmt.Errorf("%w: it did not read the metadata and every page of the diff", ErrNoReview)
	}
	var attempts []string
	for _, block := range fencedBlock.Get().FindAllStringSubmatch(answer, -1) {
		fenced, _ := reviewsIn(block[1]) // most blocks hold none
		attempts = append(attempts, fenced...)
	}
	anywhere, err := reviewsIn(answer)
	var flawed *Submission
	for _, attempt := range slices.Concat(attempts, anywhere) {
		var review Submission
		if review, err = decodeOldReview([]byte(attempt)); err != nil {
			continue
		}
		s.findPaths(review.Claims)
		if len(review.faults) > 0 { // it may be the example from the prompt
			flawed = &review
		} else if flawed == nil || len(review.Claims) > 0 {
			return Outcome{review, s.unread()}, nil
		}
	}
	if flawed != nil {
		return Outcome{*flawed, s.unread()}, nil
	}
	return Outcome{}, fmt.Errorf("%w: its output: %w", ErrNoReview, err)
}

// decodeOldReview ignores further members, as OpenMergeLens does: a `suggestion` there
// may be prose, which must not be offered as code.
func decodeOldReview(data []byte) (Submission, error) {
	if !json.Valid(data) {
		return Submission{}, errors.New("it is not complete JSON with a list of `findings`")
	}
	review, err := decodeSubmission(data)
	review.Verdict = pr.NoVerdict
	for i, c := range review.Claims {
		review.Claims[i] = Claim{Claim: pr.Claim{Path: c.Path, Line: c.Line, Side: pr.HeadSide, Severity: c.Severity, Comment: c.Comment}}
	}
	return review, err
}
