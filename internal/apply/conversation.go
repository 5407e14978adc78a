package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/review"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// These bound what is kept of a conversation.
const (
	maxReplies      = 50        // the newest of each thread
	maxRemark       = 8 << 10   // bytes of one reply
	maxRemarks      = 512 << 10 // bytes of all replies, after which each is cut to shortRemark
	shortRemark     = 200
	maxCodeFailures = 2 // tries at following the code to one head, while the forge can be reached
)

// QuietSince returns when the forge last changed a pull request that was read at some time.
// It is zero if that change was so recent that the next one could show the same time.
func QuietSince(p pr.PullRequest, can pr.Capabilities, readAt time.Time) time.Time {
	const resolution = 2 * time.Second // forges count in seconds
	if readAt.Sub(p.UpdatedAt) > max(resolution, can.UpdateDelay) {
		return p.UpdatedAt
	}
	return time.Time{}
}

// A Reading is one look at the threads of our findings on a pull request.
type Reading struct {
	Conversation pr.Conversation

	repo     *plan.Repository
	pull     pr.PullRequest
	findings []review.Posted // in the order of the conversation's threads
	threads  map[pr.Digest]pr.Thread
}

// Thread returns the forge's thread of a finding. It has no Path if it is a summary.
func (r Reading) Thread(finding pr.Digest) (pr.Thread, bool) {
	t, ok := r.threads[finding]
	return t, ok
}

// ReadConversation reads the threads, reactions and code of the findings that were posted
// on a pull request. It stores nothing. It fails only if the threads cannot be read.
func (w *World) ReadConversation(ctx context.Context, repo *plan.Repository, p pr.PullRequest, record pr.Record) (pr.Conversation, error) {
	r, err := w.ReadThreads(ctx, repo, p, record)
	if err != nil {
		return pr.Conversation{}, err
	}
	if err := w.Complete(ctx, &r); err != nil {
		w.Log.Warn("conversation not read in full", "address", p.Address, "error", err)
	}
	return r.Conversation, nil
}

// ReadThreads is the part of ReadConversation that shows the replies. It runs no git, and
// takes the reactions and the state of the code from the record.
func (w *World) ReadThreads(ctx context.Context, repo *plan.Repository, p pr.PullRequest, record pr.Record) (Reading, error) {
	forge, old := w.Forge(repo.Account), record.Conversation
	p.Head = cmp.Or(p.Head, record.Head) // a deleted local branch has none
	c := pr.Conversation{ReadAt: w.Clock.Now(), Head: p.Head, State: p.State}
	c.UpdatedAt = QuietSince(p, forge.Capabilities(), c.ReadAt)
	threads, err := forge.Discussion(ctx, p)
	if err != nil {
		return Reading{}, fmt.Errorf("read the threads: %w", err)
	}
	if old.Head == p.Head {
		c.CodeDue, c.CodeFailures = old.CodeDue, old.CodeFailures
	}
	recalled, withdrawn := comment.Recall(threads), comment.Withdrawn(threads)
	r := Reading{repo: repo, pull: p, threads: threadsByFinding(threads, recalled)}
	r.findings = postedFindings(record, recalled, r.threads, threads)
	apart := comment.RepliesApart(threads, p.Author, repo.Account.User)
	keeper := &remarkKeeper{secrets: w.Secrets(), room: maxRemarks}
	for _, f := range r.findings {
		was, known := old.Thread(f.ID)
		t := pr.FindingThread{Finding: f.ID, ShownAs: was.ShownAs, Reactions: was.Reactions, Withdrawn: withdrawn[f.ID]}
		t.Fixed = slices.ContainsFunc(recalled, func(r comment.Recalled) bool { return r.Finding == f.ID && r.Fixed })
		thread, shown := r.threads[f.ID]
		if shown {
			t.URL, t.Resolved = thread.Remarks[0].URL, thread.Resolved
		}
		replies := apart[f.ID]
		if thread.Path != "" {
			t.ID, replies = thread.ID, thread.Remarks[1:]
		}
		t.Replies = keeper.replies(replies, was.Replies)
		if f.Recalled {
			t.Recalled = keeper.claim(f.Claim, was.Recalled)
		}
		switch {
		case f.Baseline.Head == p.Head:
			t.Code, t.Path, t.Line = pr.CodeUnchanged, f.Path, f.Line
		case known && old.Head == p.Head:
			t.Code, t.Path, t.Line = was.Code, was.Path, was.Line
		default:
			c.CodeDue = true
		}
		c.Threads = append(c.Threads, t)
	}
	r.Conversation = c
	return r, nil
}

// Complete adds the reactions and the state of the code to a reading. It fails if a later
// try may learn more. The reading is then still fit to be stored.
func (w *World) Complete(ctx context.Context, r *Reading) error {
	err := errors.Join(w.readReactions(ctx, r), w.traceCode(ctx, r))
	if err != nil {
		r.Conversation.UpdatedAt = time.Time{} // so the next run reads it again
	}
	return err
}

func (w *World) readReactions(ctx context.Context, r *Reading) error {
	var inline []pr.Thread
	for _, t := range r.Conversation.Threads {
		if t.ID != "" {
			inline = append(inline, r.threads[t.Finding])
		}
	}
	forge := w.Forge(r.repo.Account)
	if len(inline) == 0 || !forge.Capabilities().Reactions {
		return nil
	}
	reactions, err := forge.Reactions(ctx, r.pull, inline)
	if providers.Passing(err) || ctx.Err() != nil {
		return fmt.Errorf("read the reactions: %w", errors.Join(err, context.Cause(ctx)))
	} else if err != nil { // the token may never be allowed to read them
		w.Log.Warn("reactions not read", "address", r.pull.Address, "error", err)
		return nil
	}
	for i, t := range r.Conversation.Threads {
		r.Conversation.Threads[i].Reactions = reactions[t.ID]
	}
	return nil
}

// traceCode finds out, once for each head, whose code has changed.
func (w *World) traceCode(ctx context.Context, r *Reading) error {
	c := &r.Conversation
	if consented := r.repo.CheckConsent() == nil; !c.CodeDue || !consented {
		return nil
	}
	var unknown []review.Posted
	for i, t := range c.Threads {
		if t.Code == pr.CodeUnknown {
			unknown = append(unknown, r.findings[i])
		}
	}
	traces, err := w.Locator.Trace(ctx, w.Forge(r.repo.Account), r.pull, unknown)
	for i := range c.Threads {
		t := &c.Threads[i]
		if trace, ok := traces[t.Finding]; ok {
			t.Code, t.Path, t.Line = trace.Code, trace.Path, trace.Line
		}
	}
	if err == nil {
		c.CodeDue = false
		return nil
	}
	if !errors.Is(err, review.ErrUnreachable) && !providers.Passing(err) && ctx.Err() == nil {
		c.CodeFailures++
	}
	if c.CodeDue = c.CodeFailures < maxCodeFailures; c.CodeDue {
		return fmt.Errorf("follow the code of the findings: %w", err)
	}
	w.Log.Warn("code of findings not followed", "address", r.pull.Address, "error", err) // a commit is gone
	return nil
}

// threadsByFinding returns each finding's own thread, or else the last summary that lists it.
func threadsByFinding(threads []pr.Thread, recalled []comment.Recalled) map[pr.Digest]pr.Thread {
	found := map[pr.Digest]pr.Thread{}
	for i, t := range threads {
		if t.Path == "" {
			for _, r := range comment.Recall(threads[i : i+1]) {
				found[r.Finding] = t
			}
		}
	}
	for _, r := range recalled {
		if r.Thread != nil {
			found[r.Finding] = *r.Thread
		}
	}
	return found
}

// postedFindings returns those of the record, and then those that only the forge shows.
func postedFindings(record pr.Record, recalled []comment.Recalled, byFinding map[pr.Digest]pr.Thread, threads []pr.Thread) (findings []review.Posted) {
	// The findings of a review that was left unsent count only if the forge shows them.
	record.Conversation = pr.Conversation{}
	for _, r := range recalled {
		record.Conversation.Threads = append(record.Conversation.Threads, pr.FindingThread{Finding: r.Finding})
	}
	recorded := map[pr.Digest]bool{}
	for _, f := range outcome.Posted(record) {
		findings, recorded[f.ID] = append(findings, review.Posted{Finding: f.Finding, Baseline: f.Baseline}), true
	}
	mergeBases := map[pr.ID]pr.Commit{}
	for _, t := range threads {
		if m, ok := openingMarker(t); ok && m.IsSummary() {
			mergeBases[m.Post] = m.Baseline.MergeBase
		}
	}
	for _, r := range recalled {
		if m, ok := openingMarker(byFinding[r.Finding]); ok && !recorded[r.Finding] {
			claim := pr.Claim{Path: r.Path, Line: r.Line, Severity: r.Severity, Title: r.Title, Category: r.Category, Comment: r.Body}
			baseline := pr.Baseline{Head: m.Head, MergeBase: mergeBases[m.Post]}
			findings = append(findings, review.Posted{Finding: pr.Finding{ID: r.Finding, Claim: claim}, Baseline: baseline, Recalled: true})
		}
	}
	return findings
}

func openingMarker(t pr.Thread) (comment.Marker, bool) {
	if len(t.Remarks) == 0 || !t.Remarks[0].Own {
		return comment.Marker{}, false
	}
	return comment.ParseMarker(t.Remarks[0].Body)
}

// A remarkKeeper makes the text of a conversation fit to be stored. It does not look for
// credentials in a text that is stored already, because loading the rules takes much memory.
type remarkKeeper struct {
	secrets []secret.Value
	room    int
}

func (k *remarkKeeper) replies(replies, stored []pr.Remark) []pr.Remark {
	replies = slices.Clone(replies[max(0, len(replies)-maxReplies):])
	for i, r := range slices.Backward(replies) {
		if r.Own {
			r.Body = comment.Unmark(r.Body)
		}
		if !slices.ContainsFunc(stored, func(s pr.Remark) bool { return s.Body == r.Body }) {
			r.Body = review.Mask(r.Body, k.secrets...)
		}
		replies[i].Body = k.cut(r.Body)
	}
	return replies
}

func (k *remarkKeeper) claim(c pr.Claim, stored *pr.Claim) *pr.Claim {
	if stored == nil || *stored != c {
		c.Title, c.Comment = review.Mask(c.Title, k.secrets...), review.Mask(c.Comment, k.secrets...)
	}
	c.Title, c.Comment = textfile.Abridge(c.Title, shortRemark), k.cut(c.Comment)
	return &c
}

func (k *remarkKeeper) cut(text string) string {
	text = textfile.Abridge(text, max(shortRemark, min(maxRemark, k.room)))
	k.room -= len(text)
	return text
}
