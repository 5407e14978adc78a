package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
)

// Observe finds candidates by searching and by scanning the first repositories,
// and then reads each one that is not settled, since the search index can be hours late.
func (p *Provider) Observe(ctx context.Context, q providers.Query) (providers.Observation, error) {
	var searches []*search
	var wg sync.WaitGroup
	wg.Go(func() { searches = p.search(ctx, q) })
	var watched map[string]versionNode
	var watchErr error
	wg.Go(func() { watched, watchErr = p.versions(ctx, watchedIDs(q)) })
	scans := p.scan(ctx, q.Repositories[:min(len(q.Repositories), scanned)])
	wg.Wait()

	o := &observer{
		p: p, scopes: map[string]providers.Scope{},
		requested: map[pr.Key]bool{}, changed: map[pr.Key]bool{}, byAddress: map[pr.Address]pr.Ref{},
	}
	for _, repo := range q.Repositories {
		o.scopes[strings.ToLower(repo.Name)] = repo.Scope
	}
	for _, ref := range q.Tracked {
		o.addCandidate(ref)
	}
	o.tracked = len(o.candidates)
	o.searched = !slices.ContainsFunc(searches, func(s *search) bool { return s.err != nil })
	for i, a := range scans {
		if err := o.addScan(ctx, q.Repositories[i], a); err != nil {
			return providers.Observation{}, err
		}
	}
	if len(o.unscanned) > 0 {
		o.addGap(fmt.Sprintf("Only the search index, which can be late, was read for %s: %v.", strings.Join(o.unscanned, ", "), o.scanErr))
	}
	for _, s := range searches {
		if err := o.addSearch(s); err != nil {
			return providers.Observation{}, err
		}
	}
	if o.UserID == "" { // no request was answered
		return providers.Observation{}, searches[0].err
	}
	if err := o.compareVersions(ctx, q, watched, watchErr); err != nil {
		return providers.Observation{}, err
	}
	if err := o.readCandidates(ctx); err != nil {
		return providers.Observation{}, err
	}
	if p.teamsDenied.Load() {
		o.addGap("The token may not see teams, so team requests are skipped; give it the read:org scope.")
	}
	return o.Observation, nil
}

// An observer builds one Observation.
type observer struct {
	providers.Observation

	p          *Provider
	scopes     map[string]providers.Scope // by the repository's name in lower case
	requested  map[pr.Key]bool            // so says the search index
	changed    map[pr.Key]bool            // watched ones, which are read whether or not they are in scope
	candidates []pr.Ref
	tracked    int // how many of the first candidates are read whether or not they are in scope
	byAddress  map[pr.Address]pr.Ref

	searched  bool     // no search has failed
	unscanned []string // the repositories whose scan failed through no fault of theirs
	scanErr   error    // why the first of them did
}

// addCandidate notes a pull request that may matter, unless it is noted already.
func (o *observer) addCandidate(ref pr.Ref) {
	known, ok := o.byAddress[ref.Address.Fold()]
	// Two ids at one address mean that the name has passed to another repository.
	if !ok || known.NodeID != "" && known.NodeID != ref.NodeID {
		o.byAddress[ref.Address.Fold()] = ref
		o.candidates = append(o.candidates, ref)
	}
}

func (o *observer) addGap(gap string) {
	if gap != "" && !slices.Contains(o.Gaps, gap) {
		o.Gaps = append(o.Gaps, gap)
	}
}

func (o *observer) addScan(ctx context.Context, repo providers.Repository, a answer[scanNode]) error {
	if providers.StopsAccount(a.err) {
		return a.err
	}
	o.UserID = cmp.Or(a.viewerID, o.UserID)
	passing := providers.Passing(a.err)
	if a.unasked || passing {
		o.unscanned, o.scanErr = append(o.unscanned, repo.Name), cmp.Or(o.scanErr, a.err)
		if passing { // with a status it has had its turn, and keeps no other from being scanned
			o.Repositories = append(o.Repositories, providers.RepositoryStatus{Declared: repo.Name, Err: a.err, Searched: o.searched})
		}
		return nil
	}
	node := a.value
	status := providers.RepositoryStatus{Declared: repo.Name, Name: node.NameWithOwner, ID: node.DatabaseID.String(), Err: a.err}
	if node.IsArchived {
		status.Err = archivedError(repo.Name)
	}
	o.Repositories = append(o.Repositories, status)
	if status.Err == nil {
		return o.addScanned(ctx, repo.Scope, node)
	}
	return nil
}

func (o *observer) addScanned(ctx context.Context, scope providers.Scope, node scanNode) error {
	name := strings.ToLower(node.NameWithOwner) // not the declared one after a rename
	o.scopes[name] = max(o.scopes[name], scope)
	for _, pull := range node.PullRequests.Nodes {
		requests, err := o.p.requests(ctx, pull.ReviewRequests.Nodes, nil)
		if providers.StopsAccount(err) {
			return err
		}
		// In doubt it is a candidate, so that the error is reported for it.
		if inScope(scope, len(requests) > 0 || err != nil, pull.ViewerLatestReview != nil) {
			pull.Repository = node.repositoryNode
			o.addCandidate(o.p.ref(pull.pullName, o.UserID))
		}
	}
	return nil
}

func (o *observer) addSearch(s *search) error {
	if providers.StopsAccount(s.err) {
		return s.err
	}
	o.UserID = cmp.Or(s.viewerID, o.UserID)
	o.addGap(s.gap())
	for _, h := range s.hits {
		ref := o.p.ref(h.pullName, o.UserID)
		if s.scope == providers.Requested {
			o.requested[ref.Key] = true
		}
		scope, declared := o.scopes[ref.Address.Fold().Repo]
		switch {
		case declared && s.scope <= scope:
			o.addCandidate(ref)
		case s.scope == providers.Requested:
			o.Elsewhere = append(o.Elsewhere, providers.Sighting{Ref: ref, Title: h.Title})
		case !declared:
			o.Beyond = append(o.Beyond, providers.Hit{Sighting: providers.Sighting{Ref: ref, Title: h.Title}, Scope: s.scope})
		}
	}
	return nil
}

func (o *observer) readCandidates(ctx context.Context) error {
	listed := map[pr.Key]bool{}
	for i, a := range o.p.details(ctx, o.candidates) {
		ref := o.candidates[i]
		pull, err := o.p.complete(ctx, ref, a)
		if providers.StopsAccount(err) {
			return err
		}
		if err != nil {
			// Each run would report a watched pull request that is gone.
			if gone := i >= o.tracked && o.changed[ref.Key] && providers.KindOf(err) == providers.NotFound; !gone {
				o.Unreadable = append(o.Unreadable, providers.Unreadable{Address: ref.Address, Err: err})
			}
			continue
		}
		if o.requested[pull.Key] && len(pull.Requests) == 0 {
			pull.Requests = unnamedTeamRequest(a.value.ReviewRequests.Nodes)
		}
		matters := pull.State == pr.Open && inScope(o.scopes[ref.Address.Fold().Repo], len(pull.Requests) > 0, len(pull.Reviews) > 0)
		if (matters || i < o.tracked || o.changed[pull.Key]) && !listed[pull.Key] {
			listed[pull.Key] = true
			o.PullRequests = append(o.PullRequests, pull)
		}
	}
	return nil
}
