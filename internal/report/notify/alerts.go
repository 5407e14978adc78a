package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/gofrs/flock"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// rememberReplies is how long a reply is known at least. Its thread may be resolved and
// opened again, and that is no new reply.
const rememberReplies = 90 * 24 * time.Hour

// sentAlerts holds the alerts of one workspace that the user was told of, and that
// still stand. It is a file, since a broken state database is one such alert.
type sentAlerts struct {
	path    string
	lock    *flock.Flock
	sent    []sentAlert
	changed bool
}

// An alert is something that needs the user.
type alert struct {
	Kind    report.Kind `json:"kind"`
	Account string      `json:"account,omitempty"`
	Address string      `json:"address,omitempty"`
	Subject pr.Digest   `json:"subject"`
}

type sentAlert struct {
	alert

	At time.Time `json:"at"`
}

func alertOf(item report.Item) alert {
	return alert{Kind: item.Kind, Account: item.Account, Address: item.Address, Subject: item.Subject}
}

// openSentAlerts waits for any other run to close it. One that cannot be locked or
// read counts as empty, since to tell twice is better than never.
func openSentAlerts(ctx context.Context, dir, workspace string) (*sentAlerts, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout+time.Second)
	defer cancel()
	name := filepath.Join(dir, string(pr.DigestOf(workspace)))
	s := &sentAlerts{path: name + ".json", lock: flock.New(name + ".lock")}
	_ = os.MkdirAll(dir, 0o700)
	if locked, _ := s.lock.TryLockContext(ctx, 20*time.Millisecond); !locked && ctx.Err() != nil {
		return nil, fmt.Errorf("no notification was shown, because another run was still showing one (%w); run `mergelens report` to see the results", context.Cause(ctx))
	}
	if data, err := os.ReadFile(s.path); err == nil && json.Unmarshal(data, &s.sent) != nil {
		s.sent = nil
	}
	return s, nil
}

func (s *sentAlerts) close() error {
	defer s.lock.Close()
	if !s.changed {
		return nil
	}
	data, err := json.Marshal(s.sent)
	if err := errors.Join(err, textfile.Replace(s.path, data, 0o600)); err != nil {
		return fmt.Errorf("could not record which notifications were shown, so they may repeat: %w; check that you can write to %s", err, filepath.Dir(s.path))
	}
	return nil
}

// update forgets the alerts that the run found cleared, and returns its news.
func (s *sentAlerts) update(run report.Run) (news []report.Item) {
	items := run.Items
	if run.Error != "" {
		// Ports, process ids and times differ between two runs that fail alike.
		subject := pr.DigestOf(strings.FieldsFunc(run.Error, unicode.IsDigit)...)
		items = slices.Concat([]report.Item{{Kind: report.Failure, Result: "The run stopped", Reason: run.Error, Subject: subject}}, items)
	}
	standing, told := map[alert]bool{}, map[alert]bool{}
	for _, t := range s.sent {
		told[t.alert] = true
	}
	for _, item := range items {
		a := alertOf(item)
		standing[a] = true
		if item.Kind == report.Reviewed || needsUser(item) && !told[a] {
			news = append(news, item)
		}
	}
	before := len(s.sent)
	s.sent = slices.DeleteFunc(s.sent, func(t sentAlert) bool { return !standing[t.alert] && couldSee(run, t) })
	s.changed = len(s.sent) < before
	return news
}

func (s *sentAlerts) add(news []report.Item, at time.Time) {
	for _, item := range news {
		if needsUser(item) {
			s.sent, s.changed = append(s.sent, sentAlert{alertOf(item), at}), true
		}
	}
}

func needsUser(item report.Item) bool {
	return item.Kind == report.Failure || item.Kind == report.Attention || item.Kind == report.Reply
}

// couldSee reports whether the run would have met the alert, if it still stood.
func couldSee(run report.Run, t sentAlert) bool {
	// One that was told long after this run was dated by a wrong clock.
	overlapped := run.StartedAt.Before(t.At) && t.At.Before(run.EndedAt.Add(time.Hour))
	switch {
	case run.Partial, overlapped:
		return false
	case t.Kind == report.Reply && run.StartedAt.Sub(t.At) < rememberReplies:
		return false
	case t.Address == "": // the alert is a run that stopped
		return len(run.Items) == 0 || slices.ContainsFunc(run.Items, func(item report.Item) bool { return item.Kind != report.Offline })
	default:
		return run.Error == "" && !slices.ContainsFunc(run.Items, func(item report.Item) bool { return hides(item, t.alert) })
	}
}

// hides reports whether the item says that an alert, or its whole repository or
// account, was not looked at.
func hides(item report.Item, a alert) bool {
	putOff := item.Kind == report.Offline || item.Result == string(plan.Deferred)
	if item.Address == a.Address {
		return putOff
	}
	return (putOff || item.Kind == report.Failure) && (item.Address == a.Account || strings.HasPrefix(a.Address, item.Address+"#"))
}
