package pr

// Matches reports whether s, which is a pattern, stands for a repository. The pattern may
// start with the host.
func (s Selector) Matches(repository Address) bool {
	if s.host != "" {
		return s.host == repository.Host && MatchName(s.path, repository.Repo)
	}
	return MatchName(s.path, repository.Repo) || MatchName(s.path, repository.Host+"/"+repository.Repo)
}
