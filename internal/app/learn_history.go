package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/review/learning"
	"github.com/mergelens/mergelens/internal/spec"
	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// NoteAnswer remembers that the user has accepted or declined a proposal.
func (s *Session) NoteAnswer(study Study, p pr.Proposal, declined bool) {
	study.history.NoteAnswer(p, declined)
	s.saveHistory(study)
}

// historyFile is one for each workspace, as the learnings are.
func (s *Session) historyFile(repo *spec.Repository) string {
	name := pr.DigestOf(s.world.Workspace.Path, repo.Account.String(), repo.Address().Fold().String())
	return filepath.Join(s.dirs.State, "proposals", string(name)+".json")
}

func (s *Session) readHistory(repo *spec.Repository) (*learning.History, error) {
	file, history := s.historyFile(repo), &learning.History{}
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
	file := s.historyFile(study.Own.Repository)
	data, err := json.Marshal(study.history)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700)); err == nil {
		err = textfile.Replace(file, data, 0o600)
	}
	if err != nil {
		s.app.User.Warn(fmt.Sprintf("a later run may repeat these proposals, because they could not be remembered: %v", err))
	}
}
