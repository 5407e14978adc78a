package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/draft/edit"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/post"
	"github.com/mergelens/mergelens/internal/pr"
)

// A Replied is the outcome of a Response. Its result is plan.Replied, or plan.UpToDate if the
// forge showed all of it already. Its Warning says why a thread was not resolved.
type Replied struct {
	plan.Outcome

	Finding outcome.Finding
	Words   string // the message, or the text of the answer
	// Sent is false if there were no words, or if the forge had them already.
	Sent                bool
	Withdrawn, Resolved bool
	Unread              bool // it was refused because of a reply that the user has not seen
}

// Reply answers in the thread of a finding, on the pull request of an entry.
func (a *Applier) Reply(ctx context.Context, e plan.Entry, r Response) Replied {
	e.Action = plan.Post
	t := &replyTask{task: a.newTask(e)}
	t.result.Outcome = t.run(ctx, func(ctx context.Context) error {
		err := t.reply(ctx, r)
		t.result.Unread = errors.Is(err, post.ErrUnread)
		return err
	})
	return t.result
}

// A replyTask is the work on one reply.
type replyTask struct {
	*task

	result Replied
}

// resumeReply finishes a reply that an earlier run has left in flight.
func (t *task) resumeReply(ctx context.Context, p pr.Post) error {
	return (&replyTask{task: t}).send(ctx, p)
}

func (t *replyTask) reply(ctx context.Context, r Response) error {
	earlier, interrupted := t.c.Record.InFlight()
	if interrupted && earlier.Reply == nil {
		return t.finishFirst(earlier)
	}
	p, err := t.newReply(ctx, r)
	if err != nil {
		return err
	}
	if !interrupted {
		return t.send(ctx, p)
	}
	if sameReply(earlier, p) {
		earlier.Reply.Resolve = earlier.Reply.Resolve || r.Resolve
		if wordsOf(earlier) == wordsOf(p) { // only repeating the words says that they fit the thread as it is
			earlier.Reply.Answers = p.Reply.Answers
		}
		return t.send(ctx, earlier)
	}
	// The user has asked for the earlier reply too, so it goes first.
	failure := (&replyTask{task: t.task}).send(ctx, earlier)
	if t.c.Record, err = t.Store.Record(ctx, t.c.PullRequest.Key); err != nil {
		return errors.Join(failure, err)
	}
	if _, interrupted = t.c.Record.InFlight(); interrupted {
		return fmt.Errorf("this reply was not sent, because an earlier one could not be finished: %w", failure)
	}
	if failure != nil {
		t.outcome.Warning = "an earlier reply was interrupted, and could not be sent: " + failure.Error()
	}
	return t.reply(ctx, r)
}

// sameReply reports whether sending a would say all that b says.
func sameReply(a, b pr.Post) bool {
	first, _ := comment.ParseReply(a.Text.Summary)
	second, _ := comment.ParseReply(b.Text.Summary)
	return first.Finding == b.Reply.Finding && (first.Withdraw || !second.Withdraw) && (first.Words == second.Words || second.Words == "")
}

func wordsOf(p pr.Post) pr.Digest {
	reply, _ := comment.ParseReply(p.Text.Summary)
	return reply.Words
}

// newReply reads the threads, and writes the post for a response.
func (t *replyTask) newReply(ctx context.Context, r Response) (pr.Post, error) {
	t.step("reading the threads")
	reading, err := t.ReadThreads(ctx, t.c.Repository, t.c.PullRequest, t.c.Record)
	if err != nil {
		return pr.Post{}, err
	}
	t.c.Record.Conversation = reading.Conversation
	f, said, err := r.about(t.c.Record, t.c.PullRequest.Address)
	if err != nil {
		return pr.Post{}, err
	}
	t.result.Finding, t.result.Words = f, said.Text()
	if said.Answer != nil && said.Answer.Status == pr.Sent {
		said.Answer = nil
	}
	thread, public := reading.Thread(f.ID)
	if !public {
		return pr.Post{}, fmt.Errorf("not posted: the pull request does not show finding %d, so it was deleted or never arrived; "+
			"to raise it, use `mergelens draft add`", f.Number)
	}
	said.Apart = thread.Path == ""
	if _, shown := comment.Said(thread.Remarks, f.ID, said.Words()); shown && r.Withdraw {
		said.Message, said.Answer = "", nil // only the withdrawal can be new
	} else if !shown {
		err = cmp.Or(t.checkNumber(f, r), t.checkRead(f, r.Read, said.Answer))
	}
	p := pr.Post{ID: pr.NewID(), Head: t.c.PullRequest.Head, Reply: &pr.Reply{
		Finding: f.ID, Thread: f.Thread.ID, Answer: r.Answer, Resolve: r.Resolve, Withdraw: r.Withdraw,
	}}
	if (r.Read != pr.Question{} || said.Answer != nil) && !said.Apart {
		p.Reply.Answers = thread.Remarks[len(thread.Remarks)-1].ID
	}
	if err == nil && (said.Words() != "" || r.Withdraw) {
		p.Text.Summary, err = comment.Reply(p.ID, said, t.style(t.c.Repository.Repository))
	}
	return p, err
}

// checkNumber refuses a number that was given after the state was lost, until the user has been
// shown it. They may know another finding by it.
func (t *replyTask) checkNumber(f outcome.Finding, r Response) error {
	posted := outcome.Posted(t.c.Record)
	renumbered := len(posted) > 1 && slices.ContainsFunc(posted, func(other outcome.Finding) bool { return other.Draft == "" })
	identified := r.Answer != "" || r.Read.Finding != "" // these name the finding, and are checked against it
	if !renumbered || identified || f.Thread.ShownAs == f.Number {
		return nil
	}
	return fmt.Errorf("not posted: the state does not have this review, so its findings may have new numbers; check them with %s, and reply again",
		plan.ThreadsCommand(t.c.PullRequest.Address.String()))
}

// checkRead refuses words that were written without knowing all that the thread says. If
// the user has read the thread with an outdated answer beside it, their choice holds.
func (t *replyTask) checkRead(f outcome.Finding, read pr.Question, answer *pr.Answer) error {
	wasRead := read != pr.Question{}
	// The words show an edited reply. The IDs show a new one with the same words, as in a
	// newer thread of a finding that was raised again.
	now := f.Thread.Question()
	if wasRead && (now.Finding != read.Finding || now.Words != read.Words || pr.HasUnread(f.Thread.Replies, read.Remark)) {
		return post.ErrUnread
	}
	if wasRead || answer == nil {
		return nil
	}
	if why := answer.Outdated(t.c.Record.Conversation); why != "" {
		return leave(plan.Held, fmt.Sprintf("not posted: the answer is outdated, because %s; %s", why, redraft(t.c.PullRequest.Address, f)))
	}
	return nil
}

// send posts a reply or finishes one, and notes what came of it.
func (t *replyTask) send(ctx context.Context, p pr.Post) error {
	effects := pr.Record{Answers: t.settledAnswers(p), Drafts: t.withoutWithdrawn(*p.Reply)}
	replied, err := post.Reply(ctx, t.postJob(pr.Draft{}, nil), p, effects)
	if err != nil {
		return err
	}
	t.result.Sent, t.result.Withdrawn, t.result.Resolved = replied.Status == pr.Replied, p.Reply.Withdraw, replied.Resolved
	if p.Text.Summary == "" && !p.Reply.Withdraw && replied.Note != "" && p.Reply.Answer == "" {
		return errors.New(replied.Note) // resolving was all that there was to do
	}
	t.outcome.Result, t.outcome.URL, t.outcome.Warning = plan.Replied, replied.URL, cmp.Or(replied.Note, t.outcome.Warning)
	t.outcome.Reason = t.describe(p, effects.Drafts)
	if !t.result.Sent && (!p.Reply.Resolve || t.wasResolved(p) || !replied.Resolved) {
		t.outcome.Result = plan.Result(plan.UpToDate)
	}
	// The reply matters more than a failure to read it again, which the next run mends.
	if err := t.noteConversation(ctx); err != nil {
		t.Log.Warn("conversation not stored", "address", t.outcome.Address, "error", err)
	}
	return nil
}

func (t *replyTask) wasResolved(p pr.Post) bool {
	thread, _ := t.c.Record.Conversation.Thread(p.Reply.Finding)
	return thread.Resolved
}

// settledAnswers returns the held answer that a reply sends, or takes the place of.
func (t *replyTask) settledAnswers(p pr.Post) []pr.Answer {
	answer, held := t.c.Record.HeldAnswer(p.Reply.Finding)
	switch {
	case held && answer.ID == p.Reply.Answer:
		answer.Status = draft.Next(answer.Status, draft.Post)
	case held && p.Text.Summary != "" && answer.Status != pr.Edited: // the user's edit is theirs to discard
		answer.Status = draft.Next(answer.Status, draft.Discard)
	default:
		return nil
	}
	return []pr.Answer{answer}
}

// withoutWithdrawn returns the draft that waits, if a withdrawal changes it.
func (t *replyTask) withoutWithdrawn(reply pr.Reply) []pr.Draft {
	before, drafted := t.c.Record.Newest()
	if !reply.Withdraw || !drafted || !before.Waits() {
		return nil
	}
	d := edit.Withdraw(before, t.finding(reply.Finding).Finding)
	if reflect.DeepEqual(d.Content, before.Content) {
		return nil
	}
	if d.Verdict != before.Verdict && d.WasSeen() {
		d.Status = draft.Next(d.Status, draft.Hold) // the user has read it with another verdict
	}
	d.Text = t.Render(t.c.Repository.Repository, d)
	return []pr.Draft{d}
}

func (t *replyTask) finding(id pr.Digest) outcome.Finding {
	for _, f := range outcome.Posted(t.c.Record) {
		if f.ID == id {
			return f
		}
	}
	return outcome.Finding{Finding: pr.Finding{ID: id}}
}

// describe says what was done, given the drafts that changed.
func (t *replyTask) describe(p pr.Post, changed []pr.Draft) string {
	name := "a finding"
	if f := t.finding(p.Reply.Finding); f.Number > 0 {
		name = fmt.Sprintf("finding %d", f.Number)
	}
	var reason string
	switch {
	case t.result.Sent:
		reason = "your reply about " + name
	case p.Text.Summary != "" || p.Reply.Answer != "":
		reason = "your reply about " + name + " is there already, so it was not posted again"
	default:
		reason = name
	}
	if p.Reply.Withdraw {
		reason += "; the finding is withdrawn"
	}
	if p.Reply.Resolve && t.result.Resolved {
		reason += "; its thread is resolved"
	}
	for _, d := range changed {
		reason += "; the draft that waits now has " + d.Gist()
	}
	return reason
}

// noteConversation stores the threads as they are after a reply, so that nothing
// still shows them as unanswered.
func (t *replyTask) noteConversation(ctx context.Context) error {
	record, err := t.Store.Record(ctx, t.c.PullRequest.Key)
	if err != nil || !record.Exists() {
		return err
	}
	c, err := t.ReadConversation(ctx, t.c.Repository, t.c.PullRequest, record)
	if err != nil {
		return err
	}
	return t.Store.SaveConversation(ctx, record.Key, c)
}
