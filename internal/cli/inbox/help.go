package inbox

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/mergelens/mergelens/internal/cli/inbox/pager"
	"github.com/mergelens/mergelens/internal/view/styled"
)

// help lists every key.
type help struct{ page }

func newHelp() *help { return &help{page{write: helpText}} }

func (h *help) input(m *model, msg tea.Msg) {
	switch key := keyOf(msg); key {
	case "q", "esc", "?":
		m.dialog = nil
	default:
		h.scroll(key)
		m.otherKey(key)
	}
}

func (h *help) draw(m *model, _ screen) screen {
	return screen{
		head: []styled.Line{{styled.Bold.Of("Keys")}},
		body: h.body(m.width),
		keys: []hint{{"j/k", "scroll"}, {"q", "back"}},
	}
}

func helpText(width int) []styled.Line {
	const keyWidth = 16
	var lines []styled.Line
	section := func(title string, hints ...hint) {
		lines = append(lines, rule(styled.Line{styled.Bold.Of(title)}, width))
		for _, h := range hints {
			key := h.key
			for _, row := range prose(styled.Plain, h.does, width-keyWidth) {
				lines, key = append(lines, row.After(styled.Cyan.Of(fmt.Sprintf("  %-*s", keyWidth-2, key)))), ""
			}
		}
	}
	section("In the list",
		hint{"enter", "open the pull request"},
		hint{"/", "filter by address, title, author or status; esc shows all"})
	section("Anywhere",
		hint{"R", "review now; this runs your reviewer, and posts nothing"},
		hint{"t", "switch between the diff and the threads of your posted comments"},
		hint{"o", "open it in the browser"},
		hint{"ctrl+r", "refresh"},
		hint{"q", "go back, or quit"})
	section("Change the draft. Each change is saved at once",
		hint{"d", "drop the finding, or restore one that is not to be posted"},
		hint{"L", "drop the finding, and tell later reviews why"},
		hint{"e", "edit the finding"},
		hint{"c", "comment on this line, or on the range that v selects"},
		hint{"u", "undo the last change"})
	section("Post. You see what will be sent, and y sends it",
		hint{"a", "approve"},
		hint{"r", "request changes"},
		hint{"p", "post the draft as it is, and go to the next"},
		hint{"e", "in the preview, add your own words to the summary"})
	section("In the threads. You see what will be sent, and y sends it",
		hint{"n/N", "next, previous thread"},
		hint{"r", "reply"},
		hint{"x", "resolve the thread"},
		hint{"w", "withdraw the finding; it blocks no approval, and is not raised again"},
		hint{"L", "withdraw the finding, and add your words to the learnings"},
		hint{"D", "have your reviewer draft an answer; this sends nothing"},
		hint{"p", "send the drafted answer"},
		hint{"e", "edit the drafted answer"},
		hint{"d", "discard the drafted answer"})
	var reading []hint
	for _, binding := range pager.Keys() {
		reading = append(reading, hint{binding.Help().Key, binding.Help().Desc})
	}
	section("Read", append(reading,
		hint{"+", "show more lines around the changes"},
		hint{"m", "mark the file as seen, or as not seen"},
		hint{"i", "show only what changed since your last review, or all"})...)
	return lines
}
