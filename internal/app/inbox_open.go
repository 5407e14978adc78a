package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mergelens/mergelens/internal/draft"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/view"
)

// forgeTimeout is how long the user waits for a forge to describe a pull request.
const forgeTimeout = 10 * time.Second

// Open returns a pull request for the user to read. Its draft is held from then on, and its
// head counts as seen. The forge is asked only for what the state and the cache lack. If the
// diff cannot be had, the result says why, and still has the draft.
func (in *Inbox) Open(ctx context.Context, row view.InboxRow) (view.PullRequest, error) {
	if !row.IsPullRequest() {
		return view.PullRequest{}, fmt.Errorf("%s is blocked: %s", row.Name(), row.Reason)
	}
	record, listing, err := in.stored(ctx, row)
	if err == nil {
		record, err = in.hold(ctx, record)
	}
	if err != nil {
		return view.PullRequest{}, err
	}
	if !record.Exists() {
		record.Subject = row.Subject
	}
	forge := &forgeLink{inbox: in, subject: record.Subject}
	p := view.PullRequest{InboxRow: rowOfRecord(record, listing)}
	p.Replies, p.Answers = row.Replies, row.Answers
	if d := p.Draft; d != nil && (d.Waits() || d.Head == p.Head) {
		p.Head, p.MergeBase, p.Base = d.Head, d.MergeBase, d.Base
	}
	if p.MergeBase == "" || listing.Head == "" { // a draft of an earlier release has no listing
		if listing, err = forge.describe(ctx, &p, listing); p.MergeBase != "" {
			err = nil // the draft says which diff to show
		}
	}
	if p.Draft != nil && p.Draft.Head != p.Head {
		p.Draft = nil // the posted findings are on the lines of another diff
	}
	if err == nil {
		err = forge.withSnapshot(ctx, p, func(s *snapshot.Snapshot) (err error) {
			p.Files, err = in.files(ctx, p.Key, s.Files)
			return err
		})
	}
	if err != nil {
		p.NoDiff = secret.Redact(err.Error(), in.keyring.Values()...)
	}
	p.Description, p.NoVerdict = listing.Description, in.whyNoVerdict(p.InboxRow)
	p.Posted = slices.ContainsFunc(record.Posts, pr.Post.Landed) || len(record.Conversation.Threads) > 0
	if p.LastReviewed, p.LastMergeBase = lastReview(record, listing); p.LastReviewed == p.Head {
		p.LastReviewed, p.LastMergeBase = "", ""
	}
	if err := context.Cause(ctx); err != nil {
		return view.PullRequest{}, err
	}
	return p, in.noteOpened(ctx, &p)
}

// stored returns what the state has of a row. The record may be empty.
func (in *Inbox) stored(ctx context.Context, row view.InboxRow) (pr.Record, pr.Listing, error) {
	record, err := in.store.Record(ctx, row.Key)
	if err != nil {
		return record, pr.Listing{}, err
	}
	blank := pr.Listing{Ref: row.Ref, Account: row.Account}
	listing, err := in.store.Listing(ctx, blank.ID())
	if listing.Key != row.Key {
		listing = blank
	}
	return record, listing, err
}

// hold keeps every run from posting a record's draft unasked. It takes the lease, because
// a run that has it may be about to post.
func (in *Inbox) hold(ctx context.Context, record pr.Record) (pr.Record, error) {
	if d, _ := record.Newest(); draft.Next(d.Status, draft.Hold) == d.Status {
		return record, nil
	}
	err := in.store.WithRecord(ctx, record.Key, func(_ *state.Lease, r pr.Record) error {
		if record = r; len(r.Drafts) == 0 {
			return nil
		}
		d := &record.Drafts[len(r.Drafts)-1]
		d.Status = draft.Next(d.Status, draft.Hold)
		return in.store.Save(ctx, pr.Record{Subject: r.Subject, Drafts: []pr.Draft{*d}})
	})
	if errors.Is(err, state.ErrLeased) {
		err = fmt.Errorf("%s: %w, and may be posting its draft; open it again when that run has finished", record.Address.Short(), err)
	}
	return record, err
}

func (in *Inbox) noteOpened(ctx context.Context, p *view.PullRequest) error {
	if d := p.Draft; d != nil && d.Waits() {
		if err := in.store.MarkSeen(ctx, p.Key, d.ID); err != nil {
			return err
		}
		d.Seen = true
	} else if p.NoDiff != "" {
		return nil // the user sees nothing of this head
	}
	subject := p.Subject
	subject.UpdatedAt = in.app.Clock.Now()
	return in.store.MarkOpened(ctx, subject)
}

// lastReview returns the diff of the account's last review. The merge base is empty for
// one that the user wrote on the forge.
func lastReview(r pr.Record, l pr.Listing) (head, mergeBase pr.Commit) {
	var at time.Time
	for _, post := range r.Posts {
		if post.Landed() && !post.Unsent {
			head, mergeBase, at = post.Head, post.Baseline.MergeBase, post.SentAt
			if d, ok := r.Draft(post.Draft); ok {
				mergeBase = d.MergeBase
			}
		}
	}
	if l.ReviewedHead != head && l.ReviewedAt.After(at) {
		return l.ReviewedHead, ""
	}
	return head, mergeBase
}

func (in *Inbox) files(ctx context.Context, key pr.Key, changed []*snapshot.File) ([]view.File, error) {
	seen, err := in.store.SeenFiles(ctx, key)
	files := make([]view.File, len(changed))
	for i, f := range changed {
		file := view.File{
			Path: f.Path, OldPath: f.OldPath, Status: string(f.Status), Additions: f.Additions, Deletions: f.Deletions,
			Note: f.Note, Version: f.Version(),
			BaseBlob: string(f.Blob(pr.BaseSide)), HeadBlob: string(f.Blob(pr.HeadSide)),
		}
		if len(f.Hunks) == 0 && f.Skipped != "" {
			file.Note = f.Skipped
		}
		_, file.Seen = slices.BinarySearch(seen, file.Version)
		for _, h := range f.Hunks {
			file.Hunks = append(file.Hunks, view.Hunk{Section: h.Section, Lines: h.Lines})
		}
		files[i] = file
	}
	return files, err
}

// MarkSeen stores whether the user has seen a file. The mark holds until the file changes.
func (in *Inbox) MarkSeen(ctx context.Context, p view.PullRequest, f view.File, seen bool) error {
	return in.store.MarkFile(ctx, p.Key, f.Version, seen)
}

// FileText returns the whole of a file on one side of the diff that Open gave.
func (in *Inbox) FileText(ctx context.Context, p view.PullRequest, path string, side pr.Side) (text string, err error) {
	if blob := p.Blob(path, side); blob != "" {
		if text, err := in.cache.Text(ctx, p.Key, snapshot.Blob(blob)); err == nil {
			return text, nil
		}
	}
	// A snapshot fetches what the cache has lost since Open, or says why the file has no text.
	forge := &forgeLink{inbox: in, subject: p.Subject}
	err = forge.withSnapshot(ctx, p, func(s *snapshot.Snapshot) error {
		if f := s.File(path); f != nil {
			path = f.PathOn(side)
		}
		text, err = s.Read(ctx, side, path)
		return err
	})
	return text, err
}

// SinceReview returns what the author has changed since the user's last review. A rebase or
// a merge of the base branch is no change. The lines have the numbers of the whole diff.
func (in *Inbox) SinceReview(ctx context.Context, p view.PullRequest) (files []view.File, err error) {
	if p.LastReviewed == "" {
		return nil, errors.New("you have not reviewed an earlier commit of this pull request")
	}
	forge := &forgeLink{inbox: in, subject: p.Subject}
	if p.LastMergeBase == "" {
		if err := forge.connect(ctx); err != nil {
			return nil, err
		}
		if p.LastMergeBase, err = forge.CommonAncestor(ctx, forge.pull, p.LastReviewed, p.Base); err != nil {
			return nil, err
		}
	}
	err = forge.withSnapshot(ctx, p, func(s *snapshot.Snapshot) error {
		changed, ok, err := s.AllSince(ctx, providers.Remote{}, p.LastReviewed, p.LastMergeBase)
		if !ok && err == nil { // the cache lacks it
			var remote providers.Remote
			if remote, err = forge.remote(ctx); err == nil {
				changed, ok, err = s.AllSince(ctx, remote, p.LastReviewed, p.LastMergeBase)
			}
		}
		if err != nil {
			return err
		}
		if !ok {
			return fmt.Errorf("commit %s, which you last reviewed, cannot be fetched; the author may have rewritten the branch", p.LastReviewed.Short())
		}
		files, err = in.files(ctx, p.Key, changed)
		return err
	})
	return files, err
}
