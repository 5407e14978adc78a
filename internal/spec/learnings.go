package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// A Learning is one line that reviews follow.
type Learning struct {
	Line int    // in its file; 0 for a line of the learnings setting
	Text string // as written, without the space around it
	// Alone says that it can be taken out by itself. A heading, a comment, code and an
	// item of several lines cannot.
	Alone bool
}

// Learnings are the lines that one file or one setting gives.
type Learnings struct {
	Repository *Repository // nil for those of every repository
	File       string      // it may not exist yet
	InSetting  bool        // File is a workspace file with a learnings setting
	Lines      []Learning
}

// LearningsFile returns the file that takes a repository's corrections, or with
// nil those for every repository. It may not exist yet.
func (w *Workspace) LearningsFile(repo *Repository) (string, error) {
	name := commonLearnings
	if repo != nil {
		if !repo.learnsFromFile {
			return "", fmt.Errorf("%s takes its learnings from its `learnings` setting; add the correction there, or use `mergelens learn -all`", repo.Address())
		}
		name = repo.learningsName()
	}
	path, _, _ := (&textfile.Finder{Dir: w.Dir}).Find(fold(name)) // saving reports a folder that cannot be read
	return path, nil
}

// LearningsOf reads a repository's own lines, or with nil those for every repository.
func (w *Workspace) LearningsOf(repo *Repository) (Learnings, error) {
	if repo != nil && !repo.learnsFromFile {
		return w.learningsSetting(repo), nil
	}
	path, err := w.LearningsFile(repo)
	if err != nil {
		return Learnings{}, err
	}
	saved, err := readSaved(path)
	return Learnings{Repository: repo, File: path, Lines: learningsIn(saved.text)}, err
}

func (w *Workspace) learningsSetting(repo *Repository) Learnings {
	own := repo.Learnings
	if common := newNotes(&loader{workspace: w}).common; common != "" {
		own = strings.TrimPrefix(own+"\n\n", common+"\n\n")
	}
	l := Learnings{Repository: repo, File: repo.File, InSetting: true}
	for _, line := range learningsIn(own) {
		l.Lines = append(l.Lines, Learning{Text: line.Text})
	}
	return l
}

// TaughtMembers returns the repositories that an account's patterns cover and that have
// a learnings file.
func (w *Workspace) TaughtMembers(account *Account) ([]*Repository, error) {
	dir, exists, err := (&textfile.Finder{Dir: w.Dir}).Find(fold(learningsFolder(account)))
	if !exists || err != nil {
		return nil, err
	}
	var names []string
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(fold(path), ".md"); ok {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", dir, err)
	}
	return w.Members(account, names)
}

// SharesLearnings reports whether links make a repository's learnings file that of other
// repositories too.
func (w *Workspace) SharesLearnings(repo *Repository) bool {
	path, _ := w.LearningsFile(repo)
	own, err := os.Stat(path)
	if err != nil {
		return false
	}
	others := append([]*Repository{nil}, w.Repositories...)
	for _, account := range w.Accounts {
		members, _ := w.TaughtMembers(account) // a review of one that cannot be read fails
		others = append(others, members...)
	}
	files := &textfile.Finder{Dir: w.Dir}
	return slices.ContainsFunc(others, func(other *Repository) bool {
		name := commonLearnings
		if other != nil {
			if !other.learnsFromFile || other.Address().Covers(repo.Address()) {
				return false
			}
			name = other.learningsName()
		}
		path, _, _ := files.Find(fold(name))
		info, err := os.Stat(path)
		return err == nil && os.SameFile(own, info)
	})
}

// A LearningChange adds a line, takes lines out, or puts one in place of others.
type LearningChange struct {
	Add    string   // a whole line, as LearningLine gives it; may be empty
	Remove []string // each is the Text of a Learning that is Alone
}

// LearningLine returns a correction as a line of a learnings file.
func LearningLine(correction string) string {
	return "- " + strings.Join(strings.Fields(correction), " ")
}

// ErrLearningGone is wrapped by the error of a change whose line is not in the file any more.
var ErrLearningGone = errors.New("it has changed, so nothing was saved")

// AddLearning appends a correction to a learnings file, unless it is there already.
func AddLearning(path, correction string) error {
	return ChangeLearnings(path, LearningChange{Add: LearningLine(correction)})
}

// ChangeLearnings makes a change in a file as it is now, and keeps all its other bytes.
// A new line takes the place of the first that it replaces, or else goes last.
func ChangeLearnings(path string, change LearningChange) error {
	saved, err := readSaved(path)
	if err != nil {
		return err
	}
	lines, inForce := splitLines(saved.text), learningsIn(saved.text)
	place := len(lines)
	for _, text := range change.Remove {
		i := slices.IndexFunc(inForce, func(l Learning) bool { return l.Alone && l.Text == text })
		if i < 0 {
			return fmt.Errorf("%s does not have the line %q; %w", path, text, ErrLearningGone)
		}
		index := inForce[i].Line - 1
		lines[index], place = "", min(place, index)
		inForce = slices.Delete(inForce, i, i+1)
	}
	before, after := strings.Join(lines[:place], ""), strings.Join(lines[place:], "")
	if change.Add != "" && !slices.ContainsFunc(inForce, func(l Learning) bool { return l.Text == change.Add }) {
		if before != "" && endingOf(before) == "" {
			before += saved.ending
		}
		before += change.Add + saved.ending
	}
	if before+after == saved.text {
		return nil
	}
	content, err := saved.encoding.NewEncoder().String(before + after)
	if err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	return replace(path, []byte(content))
}

// A savedText is a file's text with its own line endings, and the way to write it back.
type savedText struct {
	text     string
	ending   string // of its first line
	encoding encoding.Encoding
}

// readSaved takes a file that does not exist for an empty one.
func readSaved(path string) (savedText, error) {
	src, err := textfile.ReadBytes(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return savedText{}, err
	}
	if _, err := textfile.Text(src); err != nil {
		return savedText{}, fmt.Errorf("%s: %w", path, err)
	}
	s := savedText{ending: "\n", encoding: unicode.UTF8}
	switch {
	case bytes.HasPrefix(src, []byte(byteOrderMark)):
		s.encoding = unicode.UTF8BOM
	case bytes.HasPrefix(src, []byte("\xFF\xFE")):
		s.encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(src, []byte("\xFE\xFF")):
		s.encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	s.text, err = s.encoding.NewDecoder().String(string(src))
	if first, _ := cutLine(s.text); endingOf(first) != "" {
		s.ending = endingOf(first)
	}
	return s, err
}

// cutLine splits off the first line, with its ending: LF, CRLF or CR.
func cutLine(text string) (line, rest string) {
	end := strings.IndexAny(text, "\r\n")
	if end < 0 {
		return text, ""
	}
	if strings.HasPrefix(text[end:], "\r\n") {
		end++
	}
	return text[:end+1], text[end+1:]
}

func splitLines(text string) (lines []string) {
	for text != "" {
		var line string
		line, text = cutLine(text)
		lines = append(lines, line)
	}
	return lines
}

func endingOf(line string) string { return line[len(strings.TrimRight(line, "\r\n")):] }

// learningsIn returns the lines of a text that reach a model, which are all but the guide.
func learningsIn(text string) []Learning {
	var found []Learning
	var offset int
	var inComment, inCode bool
	from, to := guideIn(text)
	lines := splitLines(text)
	for i, line := range lines {
		within := func(at int) int { return min(max(at-offset, 0), len(line)) }
		said := strings.TrimSpace(line[:within(from)] + line[within(to):])
		offset += len(line)

		opens, closes := strings.LastIndex(line, "<!--"), strings.LastIndex(line, "-->")
		fence := strings.HasPrefix(said, "```")
		plain := !inComment && !inCode && !fence && opens < 0 && !strings.HasPrefix(said, "#")
		inComment, inCode = opens > closes || inComment && closes < 0, inCode != fence
		if said != "" {
			goesOn := i+1 < len(lines) && continues(lines[i+1], line)
			found = append(found, Learning{Line: i + 1, Text: said, Alone: plain && !goesOn && (i == 0 || !continues(line, lines[i-1]))})
		}
	}
	return found
}

// continues reports whether a line is a further part of the item on the line before it.
func continues(line, before string) bool {
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t")) }
	isItem := strings.HasPrefix(strings.TrimSpace(line), "- ")
	return strings.TrimSpace(line) != "" && strings.TrimSpace(before) != "" &&
		(indent(line) > indent(before) || indent(line) > 0 && !isItem)
}
