package pr

import (
	"slices"
	"time"
)

// Replied is the status of a reply that reached the forge. Such a post is no review,
// so it has not Landed.
const Replied PostStatus = "replied"

// A Reply is the part of a Post that answers in a finding's thread. Its words are the
// Summary of the post's Text.
type Reply struct {
	Finding  Digest `json:"finding"`
	Thread   string `json:"thread,omitempty"`  // empty if the finding is in a summary
	Answers  string `json:"answers,omitempty"` // the ID of the last remark that the user had read
	Answer   ID     `json:"answer,omitempty"`  // the drafted answer that it sends
	Resolve  bool   `json:"resolve,omitempty"`
	Withdraw bool   `json:"withdraw,omitempty"`
}

// Withdrawn returns the findings that the user has withdrawn in a reply.
func (r Record) Withdrawn() map[Digest]bool {
	withdrawn := map[Digest]bool{}
	for _, p := range r.Posts {
		if p.Status == Replied && p.Reply != nil && p.Reply.Withdraw {
			withdrawn[p.Reply.Finding] = true
		}
	}
	for _, t := range r.Conversation.Threads {
		if t.Withdrawn {
			withdrawn[t.Finding] = true
		}
	}
	return withdrawn
}

// HasUnread reports whether another person has written a reply after the one with an ID.
// If there is none with that ID, no reply counts as read.
func HasUnread(replies []Remark, read string) bool {
	after := replies[slices.IndexFunc(replies, func(r Remark) bool { return r.ID == read })+1:]
	return slices.ContainsFunc(after, func(r Remark) bool { return !r.Own && !r.Bot })
}

// An Answer is a reply that the reviewer has drafted. Only the user can send it.
type Answer struct {
	ID        ID          `json:"id"`
	CreatedAt time.Time   `json:"created_at"`
	Finding   Digest      `json:"finding"`
	Answers   string      `json:"answers"`         // the ID of the last remark that the reviewer read
	Words     Digest      `json:"words,omitempty"` // of the replies that it read, as in a Question
	Head      Commit      `json:"head"`            // whose code it read
	Status    DraftStatus `json:"status"`
	Stance    Stance      `json:"stance"`
	Text      string      `json:"text"`
	// Original is the reviewer's Text, once the user has changed that.
	Original string `json:"original,omitempty"`
	Origin   Origin `json:"origin"`
}

// A Stance is what the reviewer makes of a reply.
type Stance string

// The stances.
const (
	Concede Stance = "concede" // the author is right
	Hold    Stance = "hold"    // the finding stands
	Settled Stance = "settled" // it was right, and the code no longer has the fault
)

// AnswerTo returns the newest answer that was drafted for a finding.
func (r Record) AnswerTo(finding Digest) (Answer, bool) {
	return last(r.Answers, func(a Answer) bool { return a.Finding == finding })
}
