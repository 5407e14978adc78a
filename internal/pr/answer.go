package pr

// Explain is the stance of an answer to a plain question.
const Explain Stance = "explain"

// Answered is the outcome of an attempt that drafted an Answer, which has the attempt's ID.
const Answered Outcome = "answered"

// A Question is what an answer is drafted for: what people have said in a finding's thread.
type Question struct {
	Finding Digest `json:"finding"`
	Remark  string `json:"remark"` // the ID of the last one that no bot wrote
	// Words is the digest of other people's replies, since an edited reply keeps its ID.
	Words Digest `json:"words,omitempty"`
}

// Question returns what an answer that is drafted now would be for.
func (t FindingThread) Question() Question {
	q := Question{Finding: t.Finding}
	for _, r := range t.Replies {
		if r.Bot {
			continue
		}
		if q.Remark = r.ID; !r.Own && r.Body != "" {
			q.Words = DigestOf(string(q.Words), r.Body)
		}
	}
	return q
}

// Question returns what the answer was drafted for.
func (a Answer) Question() Question {
	return Question{Finding: a.Finding, Remark: a.Answers, Words: a.Words}
}

// Waits reports whether the answer is neither sent nor discarded.
func (a Answer) Waits() bool { return a.Status != Sent && a.Status != Discarded }

// Outdated says why the answer may not fit the conversation any more. It is empty if it fits.
func (a Answer) Outdated(c Conversation) string {
	switch t, _ := c.Thread(a.Finding); {
	case t.Question() != a.Question():
		return "the thread has changed since it was drafted"
	case c.Head != a.Head:
		return "the head has moved from " + a.Head.Short() + " to " + c.Head.Short() + " since it was drafted"
	default:
		return ""
	}
}

// HeldAnswer returns the answer to a finding that waits for the user. It may be outdated.
func (r Record) HeldAnswer(finding Digest) (Answer, bool) {
	a, ok := r.AnswerTo(finding)
	return a, ok && a.Waits()
}

// NeedsAnswer reports whether a run should draft an answer in one thread of the record's
// conversation. It never replaces the user's edit, or an answer that the user has turned down.
func (r Record) NeedsAnswer(t FindingThread) bool {
	switch a, drafted := r.AnswerTo(t.Finding); {
	case len(t.Unanswered()) == 0:
		return false
	case !drafted:
		return true
	case !a.Waits():
		return a.Question() != t.Question()
	default:
		return a.Status != Edited && a.Outdated(r.Conversation) != ""
	}
}
