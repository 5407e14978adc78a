package livetest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/providertest"
)

const bitbucketCloud = "bitbucket.org"

type bitbucketAPI struct {
	forge            *Forge
	author, reviewer person
	requests         string // the path of the repository's pull requests
	self             bitbucketUser
}

type bitbucketUser struct{ UUID, Nickname string }

func newBitbucket(f *Forge) repositoryAPI {
	s := f.settings
	root := s.BaseURL.JoinPath("2.0")
	if s.BaseURL.Host == bitbucketCloud {
		root = &url.URL{Scheme: "https", Host: "api." + bitbucketCloud, Path: "/2.0"}
	}
	as := func(l Login) person {
		return f.person(l, root, func(token string) string {
			return "Basic " + base64.StdEncoding.EncodeToString([]byte(l.Name+":"+token))
		})
	}
	return bitbucketAPI{f, as(s.Author), as(s.User), "repositories/" + s.Repository + "/pullrequests", get[bitbucketUser](as(s.User), "user")}
}

type bitbucketPage[T any] struct{ Values []T }

type bitbucketPullJSON struct {
	ID           int
	Title, State string
	Source       struct {
		Branch struct{ Name string }
		Commit struct{ Hash string }
	}
}

func (a bitbucketAPI) create(title, head, base string) pr.Number {
	var created bitbucketPullJSON
	a.author.call(http.MethodPost, a.requests, object{
		"title": title, "source": object{"branch": object{"name": head}}, "destination": object{"branch": object{"name": base}},
	}, &created)
	return pr.Number(fmt.Sprint(created.ID))
}

func (a bitbucketAPI) listOpen() map[pr.Number]string {
	open := map[pr.Number]string{}
	for _, p := range get[bitbucketPage[bitbucketPullJSON]](a.author, a.requests+"?state=OPEN").Values {
		open[pr.Number(fmt.Sprint(p.ID))] = p.Source.Branch.Name
	}
	return open
}

func (a bitbucketAPI) pull(n pr.Number) pullAPI {
	return bitbucketPull{a, a.requests + "/" + string(n)}
}

type bitbucketPull struct {
	bitbucketAPI

	path string
}

func (p bitbucketPull) shown() (head string, open bool) {
	shown := get[bitbucketPullJSON](p.author, p.path)
	return shown.Source.Commit.Hash, shown.State == "OPEN"
}

func (p bitbucketPull) setReviewers(users []object) {
	p.author.call(http.MethodPut, p.path, object{"title": get[bitbucketPullJSON](p.author, p.path).Title, "reviewers": users}, nil)
}

func (p bitbucketPull) addReviewer() { p.setReviewers([]object{{"uuid": p.self.UUID}}) }
func (p bitbucketPull) Withdraw()    { p.setReviewers([]object{}) }
func (p bitbucketPull) Close()       { p.author.post(p.path+"/decline", nil) }

func (p bitbucketPull) merge() error {
	return p.author.try(http.MethodPost, p.path+"/merge", object{"type": "pullrequest_merge_parameters", "merge_strategy": "merge_commit"}, nil)
}

func (p bitbucketPull) say(as person, body string, comment object) {
	comment["content"] = object{"raw": body}
	as.post(p.path+"/comments", comment)
}

func (p bitbucketPull) Comment(body string) { p.say(p.author, body, object{}) }

func (p bitbucketPull) ReviewByHand(body string) {
	p.say(p.reviewer, body, object{})
	p.reviewer.post(p.path+"/approve", nil)
}

func (p bitbucketPull) StartUnsentReview(path, body string) {
	p.say(p.reviewer, body, object{"pending": true, "inline": object{"path": path, "to": 1}})
}

type bitbucketComment struct {
	ID                 int64
	User               bitbucketUser
	Content            struct{ Raw string }
	Pending, Deleted   bool
	Parent, Resolution *struct{}
	Inline             struct {
		Path     string
		From, To int
	}
}

func (c bitbucketComment) body() string { return c.Content.Raw }

// comments returns the reviewer's, oldest first and without replies.
func (p bitbucketPull) comments() []bitbucketComment {
	all := get[bitbucketPage[bitbucketComment]](p.reviewer, p.path+"/comments?pagelen=100&fields=%2Bvalues.resolution.*").Values
	slices.SortFunc(all, func(a, b bitbucketComment) int { return cmp.Compare(a.ID, b.ID) })
	return slices.DeleteFunc(all, func(c bitbucketComment) bool { return c.User.UUID != p.self.UUID || c.Deleted || c.Parent != nil })
}

func (p bitbucketPull) Reply(text, body string)       { p.reply(p.author, text, body) }
func (p bitbucketPull) ReplyByHand(text, body string) { p.reply(p.reviewer, text, body) }

func (p bitbucketPull) reply(as person, text, body string) {
	for _, c := range containing(p.forge, text, p.comments(), bitbucketComment.body) {
		p.say(as, body, object{"parent": object{"id": c.ID}})
	}
}

const bitbucketCannotReact = "Bitbucket's API has no reactions"

func (p bitbucketPull) React(string, providertest.Reaction) { p.forge.tb.Fatal(bitbucketCannotReact) }
func (p bitbucketPull) ReactAsReviewer(string, providertest.Reaction) {
	p.forge.tb.Fatal(bitbucketCannotReact)
}

func (p bitbucketPull) Resolve(text string) {
	for _, c := range containing(p.forge, text, p.comments(), bitbucketComment.body) {
		p.author.post(fmt.Sprintf("%s/comments/%d/resolve", p.path, c.ID), nil)
	}
}

// Published gives every comment the present head, since Bitbucket keeps no other.
func (p bitbucketPull) Published() []providertest.Review {
	abbreviated, _ := p.shown()
	head := pr.Commit(p.forge.git("rev-parse", abbreviated))
	var pieces []providertest.Piece
	for _, c := range p.comments() {
		comment := placed(providertest.Comment{Path: c.Inline.Path, Body: c.body(), Resolved: c.Resolution != nil}, c.Inline.From, c.Inline.To)
		pieces = append(pieces, providertest.Piece{Comment: comment, Commit: head, Unsent: c.Pending})
	}
	return providertest.Group(pieces)
}
