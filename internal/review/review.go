// Package review turns a pull request into the content of a draft: it takes a
// snapshot, runs the rules and the model on it, and selects what to say.
package review

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/review/analysis"
	"github.com/mergelens/mergelens/internal/review/analysis/arch"
	"github.com/mergelens/mergelens/internal/review/analysis/checks"
	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/clock"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// A Forge is what a review needs of a provider. It cannot write.
type Forge interface {
	Capabilities() pr.Capabilities
	Remote(ctx context.Context, p pr.PullRequest) (providers.Remote, error)
	Discussion(ctx context.Context, p pr.PullRequest) ([]pr.Thread, error)
}

// A PassStore keeps the finished passes of one pull request, so that a retry
// pays only for what is missing.
type PassStore interface {
	// Load returns nil if no pass has the id.
	Load(ctx context.Context, id pr.Digest) (json.RawMessage, error)
	Save(ctx context.Context, id pr.Digest, pass json.RawMessage) error
}

// A Job is one review to make. The caller has checked that there is consent.
type Job struct {
	PullRequest pr.PullRequest
	MergeBase   pr.Commit
	Forge       Forge
	Repository  *spec.Repository
	Reviewer    reviewers.Reviewer // nil for the rules alone
	Passes      PassStore          // nil to keep none
	Budget      float64            // the dollars left for this review; 0 for no limit

	// Second, if set, runs Repository.SecondReviewer, whose finders read the change
	// too. It shares the Budget, and counts for nothing without a Reviewer.
	Second reviewers.Reviewer
	// SecondDisclosure is to the runs of Second what Disclosure is to those of Reviewer.
	SecondDisclosure pr.Disclosure
	// MayRead reports whether consent covers the repository of an address for every
	// reviewer of this job. If it is nil, only the pull request's own may be read.
	MayRead func(pr.Address) bool

	// MaxChangedLines refuses a pull request that changes more lines in the files
	// that are for a model to read. 0 is no limit.
	MaxChangedLines int
	// NoFinders leaves out the finding passes. A model may still judge the architecture.
	NoFinders bool
	// Keep leaves the folder in which the checks ran.
	Keep bool

	// Baseline is the last complete review under the same settings, or zero for
	// a full review.
	Baseline pr.Baseline
	// Posted says that the account has earlier reviews of ours here.
	Posted bool
	// Remembered are the findings that earlier reviews posted, and those that the
	// user dropped, oldest first. With lost state, only the forge knows them.
	Remembered []pr.Finding

	// Disclosure has the Machine, Account and Consent of each model run.
	Disclosure pr.Disclosure
	// Working, if set, gets a run's disclosure each time that its model has read or
	// cost something more. An error ends the run.
	Working func(context.Context, pr.Disclosure) error
	// Secrets are masked in all that comes back, beside those of the reviewer
	// and those in the code.
	Secrets []secret.Value
	// Progress, if set, gets a short phrase for each step, one call at a time.
	Progress func(step string)
}

// Result is a finished review, and what it cost.
type Result struct {
	Content pr.Content
	Model   string // empty if none ran, or its name is not known
	Usage   pr.Usage
	ByModel bool   // a model wrote this review, now or in stored passes
	Kept    string // the folder of the checks, if the job keeps it

	// These are about Job.Second.
	SecondModel string
	BySecond    bool // one of its passes finished, now or in an earlier attempt
	// SecondFailure is why it did not finish. The review then went on without it, says
	// so in its summary, and does not approve.
	SecondFailure error
}

// A TooLargeError refuses a pull request that is over Job.MaxChangedLines. No check
// or model has run, and nothing was disclosed.
type TooLargeError = snapshot.TooLargeError

// A Runner makes reviews. It is safe for concurrent use.
type Runner struct {
	Cache snapshot.Cache
	Audit agent.AuditLog
	Clock clock.Clock
	// Slots has one for each reviewer process or run of the checks that may go on at
	// a time, in all reviews together. Without it, each review runs one at a time.
	Slots *semaphore.Weighted
	// BaseResults is the folder that remembers how checks went on merge bases. Empty remembers nothing.
	BaseResults string
	// Dependencies is the folder that caches the source of packages.
	Dependencies string
}

// Run reviews a pull request. The result has Model, Usage and Kept beside an
// error too. Among the errors are *TooLargeError, *snapshot.FetchError,
// *reviewers.UnavailableError, reviewers.ErrOverBudget and *providers.Error.
func (r *Runner) Run(ctx context.Context, job Job) (Result, error) {
	rv := r.newReview(job)
	content, err := rv.run(ctx)
	result := Result{
		Model: rv.first.model, Usage: rv.budget.Spent(), Kept: rv.kept,
		SecondModel: rv.second.model, BySecond: rv.second.finished, SecondFailure: rv.second.failure,
	}
	if err != nil {
		return result, rv.mask.error(err)
	}
	result.Content, result.ByModel = content, len(rv.toRead) > 0
	return result, nil
}

func (r *Runner) newReview(job Job) *review {
	rv := &review{Runner: r, Job: job, budget: agent.Budget{Limit: job.Budget}, listings: map[listingKey]listing{}}
	rv.first = reader{Reviewer: job.Reviewer, declared: job.Repository.Reviewer, disclosure: job.Disclosure}
	rv.second = reader{Reviewer: job.Second, declared: job.Repository.SecondReviewer, disclosure: job.SecondDisclosure}
	rv.mask.add(rv.credentials()...)
	return rv
}

// A review is a Job in progress.
type review struct {
	*Runner
	Job

	// These are settled before the first pass starts.
	mask    masker
	remote  providers.Remote
	snap    *snapshot.Snapshot
	report  analysis.Report
	rules   arch.Report
	checks  []pr.Check
	kept    string
	lab     *checks.Lab  // nil without a sandbox
	ruled   []pr.Finding // all that was found without a model, placed and masked
	memory  memory
	revised bool             // the author has changed something since the last review, so a finding may be fixed
	toRead  []*snapshot.File // what the finders share out
	since   pr.Commit        // set if that is only what changed after this head

	budget     agent.Budget
	discussion discussion
	fetched    forgeEvidence
	listings   map[listingKey]listing // passes do not use them

	mu            sync.Mutex // guards what the readers learn, and is held in a call of Progress
	first, second reader
}

// credentials are those of the job and of its reviewers. Neither reviewer may be shown the other's.
func (rv *review) credentials() []secret.Value {
	all := slices.Clone(rv.Secrets)
	for _, r := range []reviewers.Reviewer{rv.first.Reviewer, rv.second.Reviewer} {
		if r != nil {
			all = append(all, r.Secrets()...)
		}
	}
	return all
}

func (rv *review) run(ctx context.Context) (_ pr.Content, err error) {
	rv.progress("fetching")
	if err := rv.fetch(ctx); err != nil {
		return pr.Content{}, err
	}
	defer rv.snap.Close()
	defer func() { _ = rv.lab.Close() }() // a later run removes a folder that is left behind
	for _, step := range []func(context.Context) error{rv.checkImports, rv.narrow, rv.recall, rv.runRules} {
		if err := step(ctx); err != nil {
			return pr.Content{}, err
		}
	}
	said, err := rv.runPasses(ctx)
	if err != nil {
		return pr.Content{}, err
	}
	// From here on the review is paid for, so an interrupt must not lose it.
	interruptible := ctx
	ctx = context.WithoutCancel(ctx)
	findings, err := rv.selectFindings(ctx, said.Findings)
	if err != nil {
		return pr.Content{}, err
	}
	rv.buildSuggestions(interruptible, findings)
	content := pr.Content{
		Summary:  said.summary(),
		Findings: findings,
		Unusable: len(said.Unusable),
		Read:     len(rv.toRead) - len(said.Unread),
		Unread:   rv.withSkipped(said.Unread),
		Since:    rv.since,
		Earlier:  rv.followUps(ctx),
		Checks:   rv.checks,
		Verdict:  said.Verdict,
		Complete: rv.Reviewer != nil && !rv.NoFinders && !rv.secondFailed() && len(said.Unread) == 0 && len(said.Unusable) == 0,
	}
	if rv.Reviewer == nil {
		content.Read = len(rv.snap.Files) - len(content.Unread)
	}
	content.Architecture = rv.architecture(content, said.unjudged)
	return rv.decide(content), nil
}

// runRules finds all that needs no model.
func (rv *review) runRules(ctx context.Context) (err error) {
	rv.progress("running the rules")
	if rv.report, err = analysis.Run(ctx, rv.snap); err != nil {
		return err
	}
	rv.mask.add(rv.report.Secrets...)
	if err := rv.mask.addRemoved(ctx, rv.snap); err != nil {
		return err
	}
	lint, err := rv.runChecks(ctx)
	for _, f := range slices.Concat(rv.report.Findings, rv.rules.Findings, lint) {
		rv.ruled = append(rv.ruled, rv.locate(f))
	}
	return err
}

func (rv *review) fetch(ctx context.Context) (err error) {
	if rv.remote, err = rv.Forge.Remote(ctx, rv.PullRequest); err != nil {
		return err
	}
	rv.snap, err = rv.Cache.Fetch(ctx, snapshot.Source{
		Key:             rv.PullRequest.Key,
		Remote:          rv.remote,
		Head:            rv.PullRequest.Head,
		MergeBase:       rv.MergeBase,
		Base:            rv.PullRequest.Base,
		Ignore:          rv.Repository.Ignore,
		MaxChangedLines: rv.MaxChangedLines,
	})
	return err
}

// narrow settles what a model must read: what the author has changed since the
// baseline, or else the whole diff. It drops a reviewer that has no pass to run.
func (rv *review) narrow(ctx context.Context) error {
	if rv.NoFinders && !rv.needsArchitect() {
		rv.Reviewer = nil
	}
	if rv.Reviewer == nil {
		return nil
	}
	if rv.Baseline.Head != "" && !rv.mayForget() {
		files, ok, err := rv.snap.Since(ctx, rv.remote, rv.Baseline.Head, rv.Baseline.MergeBase)
		if err != nil || ok {
			rv.toRead, rv.since = forModel(files), rv.Baseline.Head
			return err
		}
	}
	rv.toRead = forModel(rv.snap.Files)
	return nil
}

// forModel returns what a model reads of files.
func forModel(files []*snapshot.File) (read []*snapshot.File) {
	for _, f := range files {
		if f.Skipped == "" {
			read = append(read, f.Abridged())
		}
	}
	return read
}

// withSkipped adds to the files that a model left unread those that it was not given,
// or was given only in part.
func (rv *review) withSkipped(unread []pr.Unread) []pr.Unread {
	named := map[string]bool{}
	for _, u := range unread {
		named[u.Path] = true
	}
	for _, f := range rv.snap.Files {
		why := f.Skipped
		if f.LeftOut != "" {
			why = "read without its " + f.LeftOut
		}
		// The rules also check what a model is spared.
		if checked := rv.Reviewer == nil && len(f.Hunks) > 0; why == "" || checked {
			continue
		}
		if path := rv.mask.text(f.Path); !named[path] {
			unread = append(unread, pr.Unread{Path: path, Why: why})
		}
	}
	return unread
}

func (rv *review) progress(step string) {
	rv.mu.Lock()
	defer rv.mu.Unlock()
	if rv.Progress != nil {
		rv.Progress(step)
	}
}
