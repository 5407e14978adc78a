package fix

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mergelens/mergelens/internal/fix/change"
	"github.com/mergelens/mergelens/internal/fix/tools"
)

// A worker does one part of a task, in a change set of its own.
type worker struct {
	task

	title string
	turn  Turn
	err   error
}

// Multi has the model split a task, runs the parts in parallel, and merges their edits.
func (s *Session) Multi(ctx context.Context, set *change.Set, request string) (turn Turn, err error) {
	budget, err := s.budget(ctx, 0)
	if err != nil {
		return Turn{}, err
	}
	defer func() { s.history.exchange(&s.mask, request, turn.Reply) }()
	turn, parts, err := s.work(ctx, task{
		prompt: splitPrompt + "\n" + requestPrompt(request), set: change.NewSet(s.Project), notes: s.history.notes(), splits: true, budget: budget,
	})
	if err != nil || len(parts) == 0 {
		return turn, err
	}
	if budget, err = s.budget(ctx, turn.Usage.USD); err != nil {
		return turn, err
	}
	workers := s.newWorkers(request, parts, budget)
	var group errgroup.Group
	group.SetLimit(s.Limits.Concurrency)
	for _, w := range workers {
		group.Go(func() error {
			w.turn, _, w.err = s.work(ctx, w.task)
			return nil // one that fails stops no other
		})
	}
	errs := []error{group.Wait()}

	var replies []string
	for i, w := range workers {
		conflicts, err := set.Merge(ctx, w.set, fmt.Sprintf("part %d", i+1))
		if err = errors.Join(w.err, err); err != nil {
			errs = append(errs, fmt.Errorf("part %d: %w", i+1, err))
		}
		turn.Usage, turn.Conflicts = turn.Usage.Plus(w.turn.Usage), append(turn.Conflicts, conflicts...)
		replies = append(replies, w.name+" "+w.title+"\n"+w.turn.Reply)
	}
	turn.Reply = strings.Join(replies, "\n\n")
	return turn, errors.Join(errs...)
}

func (s *Session) newWorkers(request string, parts []string, budget float64) []*worker {
	var workers []*worker
	var titles strings.Builder
	for i, part := range parts {
		w := &worker{task: task{
			name: fmt.Sprintf("[%d]", i+1), prompt: workerPrompt + "\n" + requestPrompt(request),
			set: change.NewSet(s.Project), budget: budget / float64(len(parts)),
		}}
		w.title, _, _ = strings.Cut(strings.TrimSpace(part), "\n")
		s.Step(w.name + " " + w.title)
		fmt.Fprintln(&titles, w.name, w.title)
		workers = append(workers, w)
	}
	for i, w := range workers {
		w.notes = append(s.history.notes(),
			tools.Note{Heading: "all parts of the task", Text: titles.String()}, tools.Note{Heading: "your part, " + w.name, Text: parts[i]})
	}
	return workers
}
