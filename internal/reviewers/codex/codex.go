// Package codex reviews with the Codex CLI, locked down to mergelens's tools.
package codex

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/spec"
)

const program = "codex"

// The files of a pass.
const (
	catalogFile = "catalog.json"
	systemFile  = "system.md"
)

// Kind describes Codex. Not every model takes every effort.
func Kind() reviewers.Kind {
	return reviewers.Kind{
		Name:      "codex",
		Title:     "Codex",
		Type:      spec.ReviewerType{Model: true, Efforts: []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}, Process: true},
		Program:   program,
		LoginHint: "unset it, and run `codex login` or give the provider an auth command in config.toml",
		New:       reviewers.Constructor(New),
	}
}

// A Reviewer runs Codex with the user's login, model and provider.
type Reviewer struct {
	child.Program

	recipient string
	config    config
	price     *pr.Price
	borrowing sync.Mutex
	symlink   func(target, link string) error
}

// New prepares a reviewer from its block, os.Environ and the user's config.toml.
func New(r *spec.Reviewer, env []string) (*Reviewer, error) {
	all := child.ParseEnv(env)
	c, err := loadConfig(all)
	if err != nil {
		return nil, err
	}
	allowed := all.Allow(slices.Concat(c.variables(), r.Env)...)
	c.Model, c.Effort = cmp.Or(r.Model, c.Model), cmp.Or(r.Effort, c.Effort)
	c.BaseURL = cmp.Or(c.BaseURL, allowed[baseURLVariable])
	recipient, err := c.recipient(allowed)
	if err != nil {
		return nil, err
	}
	allowed = allowed.With(c.provider.moveSecrets())
	secrets := allowed.Secrets(append(c.provider.secrets(allowed), c.loginSecrets()...)...)
	return &Reviewer{
		Program:   child.Program{Name: program, Advice: "install the Codex CLI, or add its folder to PATH", Env: allowed, Credentials: secrets},
		recipient: recipient,
		config:    c,
		price:     r.Price,
		symlink:   os.Symlink,
	}, nil
}

// Recipient is "codex", with the endpoint if that is not OpenAI's.
func (r *Reviewer) Recipient() string { return r.recipient }

// Model is the model of the workspace, or else of the user's config.toml.
func (r *Reviewer) Model() string { return r.config.Model }

// Variables names those that decide how the reviewer runs.
func (r *Reviewer) Variables() []string { return append(r.Program.Variables(), "CODEX_HOME") }

// Run runs one pass.
func (r *Reviewer) Run(ctx context.Context, pass reviewers.Request) (reviewers.Result, error) {
	return r.RunPass(ctx, pass, r.run)
}

func (r *Reviewer) run(ctx context.Context, folder *child.Folder, pass reviewers.Request) (reviewers.Result, error) {
	h, err := r.makeHome(ctx, folder)
	if err != nil {
		return reviewers.Result{}, err
	}
	models, err := r.readCatalog(ctx, folder, h.env)
	if err != nil {
		return reviewers.Result{}, err
	}
	// Codex does not say which model answered, so one is always named.
	model := cmp.Or(r.config.Model, models.defaultModel())
	choice := table{"model": model}
	if r.config.Effort == "" && models.takes(model, reviewers.DefaultEffort) {
		choice["model_reasoning_effort"] = reviewers.DefaultEffort
	}
	flags, err := configFlags(r.config.settings(), featuresOff(), lockDown(folder, pass.Tools), choice)
	if err := cmp.Or(err, folder.WriteJSON(catalogFile, models.withoutTools()), folder.Write(systemFile, pass.System)); err != nil {
		return reviewers.Result{}, err
	}

	args := slices.Concat([]string{
		"exec", "--json", "--skip-git-repo-check", "--ephemeral",
		"--ignore-user-config", "--ignore-rules",
		"--strict-config", // a renamed key then stops the run, where it would leave a tool on
	}, flags, []string{"-"})
	h.env[child.TokenVariable] = pass.Tools.Token.Reveal()
	s := &session{pass: pass, price: r.price, context: int64(len(pass.System)+len(pass.Prompt)) / reviewers.BytesPerToken}
	stopped, exit := child.Follow(ctx, folder, args, h.env, pass.Prompt, func(e event) error {
		h.withdraw()
		return s.handle(e)
	})
	return reviewers.Result{Model: model, Usage: s.usage, Reply: s.reply}, cmp.Or(stopped, s.failure(exit))
}
