package tools

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/agent"
)

// maxNamed is how many unread files or misplaced findings an objection names.
const maxNamed = 10

//go:embed submit.json
var submitSchema []byte

func submitTool() tool {
	return tool{
		Name: "submit_review", Acts: true, Call: (*session).submit,
		Description: "Hands in the whole review. Call it once, when your work is done, also when you found nothing. If it answers with an error, do" +
			" what the error says and submit the whole review again.",
		Schema: submitSchema,
	}
}

// submit sends a well-formed review back at most once, as each round costs money.
func (s *session) submit(_ context.Context, call agent.Call) (*agent.Page, error) {
	submission, err := decodeSubmission(call.Args)
	if err != nil {
		return nil, fmt.Errorf("not accepted: %w; correct that and submit the whole review again", err)
	}
	if !s.readCode && s.verifies() {
		return nil, errors.New("not accepted: you have read no code; check the candidates with diff and read_file, and submit again")
	}
	if !s.readCode {
		return nil, errors.New("not accepted: you have not read the diff; call diff with no path, read every page, and submit again")
	}
	s.findPaths(submission.Claims)
	if s.sentBack == nil {
		objections := slices.Concat(s.objectToUnread(), s.objectToAnchors(submission), s.objectToProofs(submission))
		if len(submission.faults) > 0 {
			objections = slices.Insert(objections, 0, "Correct this: "+firstFew(submission.faults, "; ")+".")
		}
		if len(objections) > 0 {
			s.sentBack = &Outcome{submission, s.unread()}
			return nil, fmt.Errorf("not accepted yet. %s Then submit the whole review again; it will be taken as it is", strings.Join(objections, " "))
		}
	}
	s.accepted = &submission
	return agent.Message("Accepted. Your part is done: stop now."), nil
}

// findPaths gives each claim the path that was meant.
func (s *session) findPaths(claims []Claim) {
	for i, c := range claims {
		if c.Path == "" && len(c.Candidates) > 0 && 0 < c.Candidates[0] && c.Candidates[0] <= len(s.Candidates) {
			c.Path = s.Candidates[c.Candidates[0]-1].Path
		}
		claims[i].Claim = s.Snapshot.WithPath(c.Claim)
	}
}

func (s *session) objectToUnread() []string {
	unread := s.unread()
	if len(unread) == 0 || s.calls >= s.budget {
		return nil
	}
	var paths []string
	for _, u := range unread {
		paths = append(paths, fmt.Sprintf("%.200q", u.Path))
	}
	return []string{fmt.Sprintf("You have not read all of %s. Call diff with no path and cursor %d, and read on to the last page.",
		firstFew(paths, ", "), s.diffs.firstUnserved())}
}

func (s *session) objectToAnchors(submission Submission) []string {
	var faults []string
	for _, claim := range submission.Claims {
		claim.Suggestion = nil // it has no bearing on the place
		if claim.Path == "" {
			faults = append(faults, fmt.Sprintf("finding %d: `path` is missing or empty", claim.number))
		} else if _, _, err := s.Snapshot.Interpret(claim.Claim); err != nil {
			faults = append(faults, fmt.Sprintf("finding %d: %v", claim.number, err))
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return []string{
		"Some findings have no place in the diff: " + firstFew(faults, "; ") + ".",
		"Give each the `line` and exact `quote` of a line that diff shows. Keep one that has no such line: it goes into the summary.",
	}
}

func firstFew(items []string, separator string) string {
	if more := len(items) - maxNamed; more > 0 {
		return fmt.Sprintf("%s%sand %d more", strings.Join(items[:maxNamed], separator), separator, more)
	}
	return strings.Join(items, separator)
}
