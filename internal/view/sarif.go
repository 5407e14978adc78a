package view

import (
	"cmp"
	"io"
	"net/url"
	"slices"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

// These are the parts of SARIF 2.1.0 that a review fills in.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules,omitempty"`
	}
	sarifRule struct {
		ID string `json:"id"`
	}
	sarifInvocation struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifNotice `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotice struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		sarifNotice

		RuleID       string               `json:"ruleId"`
		Locations    []sarifLocation      `json:"locations,omitempty"`
		Fingerprints map[string]pr.Digest `json:"partialFingerprints"`
		Properties   struct {
			Severity pr.Severity    `json:"severity"`
			FoundBy  []string       `json:"found_by,omitempty"`
			Evidence pr.Evidence    `json:"evidence,omitempty"`
			Proof    *jsondoc.Proof `json:"proof,omitempty"`
		} `json:"properties"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region,omitzero"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine int `json:"startLine"`
		EndLine   int `json:"endLine"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// SARIF writes the findings that stand as a SARIF 2.1.0 log.
func SARIF(w io.Writer, c pr.Content, standing []pr.Finding, version string) error {
	run := sarifRun{Results: []sarifResult{}, Invocations: []sarifInvocation{{Successful: true, Notifications: sarifNotices(c)}}}
	driver := sarifDriver{Name: "mergelens", Version: version}
	for _, f := range standing {
		result := newSARIFResult(f)
		run.Results = append(run.Results, result)
		if rule := (sarifRule{result.RuleID}); !slices.Contains(driver.Rules, rule) {
			driver.Rules = append(driver.Rules, rule)
		}
	}
	run.Tool.Driver = driver
	return writeJSON(w, sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}})
}

func newSARIFResult(f pr.Finding) sarifResult {
	levels := map[pr.Severity]string{pr.Critical: "error", pr.Major: "error", pr.Minor: "warning", pr.Nit: "note", "": "note"}
	result := sarifResult{
		sarifNotice:  sarifNotice{levels[f.Severity], sarifText{join("\n\n", f.Title, f.Comment, comment.ProofStatement(f.Proof))}},
		RuleID:       cmp.Or(f.Rule, f.Category, "review"),
		Fingerprints: map[string]pr.Digest{"mergelens/v1": f.ID},
	}
	result.Properties.Severity, result.Properties.FoundBy = f.Severity, f.FoundBy
	result.Properties.Evidence, result.Properties.Proof = f.Evidence, jsondoc.Public[*jsondoc.Proof](f.Proof)

	path, side, region := f.Path, f.Side, sarifRegion{f.Line, max(f.Line, f.EndLine)}
	if a := f.Anchor; a != nil {
		path, side, region = a.Path, a.Side, sarifRegion{a.Start.Head, a.End.Head}
	}
	if path == "" {
		return result
	}
	var location sarifLocation
	location.Physical.Artifact.URI = (&url.URL{Path: path}).String()
	if side != pr.BaseSide && region.StartLine > 0 { // a deleted line has no place in the file
		location.Physical.Region = region
	}
	result.Locations = []sarifLocation{location}
	return result
}

// sarifNotices says what a log without results would otherwise hide.
func sarifNotices(c pr.Content) []sarifNotice {
	var notices []sarifNotice
	for _, check := range c.Checks {
		if check.Status != pr.CheckPassed {
			notices = append(notices, sarifNotice{"warning", sarifText{join(": ", string(check.Step), string(check.Status), check.Why)}})
		}
	}
	for _, file := range c.Unread {
		notices = append(notices, sarifNotice{"note", sarifText{file.Path + " was not read in full: " + file.Why}})
	}
	return notices
}
