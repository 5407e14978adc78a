package fix

import (
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/fix/tools"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// These are in bytes.
const (
	maxNote    = 4_000
	maxHistory = 16_000
)

// A history is the end of a conversation: what was said and decided, and no tool's result.
type history struct {
	kept    []tools.Note
	size    int
	dropped bool
}

func (h *history) exchange(m *mask.Masker, request, reply string) {
	h.add(m, tools.Note{Heading: "earlier, the user asked", Text: request})
	h.add(m, tools.Note{Heading: "you replied", Text: reply})
}

func (h *history) add(m *mask.Masker, n tools.Note) {
	n.Text = m.Text("", n.Text) // before a cut can split a credential
	if front, rest := textfile.Cut(strings.ToValidUTF8(n.Text, ""), maxNote); rest != "" {
		n.Text = front + " [cut here]"
	}
	h.kept, h.size = append(h.kept, n), h.size+len(n.Heading)+len(n.Text)
	for h.size > maxHistory {
		oldest := h.kept[0]
		h.kept, h.size, h.dropped = h.kept[1:], h.size-len(oldest.Heading)-len(oldest.Text), true
	}
}

func (h *history) notes() []tools.Note {
	if h.dropped {
		return append([]tools.Note{{Heading: "the start of the conversation is left out"}}, h.kept...)
	}
	return slices.Clone(h.kept)
}
