package spec_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mergelens/mergelens/internal/spec"
)

func TestAChangeOfLearningsKeepsEveryOtherByte(t *testing.T) {
	const before = "<!-- mergelens: guide\n- one\n-->\n# Ours  \n- one\n\n- two\t\n- café"
	const after = "<!-- mergelens: guide\n- one\n-->\n# Ours  \n- both\n\n- café\n- last\n"
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"plain":        func(s string) string { return s },
		"BOM and CRLF": func(s string) string { return "\uFEFF" + crlf(s) },
		"CR":           func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"mixed":        func(s string) string { return strings.Replace(s, "Ours  \n", "Ours  \r\n", 1) },
		"UTF-16": func(s string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(s))
			must(t, err)
			return encoded
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := write(t, files{"dotfiles.md": save(before)})
			target, link := filepath.Join(dir, "dotfiles.md"), filepath.Join(dir, "all.md")
			if os.Symlink(target, link) != nil {
				link = target
			}
			must(t, spec.ChangeLearnings(link, spec.LearningChange{Add: "- both", Remove: []string{"- two", "- one"}}))
			must(t, spec.AddLearning(link, " last\n"))
			must(t, spec.AddLearning(link, "last"))
			if err := spec.ChangeLearnings(link, spec.LearningChange{Add: "- new", Remove: []string{"- both", "- one"}}); !errors.Is(err, spec.ErrLearningGone) {
				t.Errorf("got %v for a line that only the guide has", err)
			}
			equal(t, contentOf(t, target), save(after))
		})
	}
}

func TestOnlyWholeItemsCanBeTakenOut(t *testing.T) {
	const text = "# Head\n- a\n- long\n  goes on\n<!-- note\nhidden\n-->\n```\ncode\n```\nb\n"
	w := load(t, write(t, files{"main.hcl": base + `repository "acme/api" { learnings = "Set." }`, "learnings/all.md": text}))
	common, err := w.LearningsOf(nil)
	must(t, err)
	var alone []spec.Learning
	for _, l := range common.Lines {
		if l.Alone {
			alone = append(alone, l)
		}
	}
	equal(t, len(common.Lines), 11)
	equal(t, alone, []spec.Learning{{Line: 2, Text: "- a", Alone: true}, {Line: 11, Text: "b", Alone: true}})
	own, err := w.LearningsOf(w.Repositories[0])
	must(t, err)
	equal(t, own.Lines, []spec.Learning{{Text: "Set."}})
}

func TestMuteTakesAnySpellingAndRefusesMistakes(t *testing.T) {
	with := func(list string) string { return workspace(t, base+"repository \"acme/api\" {\nmute = "+list+"\n}") }
	equal(t, load(t, with(`[" Style ", "Docs", "layer-violation", "i18n"]`)).Repositories[0].Mute, []string{"style", "documentation", "layer_violation", "i18n"})
	for list, want := range map[string]string{`["styl"]`: `Did you mean "style"?`, `["nits"]`: "min_severity", `["style, tests"]`: "its own quotes"} {
		if _, err := spec.Load(with(list), catalog, spec.Variables{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", list, err, want)
		}
	}
}
