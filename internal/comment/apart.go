package comment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
)

// RepliesApart returns the replies about the findings that summaries list, oldest first.
// These have no thread, so people answer them in comments on the whole pull request.
//
// A comment is about the finding whose title or words it repeats. Otherwise it counts only if
// it is by the author, mentions the user, or is in a thread of ours. It is then about the finding
// whose file it names, or else the one that we last wrote about.
func RepliesApart(threads []pr.Thread, author, user string) map[pr.Digest][]pr.Remark {
	s := &sorter{author: author, mention: "@" + strings.ToLower(user), replies: map[pr.Digest][]pr.Remark{}}
	threads = slices.DeleteFunc(slices.Clone(threads), func(t pr.Thread) bool { return t.Path != "" || len(t.Remarks) == 0 })
	// Forges count in seconds, so an answer can have the time of its summary.
	slices.SortStableFunc(threads, func(a, b pr.Thread) int {
		rank := func(t pr.Thread) int { return slices.Index([]bool{true, false}, opensWithSummary(t)) }
		return cmp.Or(a.Remarks[0].At.Compare(b.Remarks[0].At), rank(a)-rank(b))
	})
	for _, t := range threads {
		s.addThread(t)
	}
	for _, replies := range s.replies {
		slices.SortStableFunc(replies, func(a, b pr.Remark) int { return a.At.Compare(b.At) })
	}
	return s.replies
}

func opensWithSummary(t pr.Thread) bool {
	m, marked := ParseMarker(t.Remarks[0].Body)
	return t.Remarks[0].Own && marked && m.IsSummary()
}

// A sorter goes through the comments on a whole pull request, and gives each to its finding.
type sorter struct {
	author, mention string

	listed  []Recalled // by the summaries so far, the newest summary first
	topic   pr.Digest  // the finding that was last written about, if any
	replies map[pr.Digest][]pr.Remark
}

func (s *sorter) addThread(t pr.Thread) {
	remarks := t.Remarks
	_, answers := ParseReply(remarks[0].Body)
	ours := answers && remarks[0].Own
	if opensWithSummary(t) {
		listed := Recall([]pr.Thread{t})
		s.listed, s.topic, remarks = append(listed, s.listed...), "", remarks[1:]
		if ours = len(listed) > 0; ours {
			s.topic = listed[0].Finding
		}
	}
	for _, r := range remarks {
		if r.Own {
			s.addOwn(r, ours)
		} else if finding := s.subjectOf(r, ours); finding != "" {
			s.replies[finding] = append(s.replies[finding], r)
		}
	}
}

// addOwn takes a comment that the user wrote by hand for the answer to all that wait.
func (s *sorter) addOwn(r pr.Remark, inOurThread bool) {
	if m, marked := ParseReply(r.Body); marked {
		s.topic, s.replies[m.Finding] = m.Finding, append(s.replies[m.Finding], r)
		return
	}
	if _, marked := ParseMarker(r.Body); marked {
		return
	}
	var answered []pr.Digest
	for _, f := range s.listed {
		waits := len(pr.FindingThread{Replies: s.replies[f.Finding]}.Unanswered()) > 0
		if waits || inOurThread && f.Finding == s.topic && !slices.Contains(answered, f.Finding) {
			answered, s.replies[f.Finding] = append(answered, f.Finding), append(s.replies[f.Finding], r)
		}
	}
	if s.topic = ""; len(answered) > 0 {
		s.topic = answered[0]
	}
}

// subjectOf returns the finding that another person's comment is about, if any.
func (s *sorter) subjectOf(r pr.Remark, inOurThread bool) pr.Digest {
	if r.Bot {
		return ""
	}
	body := strings.ToLower(r.Body)
	first := func(part func(Recalled) string) pr.Digest {
		for _, f := range s.listed {
			if text := strings.ToLower(part(f)); text != "" && strings.Contains(body, text) {
				return f.Finding
			}
		}
		return ""
	}
	quoted := cmp.Or(first(func(f Recalled) string { return f.Title }), first(func(f Recalled) string { return titleOf(f.Body) }))
	if quoted != "" || !inOurThread && !strings.EqualFold(r.Author, s.author) && !s.mentionsUser(body) {
		return quoted
	}
	return cmp.Or(first(func(f Recalled) string { return f.Path }), s.topic)
}

func (s *sorter) mentionsUser(body string) bool {
	return slices.ContainsFunc(strings.Fields(body), func(word string) bool { return strings.Trim(word, "(),.:;!?") == s.mention })
}
