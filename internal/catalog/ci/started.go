package ci

import "slices"

// MayBeOnAHead reports whether this process is a CI job that a push or a pull request may
// have started. Such a job is itself a part of that head's CI.
func MayBeOnAHead() bool {
	inCI := slices.ContainsFunc([]string{"CI", "GITHUB_ACTIONS", "GITLAB_CI", "JENKINS_URL", "TF_BUILD"}, func(name string) bool {
		return value(name) != "" && value(name) != "false"
	})
	return inCI && value("GITHUB_EVENT_NAME") != "schedule" && value("CI_PIPELINE_SOURCE") != "schedule"
}
