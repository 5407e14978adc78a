package apitest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"unicode"
)

// A Conversation is a request in no API's words.
type Conversation struct {
	Model, Effort string
	CacheKey      string
	System        string
	Messages      []Message
	Tools         []Tool
	NoCalls       bool // the reply may call no tool
	MaxTokens     int
	Streamed      bool // the reply is asked for in pieces

	window   int // if the request sets it
	truncate bool

	wantsUsage, hasMaxTokens bool // of chat completions
}

// A Tool is one on offer.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage
}

// The roles of messages.
const (
	User      = "user"
	Assistant = "assistant"
	Result    = "tool"
)

// A Message is one thing said, or the result of one call.
type Message struct {
	Role, Text string
	Calls      []ToolCall
	CallID     string // of a result

	signature string
}

// A ToolCall is a model's use of a tool.
type ToolCall struct{ ID, Name, Arguments string }

// An echoRule says what must become of the reasoning that came with a call.
type echoRule int

const (
	always      echoRule = iota // it comes back unchanged
	never                       // it is refused
	whileIntact                 // it is refused if anything before it changed, and else comes back until a compaction
)

// Last returns the latest message.
func (c Conversation) Last() Message { return c.Messages[len(c.Messages)-1] }

// sign returns the signature for a reply to the first n messages.
func (c Conversation) sign(n int) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(c.System+encode(c.Messages[:n]))))
}

// count cuts text as a coarse tokenizer does: a word into pieces of six letters, symbols
// into pairs, and digits and other scripts into single characters.
func count(text string) int {
	tokens, run, before := 4, 0, ' '
	for _, r := range text {
		switch run++; {
		case 'a' <= r && r <= 'z' && run < 6 && (before == ' ' || before < unicode.MaxASCII && unicode.IsLetter(before)):
		case r == ' ' && before == ' ':
		case run < 2 && unicode.IsPunct(r) && unicode.IsPunct(before):
		default:
			tokens, run = tokens+1, 0
		}
		before = r
	}
	return tokens
}

func (c Conversation) tokens() int {
	n := count(c.System)
	for _, t := range c.Tools {
		n += count(t.Name + t.Description + string(t.Parameters))
	}
	for _, m := range c.Messages {
		n += count(m.Text)
		for _, call := range m.Calls {
			n += count(call.Name + call.Arguments)
		}
	}
	return n
}

// check holds a conversation to the rules that the APIs share.
func (c Conversation) check(rule echoRule, signatures map[string]string) error {
	if c.System == "" || len(c.Messages) == 0 || c.Messages[0].Role != User || c.Last().Role == Assistant || c.MaxTokens <= 0 {
		return errors.New("a request needs a system text, a user's message first, no model's last, and a limit on the reply")
	}
	for _, t := range c.Tools {
		var schema struct{ Type string }
		if json.Unmarshal(t.Parameters, &schema) != nil || schema.Type != "object" || !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(t.Name) {
			return fmt.Errorf("tool %q needs a plain name, and the schema of an object", t.Name)
		}
	}
	var open []ToolCall
	for i, m := range c.Messages {
		switch {
		case m.Text == "" && len(m.Calls) == 0:
			return fmt.Errorf("message %d is empty", i)
		case m.Role == Result && len(open) > 0 && open[0].ID == m.CallID:
			open = open[1:]
		case m.Role == Result || len(open) > 0:
			return fmt.Errorf("message %d parts a call from its result", i)
		case m.Role != User && m.Role != Assistant, i > 0 && m.Role == c.Messages[i-1].Role:
			return fmt.Errorf("message %d has the role %q out of turn", i, m.Role)
		case len(m.Calls) > 0:
			if err := c.checkCalls(i, rule, signatures[m.Calls[0].ID]); err != nil {
				return fmt.Errorf("message %d: %w", i, err)
			}
			open = m.Calls
		}
	}
	return require(len(open) == 0, "each call has a result")
}

func (c Conversation) checkCalls(i int, rule echoRule, issued string) error {
	m, want := c.Messages[i], issued
	isNotes := func(m Message) bool { return m.Role == Assistant && len(m.Calls) == 0 }
	if rule == never || rule == whileIntact && (issued != c.sign(i) || m.signature == "" && slices.ContainsFunc(c.Messages, isNotes)) {
		want = ""
	}
	return cmp.Or(
		require(issued != "", "a call is one that the model made"),
		require(m.signature == want, fmt.Sprintf("its reasoning is %q, not %q", want, m.signature)),
		require(!slices.ContainsFunc(m.Calls, func(c ToolCall) bool { return !json.Valid([]byte(c.Arguments)) }), "arguments are JSON"),
	)
}
