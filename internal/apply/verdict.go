package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/post"
	"github.com/mergelens/mergelens/internal/pr"
)

// A Choice is what the user said when they asked for one draft to be posted.
type Choice struct {
	Draft   pr.ID       // if set, no other draft is posted
	Version pr.Digest   // if set, the user has just read this version, and no other is posted
	Verdict *pr.Verdict // if set, the user's own; NoVerdict is a plain comment
}

// withChoice returns a draft as the user wants it posted. It must be called under the lease.
func (t *task) withChoice(d pr.Draft) (pr.Draft, error) {
	choice, address := t.Choice, t.c.PullRequest.Address.Short()
	if choice.Draft != "" && choice.Draft != d.ID || choice.Version != "" && choice.Version != d.Version() {
		return d, leave(plan.Held, "not posted: the draft has changed since you read it; "+plan.HeldReason(t.c.PullRequest.Address))
	}
	d.Seen = d.Seen || choice.Version != ""
	switch resumes := t.change.Action == plan.Resume; {
	case resumes && choice.Verdict != nil && (!d.OwnVerdict || d.Verdict != *choice.Verdict):
		return d, fmt.Errorf("a post of this draft with %s was interrupted, and may have arrived; finish it with `mergelens draft post %s`, "+
			"and then use `mergelens verdict`", d.Verdict.Phrase(), address)
	case resumes:
		return d, nil
	case choice.Verdict != nil:
		d.OwnVerdict, d.Verdict, d.Refused, d.VerdictByFlag = true, *choice.Verdict, nil, false
		d.Text.Verdict, d.Status = d.Verdict, draft.Next(d.Status, draft.Hold)
	}
	if may := t.c.MayJudge(t.forge.Capabilities()); d.OwnVerdict && d.Verdict != pr.NoVerdict && !may.Holds {
		return d, fmt.Errorf("not posted: %s cannot be given, because %s; `mergelens draft post %s -comment` posts the review without it",
			d.Verdict.Phrase(), may.Detail, address)
	}
	return d, nil
}

// A Judgement is the user's verdict by itself.
type Judgement struct {
	Verdict pr.Verdict
	Message string // with its credentials masked
	// Head is the commit that the user read, or the start of its name. If it is empty,
	// the record and the forge tell which one that is.
	Head pr.Commit
}

// Judge gives a verdict on the pull request of an entry.
func (a *Applier) Judge(ctx context.Context, e plan.Entry, j Judgement) plan.Outcome {
	e.Action = plan.Post
	t := a.newTask(e)
	return t.run(ctx, func(ctx context.Context) error { return t.judge(ctx, j) })
}

func (t *task) judge(ctx context.Context, j Judgement) error {
	if p, ok := t.c.Record.InFlight(); ok && !p.IsVerdict() {
		return t.finishFirst(p)
	}
	head, err := t.judgedHead(j.Head)
	if err != nil {
		return err
	}
	text, err := comment.Verdict(j.Verdict, head, j.Message, t.forge.Capabilities())
	if err != nil {
		return err
	}
	posted, err := post.Verdict(ctx, t.postJob(pr.Draft{}, nil), head, text)
	return t.noteVerdict(ctx, posted, err)
}

// finishFirst refuses a write because a post of another kind is in flight.
func (t *task) finishFirst(p pr.Post) error {
	command := "apply"
	if p.Draft != "" {
		command = "draft post " + t.c.PullRequest.Address.Short()
	}
	return fmt.Errorf("a post of its %s was interrupted; finish that first with `mergelens %s`", p.Kind(), command)
}

// judgedHead returns the present head, if that is the one that the user saw.
func (t *task) judgedHead(named pr.Commit) (pr.Commit, error) {
	head, seen := t.c.PullRequest.Head, named
	if seen == "" {
		seen = t.c.SeenHead()
	}
	var why string
	switch {
	case t.c.PullRequest.State != pr.Open:
		return "", errors.New("no verdict was given: it was " + string(t.c.PullRequest.State))
	case seen == "":
		why = "you have seen no review of it"
	case !head.HasPrefix(seen):
		why = fmt.Sprintf("the head has moved from %s to %s since you saw it", seen.Short(), head.Short())
	case named == "" && len(t.c.Outgrown.Posts) > 0:
		why = "its base has changed since the review, so the diff has code that you have not seen"
	default:
		return head, nil
	}
	return "", fmt.Errorf("no verdict was given: %s; read it in `mergelens inbox`, or add -commit=%s if you have read that commit", why, head.Short())
}

// noteVerdict records how the post of a verdict by itself ended.
func (t *task) noteVerdict(ctx context.Context, posted pr.Post, err error) error {
	if err != nil {
		return err
	}
	t.outcome.Result, t.outcome.URL = plan.Posted, posted.URL
	t.outcome.Reason = fmt.Sprintf("%s of %s", posted.Text.Verdict.Phrase(), posted.Head.Short())
	if posted.Status == pr.Given {
		return nil
	}
	t.outcome.Result = plan.Result(plan.UpToDate)
	t.outcome.Reason += " is there already, so nothing was posted"
	return t.Store.MarkAnswered(ctx, t.c.PullRequest.Key)
}
