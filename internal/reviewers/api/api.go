// Package api reviews with a model behind an HTTP API. One loop hands the model
// the tools of a pass, and a format for each API words the requests.
package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/reviewers/child"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/secret/trust"
)

// A Reviewer talks to one model on one server.
type Reviewer struct {
	declared  spec.Reviewer
	vendor    Vendor
	format    format
	route     route
	client    *http.Client
	quirks    quirks
	firstWait time.Duration // before a request is tried again
	since     func(time.Time) time.Duration
	located   atomic.Bool // the model is known to run at the recipient

	key     secret.Getter
	keyring secret.Keyring
	inEnv   string // the key, if it is in a variable
}

// New prepares a reviewer from its block and os.Environ. It contacts nothing.
func (v Vendor) New(declared *spec.Reviewer, env []string) (*Reviewer, error) {
	format, err := v.formatFor(declared)
	if err != nil {
		return nil, err
	}
	r := &Reviewer{declared: *declared, vendor: v, format: format, client: newClient(trust.Transport(declared.CAFile)), firstWait: time.Second, since: time.Since}
	if name := declared.Key.Env; name != "" {
		r.inEnv = strings.TrimSpace(child.ParseEnv(env)[name])
	}
	r.route = format.route(declared.BaseURL.String(), declared.Model)
	r.key = r.keyring.Getter(r.readKey)
	return r, nil
}

func (r *Reviewer) readKey(ctx context.Context) (secret.Value, error) {
	if r.declared.Key.IsZero() {
		return secret.Value{}, nil
	}
	key, err := r.declared.Key.Read(ctx)
	if err != nil {
		return key, child.NeedsUser("no API key: %v; set it, or say where it is with api_key_env, api_key_file or api_key_command", err)
	}
	return key, nil
}

// Recipient is the type and the API's host, as in "groq@api.groq.com".
func (r *Reviewer) Recipient() string { return r.declared.Type + "@" + r.declared.BaseURL.Host }

// Model is the model of the workspace.
func (r *Reviewer) Model() string { return r.declared.Model }

// Secrets has the key, unless it is a dummy too short to mask. One from a file or a
// command is there once it has been used.
func (r *Reviewer) Secrets() []secret.Value {
	keys := []string{r.inEnv}
	for _, key := range r.keyring.Values() {
		keys = append(keys, key.Reveal())
	}
	return child.Env{}.Secrets(keys...)
}

// Variables is empty: but for the key, the workspace says all.
func (*Reviewer) Variables() []string { return nil }

// Run runs one pass.
func (r *Reviewer) Run(ctx context.Context, pass reviewers.Request) (reviewers.Result, error) {
	if err := r.locate(ctx); err != nil {
		return reviewers.Result{}, child.Report(ctx, r.Recipient(), child.Unavailable(err), r.Secrets()...)
	}
	result, err := r.run(ctx, pass)
	return result, child.Report(ctx, r.Recipient(), err, append(r.Secrets(), pass.Tools.Token)...)
}

// locate makes sure that the code goes no further than the recipient: Ollama serves
// models of other hosts under any name.
func (r *Reviewer) locate(ctx context.Context) error {
	if r.format != (ollama{}) || r.located.Load() {
		return nil
	}
	_, err := r.showOllama(ctx)
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return r.explain(refusal)
	}
	r.located.Store(err == nil)
	return err
}

func (r *Reviewer) run(ctx context.Context, pass reviewers.Request) (reviewers.Result, error) {
	tools, err := openTools(ctx, pass.Tools)
	if err != nil {
		return reviewers.Result{}, fmt.Errorf("connect to mergelens's tools: %w", err)
	}
	defer tools.session.Close()
	s := &session{reviewer: r, pass: pass, toolbox: tools}
	s.window = newContextWindow(s.request(nil), r.replyLimit())
	err = s.run(ctx)
	return s.result, err
}

// Check asks the server something that is free, and needs the key.
func (r *Reviewer) Check(ctx context.Context) (reviewers.Status, error) {
	status := reviewers.Status{Path: r.declared.BaseURL.String(), Login: "no key"}
	if !r.declared.Key.IsZero() {
		status.Login = "API key in " + r.declared.Key.String()
	}
	var err error
	if r.format == (ollama{}) {
		err = r.checkOllama(ctx)
	} else {
		_, err = r.call(ctx, r.route.probe, nil)
	}
	if refusal, ok := errors.AsType[*statusError](err); ok {
		if err = r.explain(refusal); r.mayStillWork(refusal) {
			err = nil
		}
	}
	return status, child.Report(ctx, r.Recipient(), child.Unavailable(err), r.Secrets()...)
}

// mayStillWork reports whether a pass may work although a probe was refused: a gateway
// need not list its models, and a key may be good for nothing but asking them.
func (r *Reviewer) mayStillWork(e *statusError) bool {
	return e.unknownPath() && r.declared.BaseURL.Host != r.vendor.Type.API.KeyHost || e.says(`missing scopes`)
}
