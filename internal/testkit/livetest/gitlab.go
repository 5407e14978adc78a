package livetest

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

type gitlabAPI struct {
	forge            *Forge
	author, reviewer person
	requests         string // the path of the project's merge requests
	self             gitlabUser
}

type gitlabUser struct{ ID int64 }

func newGitLab(f *Forge) repositoryAPI {
	s := f.settings
	root := s.BaseURL.JoinPath("api", "v4")
	reviewer := f.person(s.User, root, nil)
	return gitlabAPI{f, f.person(s.Author, root, nil), reviewer, "projects/" + url.PathEscape(s.Repository) + "/merge_requests", get[gitlabUser](reviewer, "user")}
}

type gitlabPullJSON struct {
	IID    int
	State  string
	Branch string `json:"source_branch"`
	Refs   struct {
		Base  string `json:"base_sha"`
		Start string `json:"start_sha"`
		Head  string `json:"head_sha"`
	} `json:"diff_refs"`
}

func (a gitlabAPI) create(title, head, base string) pr.Number {
	var created gitlabPullJSON
	a.author.call(http.MethodPost, a.requests, object{"title": title, "source_branch": head, "target_branch": base}, &created)
	return pr.Number(fmt.Sprint(created.IID))
}

func (a gitlabAPI) listOpen() map[pr.Number]string {
	open := map[pr.Number]string{}
	for _, p := range get[[]gitlabPullJSON](a.author, a.requests+"?state=opened") {
		open[pr.Number(fmt.Sprint(p.IID))] = p.Branch
	}
	return open
}

func (a gitlabAPI) pull(n pr.Number) pullAPI { return gitlabPull{a, a.requests + "/" + string(n)} }

type gitlabPull struct {
	gitlabAPI

	path string
}

func (p gitlabPull) shown() (head string, open bool) {
	shown := get[gitlabPullJSON](p.author, p.path)
	return shown.Refs.Head, shown.State == "opened" || shown.State == "locked"
}

func (p gitlabPull) update(in object)    { p.author.call(http.MethodPut, p.path, in, nil) }
func (p gitlabPull) addReviewer()        { p.update(object{"reviewer_ids": []int64{p.self.ID}}) }
func (p gitlabPull) Withdraw()           { p.update(object{"reviewer_ids": []int64{}}) }
func (p gitlabPull) Close()              { p.update(object{"state_event": "close"}) }
func (p gitlabPull) Comment(body string) { p.author.post(p.path+"/notes", object{"body": body}) }

func (p gitlabPull) merge() error {
	head, _ := p.shown()
	return p.author.try(http.MethodPut, p.path+"/merge", object{"sha": head}, nil)
}

func (p gitlabPull) ReviewByHand(body string) {
	p.reviewer.post(p.path+"/notes", object{"body": body})
	p.reviewer.post(p.path+"/approve", nil)
	// GitLab writes the system note in the background.
	p.forge.await(func() error {
		if !slices.ContainsFunc(get[[]gitlabNote](p.reviewer, p.path+"/notes"), func(n gitlabNote) bool { return n.System && n.Author == p.self }) {
			return errors.New("the approval has left no system note")
		}
		return nil
	})
}

func (p gitlabPull) StartUnsentReview(path, body string) {
	refs := get[gitlabPullJSON](p.reviewer, p.path).Refs
	p.reviewer.post(p.path+"/draft_notes", object{"note": body, "position": object{
		"position_type": "text", "base_sha": refs.Base, "start_sha": refs.Start, "head_sha": refs.Head, "old_path": path, "new_path": path, "new_line": 1,
	}})
}

type gitlabThread struct {
	ID    string
	Notes [1]gitlabNote
}

type gitlabNote struct {
	ID               int
	Author           gitlabUser
	Body             string
	Draft            string `json:"note"` // the body of a draft note
	System, Resolved bool
	Position         struct {
		Path    string `json:"new_path"`
		OldLine int    `json:"old_line"`
		NewLine int    `json:"new_line"`
	}
}

func (t gitlabThread) body() string { return t.Notes[0].Body }

func (n gitlabNote) comment() providertest.Comment {
	return placed(providertest.Comment{Path: n.Position.Path, Body: n.Body + n.Draft, Resolved: n.Resolved}, n.Position.OldLine, n.Position.NewLine)
}

// threads returns those that the reviewer began.
func (p gitlabPull) threads() []gitlabThread {
	all := get[[]gitlabThread](p.reviewer, p.path+"/discussions?per_page=100")
	return slices.DeleteFunc(all, func(t gitlabThread) bool { return t.Notes[0].System || t.Notes[0].Author != p.self })
}

func (p gitlabPull) Reply(text, body string)       { p.reply(p.author, text, body) }
func (p gitlabPull) ReplyByHand(text, body string) { p.reply(p.reviewer, text, body) }

func (p gitlabPull) reply(as person, text, body string) {
	for _, t := range containing(p.forge, text, p.threads(), gitlabThread.body) {
		as.post(p.path+"/discussions/"+t.ID+"/notes", object{"body": body})
	}
}

func (p gitlabPull) React(text string, r providertest.Reaction) { p.react(p.author, text, r) }
func (p gitlabPull) ReactAsReviewer(text string, r providertest.Reaction) {
	p.react(p.reviewer, text, r)
}

func (p gitlabPull) react(as person, text string, r providertest.Reaction) {
	name := map[providertest.Reaction]string{providertest.ThumbsUp: "thumbsup", providertest.ThumbsDown: "thumbsdown", providertest.Heart: "heart"}[r]
	for _, t := range containing(p.forge, text, p.threads(), gitlabThread.body) {
		as.post(fmt.Sprintf("%s/notes/%d/award_emoji", p.path, t.Notes[0].ID), object{"name": name})
	}
}

func (p gitlabPull) Resolve(text string) {
	for _, t := range containing(p.forge, text, p.threads(), gitlabThread.body) {
		p.author.call(http.MethodPut, p.path+"/discussions/"+t.ID, object{"resolved": true}, nil)
	}
}

// Published gives every comment the present head, since GitLab keeps no other.
func (p gitlabPull) Published() []providertest.Review {
	head, _ := p.shown()
	var pieces []providertest.Piece
	for _, t := range p.threads() {
		pieces = append(pieces, providertest.Piece{Comment: t.Notes[0].comment(), Commit: pr.Commit(head)})
	}
	for _, n := range get[[]gitlabNote](p.reviewer, p.path+"/draft_notes") {
		pieces = append(pieces, providertest.Piece{Comment: n.comment(), Commit: pr.Commit(head), Unsent: true})
	}
	return providertest.Group(pieces)
}
