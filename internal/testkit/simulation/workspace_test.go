package simulation_test

import (
	"fmt"

	"github.com/mergelens/mergelens/internal/spec"
)

// A workspace is what the user has declared.
type workspace struct {
	declared []declaration
	trigger  spec.Trigger
	post     spec.PostMode
	prompt   string
	perDay   int

	draftsAnswers bool
}

type declaration struct {
	repo    *repository // that the user means
	name    string
	consent bool
}

const attempts = 2

func (w workspace) spec() *spec.Workspace {
	account, reviewer := &spec.Account{User: user, Host: host}, &spec.Reviewer{Type: "model", Name: "main"}
	consent := spec.Consent{Recipient: recipient, Accounts: []string{account.String()}}
	settings := spec.DefaultSettings()
	settings.Trigger, settings.Post, settings.Prompt = w.trigger, w.post, w.prompt
	settings.Teams = []string{team}
	if w.draftsAnswers {
		settings.Replies = spec.RepliesDraft
	}
	var repos []*spec.Repository
	for _, d := range w.declared {
		repos = append(repos, &spec.Repository{Name: d.name, Account: account, Reviewer: reviewer, Settings: settings})
		if d.consent {
			consent.Repositories = append(consent.Repositories, host+"/"+d.name)
		}
	}
	ws := &spec.Workspace{
		Accounts: []*spec.Account{account}, Reviewers: []*spec.Reviewer{reviewer}, Repositories: repos,
		// With one account and one change at a time, a run has a single thread of calls.
		Limits: spec.Limits{Concurrency: 1, ReviewsPerDay: w.perDay, Attempts: attempts},
	}
	ws.Allow(consent)
	return ws
}

func (h *history) setTrigger() {
	h.workspace.trigger = pick(h, spec.OnRequest, spec.OnRequest, spec.OnPush, spec.OnOpen)
	h.note("trigger set", "to %s", h.workspace.trigger)
}

func (h *history) setPost() {
	modes := []spec.PostMode{spec.PostAuto, spec.PostAuto, spec.PostAuto, spec.PostManual}
	if h.forge.Unsent {
		modes = append(modes, spec.PostPending)
	}
	h.workspace.post = pick(h, modes...)
	h.note("post set", "to %s", h.workspace.post)
}

func (h *history) setPrompt() {
	h.workspace.prompt = fmt.Sprint("prompt ", h.forge.next())
	h.note("prompt set", "")
}

func (h *history) setConsent() {
	d := &h.workspace.declared[h.rand.IntN(len(h.workspace.declared))]
	if d.consent = !d.consent; d.consent {
		h.note("consent given", "%s", d.name)
	} else {
		h.note("consent withdrawn", "%s", d.name)
	}
}

// followRenames declares each repository under its present name, with consent.
func (h *history) followRenames() {
	for i, d := range h.workspace.declared {
		if d.name != d.repo.name || !d.consent {
			h.workspace.declared[i] = declaration{repo: d.repo, name: d.repo.name, consent: true}
			h.note("declared anew", "%s", d.repo.name)
		}
	}
}
