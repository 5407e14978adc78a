package gitea

import (
	"cmp"
	"context"
	"slices"
	"strings"

	markers "github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/pr"
)

// A place is a line of one side of a file. It does not move with a push.
type place struct {
	path       string
	base, head int
}

// An inlineComment is a comment with the review that Gitea has filed it under.
type inlineComment struct {
	comment

	review review
}

func (c inlineComment) place() place { return place{c.Path, c.BaseLine, c.HeadLine} }

// addedLater reports whether the comment joined its review after that was submitted.
// Times are whole seconds, so the ids decide within one second.
func (c inlineComment) addedLater() bool {
	submission := commentIn(c.review.URL)
	return c.User.ID != c.review.User.ID || c.At.After(c.review.Updated) || submission != 0 && c.ID > submission
}

type thread struct {
	pr.Thread

	first inlineComment
}

// A filing is all that one review holds at one place.
type filing struct {
	review id
	at     place
}

// A threadSet sorts inline comments into threads, because Gitea records none.
//
// A reply from the browser is filed under the review that it answers. A reply through the
// API is a new review with a comment at the same place. If a reply could answer several
// comments at one place, and nothing tells which, each of their threads has it.
type threadSet struct {
	self   user
	author string // of the pull request

	begunBy map[id][]*thread // by review
	at      map[place][]*thread
	filed   map[filing][]*thread
}

// inlineThreads reads the comments of all published reviews, with a call for each review.
func (p *Provider) inlineThreads(ctx context.Context, self user, pull pr.PullRequest, rows []review) (*threadSet, error) {
	var all []inlineComment
	for _, row := range rows {
		if row.State == pending {
			continue
		}
		comments, err := p.inlineComments(ctx, pull.Address, row)
		if err != nil {
			return nil, err
		}
		for _, c := range comments {
			all = append(all, inlineComment{c, row})
		}
	}
	slices.SortFunc(all, func(a, b inlineComment) int { return cmp.Compare(a.ID, b.ID) })
	s := &threadSet{self: self, author: pull.Author, begunBy: map[id][]*thread{}, at: map[place][]*thread{}, filed: map[filing][]*thread{}}
	for _, c := range all {
		s.add(c)
	}
	return s, nil
}

func (s *threadSet) add(c inlineComment) {
	key := filing{c.review.ID, c.place()}
	likely := s.filed[key]
	switch {
	case len(likely) > 0 && c.addedLater():
		s.reply(c, likely)
	case s.answers(c):
		s.filed[key] = s.reply(c, s.latest(c))
	default:
		// The page shows these as one conversation, and marks only its first comment as resolved.
		resolved := c.Resolver != nil || len(likely) > 0 && likely[0].Resolved
		t := &thread{first: c, Thread: pr.Thread{
			ID: c.ID.String(), Path: c.Path, Line: cmp.Or(c.HeadLine, c.BaseLine), Resolved: resolved, Remarks: []pr.Remark{c.remark(s.self)},
		}}
		s.begunBy[c.review.ID] = append(s.begunBy[c.review.ID], t)
		s.at[key.at] = append(s.at[key.at], t)
		s.filed[key] = append(slices.Clip(likely), t)
	}
}

// answers reports whether a comment that was submitted with its review is a reply.
func (s *threadSet) answers(c inlineComment) bool {
	earlier := s.latest(c)
	switch {
	case len(earlier) == 0:
		return false
	case c.User.ID == s.self.ID:
		return c.review.bare()
	default:
		// Another reviewer may write about other code that has come to have this line's number.
		return c.review.Body == "" || c.User.Login == s.author || c.Blame == earlier[0].first.Blame
	}
}

// latest returns the threads that the last other review has begun at a comment's place.
// A review of the comment's own commit goes before later ones.
func (s *threadSet) latest(c inlineComment) []*thread {
	threads := only(s.at[c.place()], func(t *thread) bool { return t.first.review.ID != c.review.ID })
	if same := only(threads, func(t *thread) bool { return t.first.review.Commit == c.review.Commit }); len(same) > 0 {
		threads = same
	}
	return only(threads, func(t *thread) bool { return t.first.review.ID == threads[len(threads)-1].first.review.ID })
}

// reply adds a comment to the thread that it names, or else to the likely ones. It returns those that got it.
func (s *threadSet) reply(c inlineComment, likely []*thread) []*thread {
	remark, here := c.remark(s.self), s.at[c.place()]
	for _, among := range [][]*thread{likely, here} {
		if named := only(among, func(t *thread) bool { return t.namedBy(remark) }); len(named) == 1 {
			likely = named
			break
		}
	}
	if remark.Own && len(likely) == 1 {
		likely[0].claimReplies(here)
	}
	for _, t := range likely {
		t.Remarks = append(t.Remarks, remark)
	}
	return likely
}

// namedBy reports whether a reply has the marker of the thread's finding, or quotes the thread.
func (t *thread) namedBy(reply pr.Remark) bool {
	if answer, ok := markers.ParseReply(reply.Body); ok && reply.Own {
		opening, _ := markers.ParseMarker(t.first.Body)
		return opening.Finding == answer.Finding
	}
	for line := range strings.Lines(reply.Body) {
		quote, quoted := strings.CutPrefix(line, ">")
		if quote = strings.TrimSpace(quote); quoted && quote != "" {
			return slices.ContainsFunc(t.Remarks, func(r pr.Remark) bool { return strings.Contains(r.Body, quote) })
		}
	}
	return false
}

// claimReplies takes the thread's replies out of other threads, as the user has answered them in this one.
func (t *thread) claimReplies(others []*thread) {
	has := map[string]bool{}
	for _, r := range t.Remarks {
		has[r.ID] = true
	}
	for _, other := range others {
		if other != t {
			other.Remarks = slices.DeleteFunc(other.Remarks, func(r pr.Remark) bool { return has[r.ID] })
		}
	}
}

// find returns the thread with an id, or nil.
func (s *threadSet) find(threadID string) *thread {
	for _, threads := range s.begunBy {
		if i := slices.IndexFunc(threads, func(t *thread) bool { return t.ID == threadID }); i >= 0 {
			return threads[i]
		}
	}
	return nil
}

func only(threads []*thread, keep func(*thread) bool) []*thread {
	return slices.DeleteFunc(slices.Clone(threads), func(t *thread) bool { return !keep(t) })
}
