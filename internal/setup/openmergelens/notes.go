package openmergelens

import (
	"path"
	"strings"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// A note is a prompt or some learnings, under its name in a workspace.
type note struct{ name, text string }

// readNotes reads the notes of the configured repositories. Their text stays as
// it is, since a workspace's prompts have the same placeholders.
func (h *Home) readNotes() error {
	docs := &textfile.Finder{Dir: h.Dir}
	seen := map[string]bool{}
	for _, a := range h.config.accounts {
		for _, repo := range a.Repositories {
			prompt := fold(path.Join(a.Hostname, repo+".md"))
			learnings := func(user string) string { return fold(path.Join("learnings", a.Hostname, user, repo+".md")) }
			moves := [][2]string{{"docs/review-prompts/" + prompt, "prompts/" + prompt}}
			for _, alias := range a.aliases() {
				moves = append(moves, [2]string{"docs/" + learnings(alias), learnings(a.Username)})
			}
			for _, names := range moves {
				text, err := readIfPresent(docs, names[0])
				if err != nil {
					return err
				}
				if name := names[1]; strings.TrimSpace(text) != "" && !seen[name] {
					seen[name], h.notes = true, append(h.notes, note{name, text})
				}
			}
		}
	}
	return nil
}

// readIfPresent returns no text if there is no such file.
func readIfPresent(files *textfile.Finder, name string) (string, error) {
	path, exists, err := files.Find(name)
	if !exists {
		return "", err
	}
	return textfile.Read(path)
}
