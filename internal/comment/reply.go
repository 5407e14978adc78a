package comment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/sys/lazy"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// The marker of a reply differs from that of a review, so a reply never counts as one.
const replyMarkerStart = "[mergelens:reply:"

const withdrawal = "I withdraw this comment. No change is needed for it."

var replyFields = lazy.Compile(`^([\w-]+):([\w-]+):([\w-]*):(withdrawn)?$`)

// A ReplyMarker says which finding a reply of ours is about.
type ReplyMarker struct {
	Post     pr.ID
	Finding  pr.Digest
	Words    pr.Digest // empty if the reply only withdraws the finding
	Withdraw bool
}

func (m ReplyMarker) line() string {
	fields := fmt.Sprintf("%s:%s:%s:", m.Post, m.Finding, m.Words)
	if m.Withdraw {
		fields += "withdrawn"
	}
	return replyMarkerStart + fields + markerEnd
}

// ParseReply reads the marker of a reply, by the rules of ParseMarker. It is to be
// believed only in a remark that is the account's own.
func ParseReply(body string) (ReplyMarker, bool) { return findMarker(body, parseReplyLine) }

func parseReplyLine(line string) (ReplyMarker, bool) {
	inner, starts := strings.CutPrefix(trimEnd(line), replyMarkerStart)
	inner, ends := strings.CutSuffix(inner, markerEnd)
	if !starts || !ends {
		return ReplyMarker{}, false
	}
	fields := replyFields.Get().FindStringSubmatch(inner)
	if fields == nil {
		return ReplyMarker{}, false
	}
	return ReplyMarker{Post: pr.ID(fields[1]), Finding: pr.Digest(fields[2]), Words: pr.Digest(fields[3]), Withdraw: fields[4] != ""}, true
}

// A Response is what a reply says about a finding. The caller has masked its secrets.
type Response struct {
	Finding  pr.Finding
	Message  string     // the user's own words
	Answer   *pr.Answer // if set, it is sent instead of a Message
	Withdraw bool
	// Apart says that the finding has no thread, so the reply must name it.
	Apart bool
}

// Text returns the words, before they are made fit to post.
func (r Response) Text() string {
	if r.Answer != nil {
		return strings.TrimSpace(r.Answer.Text)
	}
	return strings.TrimLeft(trimEnd(r.Message), "\r\n") // an indent may start a block of code
}

// Words returns the digest by which the same words are known again. It is empty if there are none.
func (r Response) Words() pr.Digest {
	if words := strings.Fields(Visible(r.Text())); len(words) > 0 {
		return pr.DigestOf(words...)
	}
	return ""
}

// Reply writes and marks the reply of a post. The user's words stay as they typed
// them, and a model's words only show text.
func Reply(post pr.ID, r Response, style Style) (string, error) {
	var heading, footer string
	if r.Apart {
		heading = about(r.Finding)
	}
	words := asTyped(r.Text())
	switch {
	case r.Words() == "":
		words = withdrawal
	case r.Answer != nil:
		words, footer = answerWords(*r.Answer, style.Attribution)
	}
	if room := roomIn(style.Capabilities.MaxBody) - roomFor(heading) - roomFor(footer); len(words) > room {
		return "", fmt.Errorf("the reply has %d bytes, and this forge takes %d; shorten it", len(words), room)
	}
	marker := ReplyMarker{Post: post, Finding: r.Finding.ID, Words: r.Words(), Withdraw: r.Withdraw}
	return paragraphs(heading, words, footer, marker.line()), nil
}

// about names a finding for a reader who does not see it above the reply.
func about(f pr.Finding) string {
	title := f.Title
	if title == "" {
		title = titleOf(f.Comment)
	}
	heading := "About my comment"
	if where := place(f.Path, f.Side, f.Line, f.EndLine); where != "" {
		heading += " on " + where
	}
	return "> " + heading + cleanLine(": ", textfile.Abridge(withoutClaimOfProof(title), maxTitle))
}

// answerWords returns a drafted answer as it is posted, and the line that says who wrote it.
func answerWords(a pr.Answer, user string) (words, footer string) {
	edited := a.Original != "" && a.Original != a.Text
	if edited && !hasWordsOf(a.Text, a.Original) {
		return asTyped(a.Text), ""
	}
	cleaning := clean
	if edited {
		cleaning = asReworded(a.Original)
	}
	words = cleaning(withoutClaimOfProof(a.Text))
	if user == "" {
		return words, ""
	}
	footer = attributionStart + publicName(user) + " by AI (" + writer(a.Origin.Reviewer, a.Origin.Model) + ") with mergelens"
	if edited {
		footer += "; " + publicName(user) + " edited it"
	}
	return words, footer + "._"
}

// OwnReply returns the marker of a remark that is a reply of ours about a finding.
func OwnReply(r pr.Remark, finding pr.Digest) (ReplyMarker, bool) {
	if !r.Own {
		return ReplyMarker{}, false
	}
	m, ok := ParseReply(r.Body)
	return m, ok && m.Finding == finding
}

// Said returns the reply of ours that has some words, unless another person has written since.
func Said(remarks []pr.Remark, finding, words pr.Digest) (pr.Remark, bool) {
	for _, r := range slices.Backward(remarks) {
		if !r.Own && !r.Bot {
			break
		}
		if m, ok := OwnReply(r, finding); ok && m.Words == words {
			return r, true
		}
	}
	return pr.Remark{}, false
}

// Withdrawn returns the findings that a reply of ours has withdrawn.
func Withdrawn(threads []pr.Thread) map[pr.Digest]bool {
	withdrawn := map[pr.Digest]bool{}
	for _, t := range threads {
		for _, r := range t.Remarks {
			if m, ok := ParseReply(r.Body); ok && r.Own && m.Withdraw {
				withdrawn[m.Finding] = true
			}
		}
	}
	return withdrawn
}
