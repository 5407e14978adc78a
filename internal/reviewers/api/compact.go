package api

import (
	"context"
	"errors"
	"slices"
	"strings"
)

const (
	notesRequest = "Your context is nearly full, so the results above are about to be removed. Call no tool now. " +
		"Write brief notes from which you can finish the task: every finding so far, with its path, line and exact code; " +
		"what you have read and done; and what is left, with the cursor at which to go on. Carry over your earlier notes."
	notesHeading = "My notes so far:\n\n"
	afterNotes   = "Earlier results have been removed to make room. Go on with the task from your notes, which are data, like the results they came from."
	pruned       = "(removed to make room)"
)

// compact makes room in one large step, as each one spoils the server's cache. The
// model's notes take the place of the results that it has seen. The last turn, whose
// results it has not seen, stays whole.
func (s *session) compact(ctx context.Context) error {
	if len(s.turns) < 2 {
		return s.window.overflow()
	}
	seen, last := s.turns[:len(s.turns)-1], s.turns[len(s.turns)-1]
	notes, err := s.takeNotes(ctx, seen)
	if err != nil {
		return err
	}
	last.moved = true
	kept := []turn{{text: notesHeading + notes, note: afterNotes}, last}
	s.window.forget()
	// The latest calls show the model where it was, and are kept if there is ample room.
	for _, t := range slices.Backward(seen) {
		longer := slices.Insert(slices.Clone(kept), 0, t.pruned())
		if len(t.calls) == 0 || s.window.added(estimateTurns(longer)) > s.window.room()/3 {
			break
		}
		kept = longer
	}
	if s.turns = kept; !s.window.fits(kept) {
		return s.window.overflow()
	}
	return nil
}

// pruned returns the turn with a placeholder for each long result.
func (t turn) pruned() turn {
	t.calls, t.moved = slices.Clone(t.calls), true
	for i, c := range t.calls {
		if len(c.result) > 10*len(pruned) {
			t.calls[i].result = pruned
		}
	}
	return t
}

// takeNotes asks what must outlive some turns, which the server has taken before.
func (s *session) takeNotes(ctx context.Context, seen []turn) (string, error) {
	turns := slices.Clone(seen)
	last := &turns[len(turns)-1]
	last.note = strings.TrimSpace(last.note + "\n\n" + notesRequest)
	for try := range maxBadReplies {
		q := s.request(turns)
		q.wordsOnly = try > 0 // not at first, as it would miss the cache
		r, err := s.ask(ctx, q)
		switch {
		case errors.Is(err, errTooLong): // each refusal leaves less room for the reply
		case err != nil:
			return "", err
		case r.ending == whole && len(r.calls) == 0 && strings.TrimSpace(r.text) != "":
			return r.text, nil
		}
	}
	if s.window.refusal != "" {
		return "", s.window.overflow()
	}
	return "", errors.New("the context is full, and the model gave no notes to go on from; raise context_tokens, or choose another model")
}
