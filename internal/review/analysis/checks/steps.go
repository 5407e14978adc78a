package checks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/spec"
)

// A step is a kind of check with its settings.
type step struct {
	spec.CheckStep
	wording // zero for a step that gives no findings

	name      pr.Step
	folder    folder
	runsTests bool
	detected  bool // the settings name no command
}

// steps returns those that are not skipped, in order.
func (j Job) steps() []step {
	return slices.DeleteFunc([]step{
		{name: pr.Install, CheckStep: j.Settings.Install},
		{name: pr.Build, CheckStep: j.Settings.Build, wording: buildWording},
		{name: pr.Test, CheckStep: j.Settings.Test, wording: testWording, runsTests: true},
		{name: pr.Lint, CheckStep: j.Settings.Lint, wording: lintWording},
	}, func(s step) bool { return s.Skip })
}

// stepsFor returns each step for each project, with its command. A command from the
// settings stands for the whole repository, so it runs once, in the top folder.
func (s *session) stepsFor(head *runner) []step {
	var steps []step
	for _, kind := range s.steps() {
		kind.detected = kind.Command == ""
		foundBelow := slices.ContainsFunc(s.folders[1:], func(f folder) bool { return head.projects[f].command(kind.name) != "" })
		for _, f := range s.folders {
			st := kind
			st.folder, st.Command = f, cmp.Or(kind.Command, head.projects[f].command(kind.name))
			switch isTop := f == (folder{}); {
			case !isTop && !kind.detected:
			case st.Command != "":
				steps = append(steps, st)
			case st.expected() && (isTop && !foundBelow || !isTop && !f.member && !s.hasMembers(f)):
				steps = append(steps, st) // to report that it is missing
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(steps), func(install step) bool {
		return install.name == pr.Install && install.folder != folder{} &&
			!slices.ContainsFunc(steps, func(st step) bool { return st.name != pr.Install && st.folder.installer() == install.folder })
	})
}

func (s *session) hasMembers(workspace folder) bool {
	return slices.ContainsFunc(s.folders, func(f folder) bool { return f.member && f.installer() == workspace })
}

// expected reports whether a project without this step is worth a mention. Many
// have nothing to install or to compile.
func (s step) expected() bool { return s.name == pr.Test || s.name == pr.Lint }

func (s step) notFound() pr.Check {
	why := fmt.Sprintf("no %[1]s command was found%[2]s; set %[1]s in a checks block", s.name, s.folder.where())
	return pr.Check{Step: s.name, Status: pr.CheckNotRun, Why: why}
}

// omittedCheck says that projects went unchecked, unless the settings' commands stand for them.
func (s *session) omittedCheck() []pr.Check {
	steps := s.steps()
	i := slices.IndexFunc(steps, func(st step) bool { return st.name != pr.Install && st.Command == "" })
	if s.omitted == 0 || i < 0 {
		return nil
	}
	why := fmt.Sprintf("the change touches %d projects, and only the %d that change most were checked; set the commands in a checks block to check all",
		maxProjects+s.omitted, maxProjects)
	return []pr.Check{{Step: steps[i].name, Status: pr.CheckNotRun, Why: why}}
}

func (j Job) notRun(why string) Report {
	var report Report
	for _, s := range j.steps() {
		// Nothing shows whether there is a build to detect, so it is named only if it is set or alone.
		if s.expected() || s.name == pr.Build && (s.Command != "" || j.Settings.Test.Skip && j.Settings.Lint.Skip) {
			report.Checks = append(report.Checks, pr.Check{Step: s.name, Command: s.Command, Status: pr.CheckNotRun, Why: plain(why)})
		}
	}
	return report
}
