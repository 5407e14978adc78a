package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/learning"
	"github.com/mergelens/mergelens/internal/sys/home"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// NoteAnswer remembers that the user has accepted or declined a proposal.
func (s *Session) NoteAnswer(study Study, p pr.Proposal, declined bool) {
	study.history.NoteAnswer(p, declined)
	s.saveHistory(study)
}

func proposalsDir(dirs home.Dirs) string { return filepath.Join(dirs.State, "proposals") }

// historyPrefix starts the names of the files of a pull request's repository. A rename does not change it.
func historyPrefix(key pr.Key) string {
	key.Number = ""
	return string(pr.DigestOf(key.String())) + "-"
}

// historyFile is one for each workspace, as the learnings are.
func (s *Session) historyFile(key pr.Key) string {
	return filepath.Join(proposalsDir(s.dirs), historyPrefix(key)+string(pr.DigestOf(s.world.Workspace.Path))+".json")
}

// removeHistories forgets the proposals for a pull request's repository, since any of them may quote it.
func removeHistories(dirs home.Dirs, key pr.Key) error {
	files, err := os.ReadDir(proposalsDir(dirs))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, f := range files {
		if strings.HasPrefix(f.Name(), historyPrefix(key)) {
			err = errors.Join(err, os.Remove(filepath.Join(proposalsDir(dirs), f.Name())))
		}
	}
	return err
}

func readHistory(file string) (*learning.History, error) {
	history := &learning.History{}
	data, err := textfile.ReadBytes(file)
	if err == nil {
		err = json.Unmarshal(data, history)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the earlier proposals in %s: %w; -again starts afresh", file, err)
	}
	return history, nil
}

// saveHistory only warns of a failure, so that proposals that are paid for are still shown.
func (s *Session) saveHistory(study Study) {
	file := study.historyFile
	data, err := json.Marshal(study.history)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700)); err == nil {
		err = textfile.Replace(file, data, 0o600)
	}
	if err != nil {
		s.app.User.Warn(fmt.Sprintf("a later run may repeat these proposals, because they could not be remembered: %v", err))
	}
}
