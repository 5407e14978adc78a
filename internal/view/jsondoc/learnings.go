package jsondoc

import (
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// Learnings is the document of `learn -list`.
type Learnings struct {
	Versioned

	Learnings []Learning `json:"learnings"`
}

// A Learning is one line that reviews follow.
type Learning struct {
	Scope   string `json:"scope"` // "all", or the address of a repository or a pattern
	Account string `json:"account,omitempty"`
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"` // absent for a line of the learnings setting
	Text    string `json:"text"`
}

// OfLearnings lists the lines of some files and settings.
func OfLearnings(sources []spec.Learnings) Learnings {
	doc := Learnings{Learnings: []Learning{}}
	for _, source := range sources {
		l := Learning{Scope: "all", File: source.File}
		if repo := source.Repository; repo != nil {
			l.Scope, l.Account = repo.Address().String(), repo.Account.String()
		}
		for _, line := range source.Lines {
			l.Line, l.Text = line.Line, line.Text
			doc.Learnings = append(doc.Learnings, l)
		}
	}
	return doc
}

// Proposals is the document of `learn -suggest`.
type Proposals struct {
	Versioned

	Proposals []Proposal `json:"proposals"`
	Errors    []string   `json:"errors,omitempty"` // one for each repository that failed
}

// A Proposal is a change to a repository's learnings. It has not been made.
type Proposal struct {
	Repository string   `json:"repository"`
	Account    string   `json:"account"`
	File       string   `json:"file"`
	Add        string   `json:"add,omitempty"`
	Remove     []string `json:"remove,omitempty"`
	Why        string   `json:"why"`
	Evidence   []Lesson `json:"evidence"`
}

// A Lesson is a finding on which a Proposal rests.
type Lesson struct {
	Address string        `json:"address"`
	Kind    pr.LessonKind `json:"kind"`
	Path    string        `json:"path"`
	Line    int           `json:"line"`
	Title   string        `json:"title,omitempty"`
	Comment string        `json:"comment"`
	URL     string        `json:"url,omitempty"`
}

// OfProposal describes a proposal for a repository's own learnings.
func OfProposal(own spec.Learnings, p pr.Proposal) Proposal {
	doc := Proposal{
		Repository: own.Repository.Address().String(), Account: own.Repository.Account.String(), File: own.File,
		Add: p.Add, Remove: p.Remove, Why: p.Why, Evidence: []Lesson{},
	}
	for _, l := range p.Evidence {
		doc.Evidence = append(doc.Evidence, Lesson{
			Address: l.Address.String(), Kind: l.Kind, Path: l.Path, Line: l.Line, Title: l.Title, Comment: l.Comment, URL: l.Thread.URL,
		})
	}
	return doc
}
