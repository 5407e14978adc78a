package checks

import (
	"cmp"
	"context"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
)

var (
	// notAnError matches the other things that compilers say about a line.
	notAnError = lazy.Compile(`^(?:warning|note|help|information)\b`)
	// unresolved matches what tsc, mypy and pyright say of right code if a dependency or
	// a generated file is missing, or if the project is compiled with other options.
	unresolved = lazy.Compile(`\bTS(?:2307|2503|2580|2582|2591|2593|2688|2792|2875|6142|6305|7016|7026|17004)\b` +
		`|\[import(?:-not-found|-untyped)?\]$|reportMissing(?:Imports|TypeStubs|ModuleSource)`)
	// untyped matches the errors that follow where an import has no types.
	untyped = lazy.Compile(`\bTS(?:7006|7031|18046)\b|\[(?:no-any-return|no-any-unimported|untyped-decorator)\]$|has type "Any"`)
)

// excuseUnresolved puts down to the sandbox the errors that a missing module explains,
// if the base misses one too or the install is known to be incomplete.
func (j *judgement) excuseUnresolved(base baseResult, incomplete bool) {
	if !slices.ContainsFunc(j.failures, func(f failure) bool { return f.Unresolved }) ||
		!incomplete && !slices.ContainsFunc(base.Failures, func(m mark) bool { return m.Unresolved }) {
		return
	}
	for i, f := range j.failures {
		if f.cause == pr.CauseChange && (f.Unresolved || untyped.Get().MatchString(f.name)) {
			j.failures[i].cause, j.lacking = pr.CauseSandbox, "it needs a module or a generated file that the sandbox does not have"
		}
	}
}

var (
	errorCode   = lazy.Compile(`\bTS\d+|\[[a-z-]+\]$|\breport[A-Z]\w+`)
	syntaxError = lazy.Compile(`\bTS1[01]\d\d\b|\[syntax\]$`)
)

// asBuildError adds to a diagnostic's mark what is known of a compiler's errors. A type checker
// reports all of them unless the syntax is wrong. Other compilers leave out the code that depends on an error.
func (m mark) asBuildError(d diagnostic) mark {
	m.Message, m.Unresolved = pr.DigestOf(errorCode.Get().FindString(d.message)), unresolved.Get().MatchString(d.message)
	if kind := language(d.printed); kind != ".ts" && kind != ".py" || syntaxError.Get().MatchString(d.message) {
		m.Reach = allTests
	}
	return m
}

// wouldReport reports whether a base whose build failed would have named an error if it had it.
// gone are those of its errors that the head lacks. One of them may have hidden the error, or be it in other words.
func (b baseResult) wouldReport(f failure, gone []mark) bool {
	return b.Status == pr.CheckFailed && !b.Cut && len(b.Failures) > 0 &&
		!slices.ContainsFunc(gone, func(m mark) bool { return m.Reach != itself || m.Suite == f.Suite && m.Message == f.Message })
}

// reported is what the earlier steps of a run have blamed on the change.
type reported struct {
	errors  map[place]bool  // of the builds
	unbuilt map[folder]bool // the projects whose build the change breaks
}

// withoutEchoes notes the errors of a build. From the judgement of a later step, it removes
// the failures that only repeat them, so that one fault gives one finding.
func (r reported) withoutEchoes(s step, j judgement) judgement {
	repeats := func(d diagnostic) bool { return r.errors[d.place] }
	broken := r.unbuilt[s.folder] || s.folder == folder{} && len(r.unbuilt) > 0
	j.failures = slices.DeleteFunc(slices.Clone(j.failures), func(f failure) bool {
		// The compiler may name more errors here than it did in the build.
		uncompiled := f.Test && f.title == "" || !f.Test && compileError.Get().MatchString(f.diagnostics[0].message)
		return slices.ContainsFunc(f.diagnostics, repeats) || broken && s.name != pr.Build && uncompiled
	})
	if s.name != pr.Build {
		if broken {
			j.whole = ""
		}
		return j
	}
	for _, f := range j.failures {
		if f.cause == pr.CauseChange && f.diagnostics[0].path != "" {
			r.errors[f.diagnostics[0].place] = true
		}
	}
	if j.has(pr.CauseChange) {
		r.unbuilt[s.folder] = true
	}
	return j
}

var compileError = lazy.Compile(`\(typecheck\)$|^error\[E\d+\]|^error TS\d+`)

// buildFindings returns a finding for each changed line that has errors or causes them elsewhere.
// The errors that no line explains share one without a path.
func (s *session) buildFindings(ctx context.Context, t *tree, j judgement) []pr.Finding {
	var sites []site
	errorsAt, lastIn := map[site][]string{}, map[string]site{}
	causes := newCauses(s.Snapshot.Files)
	for _, f := range j.failures {
		if f.cause != pr.CauseChange {
			continue
		}
		var at site
		if len(sites) < maxFindings && len(errorsAt[at]) < maxFailures {
			// An error that nothing explains most likely follows from the one before it in its file.
			d := f.diagnostics[0]
			at = cmp.Or(causes.find(ctx, t, d), lastIn[d.printed])
			lastIn[d.printed] = at
		}
		if errorsAt[at] == nil {
			sites = append(sites, at)
		}
		errorsAt[at] = append(errorsAt[at], f.name)
	}
	var findings []pr.Finding
	for _, at := range sites {
		messages := errorsAt[at]
		claim := pr.Claim{
			Path: at.path, Line: at.line, Side: at.side, Severity: buildWording.severity, Category: buildWording.category, Title: buildWording.here,
			Comment: "With this change, the build gives these errors, which the base does not have:" + quote(messages[:min(len(messages), maxListed)]...),
		}
		if at.path == "" {
			claim.Title = buildWording.fails
		}
		findings = append(findings, pr.Finding{Rule: string(pr.Build) + "/error", Claim: claim})
	}
	return findings
}
