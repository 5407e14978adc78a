package api

import (
	"encoding/json"
	"fmt"
)

const (
	// framing is about what a server adds to each message and tool, in tokens.
	framing = 16
	// leastRoom is what a conversation needs beyond its opening, to hold notes and a page.
	leastRoom = 2_500
	// leastScale limits the trust in a low count: some servers leave out what was cached.
	leastScale = 0.75
)

// estimate counts more tokens than a usual tokenizer would. Words take about four
// bytes a token, but symbols, capitals and other scripts far fewer, and digits one.
func estimate(text string) int {
	thirds := 0
	for _, b := range []byte(text) {
		switch {
		case 'a' <= b && b <= 'z', b == ' ':
			thirds++
		case '0' <= b && b <= '9':
			thirds += 3
		default:
			thirds += 2
		}
	}
	return (thirds + 2) / 3
}

func estimateTurns(turns []turn) int {
	tokens := 0
	for _, t := range turns {
		tokens += 2*framing + max(estimate(t.text), estimate(string(t.echo))) + estimate(t.note)
		for _, c := range t.calls {
			tokens += framing + estimate(c.result)
		}
	}
	return tokens
}

// A contextWindow knows how full the context is, from estimates and the server's counts.
type contextWindow struct {
	context int // as declared
	limit   int // on a request, leaving room for the reply
	reply   replyLimit
	opening int    // the estimate for the prompts and the tools
	refusal string // the server's, if it has lowered the limit

	scale     float64 // of the server's last count to the estimate
	estimated int     // for the last request; 0 if its turns have been rewritten
	counted   int64   // by the server, for that request
}

func newContextWindow(opening request, reply replyLimit) contextWindow {
	w := contextWindow{context: opening.contextTokens, reply: reply, scale: 1}
	// The request for notes must fit on top of any other.
	w.limit = w.context - reply.kept - estimate(afterResults+notesRequest) - 2*framing
	w.opening = estimate(opening.system) + estimate(opening.prompt) + 2*framing
	for _, t := range opening.tools {
		schema, _ := json.Marshal(t.InputSchema) // it was read from JSON
		w.opening += framing + estimate(t.Name+t.Description+string(schema))
	}
	return w
}

// replyTokens returns the longest reply to ask for. A raised limit holds only as far
// as these turns leave room for it.
func (w *contextWindow) replyTokens(turns []turn) int {
	return max(w.reply.kept, min(w.reply.raised, (w.context-w.size(turns))*7/8))
}

// added returns the tokens in new text, which may be denser than what was counted.
func (w *contextWindow) added(estimate int) int { return int(float64(estimate) * max(1, w.scale)) }

// size returns the tokens in a request with these turns.
func (w *contextWindow) size(turns []turn) int {
	total := w.opening + estimateTurns(turns)
	known := min(total, w.estimated)
	return int(float64(known)*w.scale) + w.added(total-known)
}

func (w *contextWindow) fits(turns []turn) bool { return w.size(turns) <= w.limit }

// room returns the tokens that turns may take.
func (w *contextWindow) room() int { return w.limit - w.size(nil) }

func (w *contextWindow) checkRoom() error {
	if w.room() < leastRoom {
		return fmt.Errorf("context_tokens = %d is too small, as the prompts and tools alone take about %d tokens; raise it, or shorten the prompt and learnings",
			w.context, w.opening)
	}
	return nil
}

// learn takes the server's count for a request, which is 0 if it gives none.
func (w *contextWindow) learn(turns []turn, counted int64) {
	if counted > 0 {
		w.estimated, w.counted = w.opening+estimateTurns(turns), counted
		w.scale = max(leastScale, float64(counted)/float64(w.estimated))
	}
}

// forget notes that the turns are no longer those that were counted.
func (w *contextWindow) forget() { w.estimated, w.counted = 0, 0 }

// truncated reports whether the server counted no more for a request that has surely
// grown. It may rightly drop reasoning: that of the turn before, or all after a note.
func (w *contextWindow) truncated(turns []turn, counted int64) bool {
	if counted == 0 || counted > w.counted || len(turns) < 2 {
		return false
	}
	before, last := turns[len(turns)-2], turns[len(turns)-1]
	return last.note == "" && estimateTurns([]turn{{calls: last.calls}}) > 4*estimate(string(before.echo))
}

// refuse takes the server's word that a request was too long.
func (w *contextWindow) refuse(turns []turn, message string) {
	w.limit, w.refusal = min(w.limit, w.size(turns))*7/8, message
	w.reply.fix(w.limit / 3)
}

// overflow explains a conversation that cannot be made to fit.
func (w *contextWindow) overflow() error {
	if w.refusal != "" {
		return fmt.Errorf("the server takes less than context_tokens = %d (%s); set it to what the server takes", w.context, w.refusal)
	}
	return fmt.Errorf("context_tokens = %d is too small for the model's notes and its latest results; raise it", w.context)
}
