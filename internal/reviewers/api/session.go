package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mergelens/mergelens/internal/reviewers"
)

const (
	maxRequests   = 400 // in one pass
	maxBadReplies = 4   // replies in a row that cannot be acted on
	maxReminders  = 3   // in one pass, for a model that stops before it is done
)

// What the model is told in place of a reply that was thrown away, or of a result.
const (
	lostReply     = "(This reply was lost.)"
	emptyReply    = "(This reply was empty.)"
	goOnNote      = "You have not finished. Go on with the task, using the tools, and deliver the result as your instructions say."
	cutOffNote    = "Your reply was cut off at its length limit, and nothing in it was acted on. Think less, and answer more briefly."
	malformedNote = "Your tool call could not be parsed, and was not run. Make it again, with a listed tool and arguments that match its schema."
	noRoom        = "not run, as there is no room for more results in this turn; make the call again"
	tooEarly      = "not run, as you have yet to see the results of the calls before it; make the call again if it still holds"
)

// A session is the conversation of one pass.
type session struct {
	reviewer *Reviewer
	pass     reviewers.Request
	toolbox  *toolbox

	turns     []turn
	window    contextWindow
	requests  int
	reminders int
	plain     bool // the server has refused the first request without saying why, so no hints are sent
	result    reviewers.Result
}

func (s *session) request(turns []turn) request {
	return request{
		model:  s.reviewer.declared.Model,
		system: s.pass.System, prompt: s.pass.Prompt, opening: s.pass.Cache.Opening, tools: s.toolbox.tools,
		turns: turns, contextTokens: s.reviewer.declared.ContextTokens, quirks: &s.reviewer.quirks,
	}
}

// run goes on until the model answers without calling a tool, and is done.
func (s *session) run(ctx context.Context) error {
	if err := s.window.checkRoom(); err != nil {
		return err
	}
	for bad := 0; bad < maxBadReplies; bad++ {
		r, err := s.next(ctx)
		switch {
		case err != nil:
			return err
		case r.ending == cutOff:
			s.turns = append(s.turns, turn{text: lostReply, note: cutOffNote})
		case r.ending == malformed:
			s.turns = append(s.turns, turn{text: lostReply, note: malformedNote})
		case len(r.calls) == 0:
			if s.finish(r.text) {
				return nil
			}
			bad = -1
		default:
			ran, err := s.answer(ctx, r.calls)
			if err != nil {
				return err
			}
			if s.turns = append(s.turns, r.turn); ran {
				bad = -1
			}
		}
	}
	return fmt.Errorf("%d replies in a row were cut off or had malformed tool calls; lower effort, raise reply_tokens or context_tokens, or choose another model", maxBadReplies)
}

// finish takes the model's last words, or else tells it to go on. A model sometimes
// stops early, even without a word, and a new pass would pay for everything again.
func (s *session) finish(words string) bool {
	said := strings.TrimSpace(words)
	done := said != ""
	if s.pass.Tools.Done != nil {
		done = s.pass.Tools.Done(words)
	}
	if done || s.reminders == maxReminders {
		s.result.Reply, s.result.Answer = words, words
		return true
	}
	s.reminders++
	s.turns = append(s.turns, turn{text: cmp.Or(said, emptyReply), note: goOnNote})
	return false
}

func (s *session) progress(activity string) {
	if s.pass.Progress != nil {
		s.pass.Progress(activity)
	}
}

// next gets the next reply, making room for it first.
func (s *session) next(ctx context.Context) (reply, error) {
	for {
		if !s.window.fits(s.turns) {
			if err := s.compact(ctx); err != nil {
				return reply{}, err
			}
		}
		r, err := s.ask(ctx, s.request(s.turns))
		if errors.Is(err, errTooLong) {
			continue
		}
		if err != nil {
			return reply{}, err
		}
		if s.reviewer.vendor.mayTruncate && s.window.truncated(s.turns, r.usage.InputTokens) {
			return reply{}, fmt.Errorf("the server silently cut the conversation down to %d tokens; give it a context as large as context_tokens (%d), or lower that",
				r.usage.InputTokens, s.reviewer.declared.ContextTokens)
		}
		s.window.learn(s.turns, r.usage.InputTokens)
		return r, nil
	}
}

// answer runs the calls of one reply, and reports whether any was sound. The tools
// count what they serve as read, so a call is held back if its result might not fit,
// or if it would act on results that the model has not seen.
func (s *session) answer(ctx context.Context, calls []call) (ran bool, err error) {
	room, unseen := s.window.room()/4, false
	for i := range calls {
		c := &calls[i]
		readOnly, err := s.toolbox.lookUp(*c)
		switch {
		case err != nil:
			c.result, c.failed = err.Error(), true
		case unseen && !readOnly:
			c.result, c.failed = tooEarly, true
		case ran && room <= 0:
			c.result, c.failed = noRoom, true
		default:
			s.progress("calling " + c.name)
			if err := s.toolbox.run(ctx, c); err != nil {
				return false, err
			}
			c.result = cmp.Or(c.result, "(no output)")
			ran, unseen, room = true, unseen || readOnly, room-s.window.added(estimate(c.result))
		}
	}
	return ran, nil
}
