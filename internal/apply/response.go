package apply

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergelens/mergelens/internal/comment"
	"github.com/mergelens/mergelens/internal/draft/outcome"
	"github.com/mergelens/mergelens/internal/pr"
)

// A Response is what the user wants to say or do in the thread of one finding.
type Response struct {
	Number  int    // of the finding
	Message string // with its credentials masked
	// Answer is a drafted answer to send. A Message beside it is its text as the user saw or edited it.
	Answer pr.ID

	Resolve, Withdraw bool
	// Read is the thread as the user saw it. If it is set, nothing is sent once a reply
	// has been added or edited.
	Read pr.Question
}

// PreviewReply returns what a response would post, without its marker, going by the record alone.
func (w *World) PreviewReply(record pr.Record, r Response) (string, error) {
	repo, err := w.Workspace.Repository(record.Account, record.Address)
	if err != nil {
		return "", err
	}
	_, said, err := r.about(record, record.Address)
	if err != nil || said.Words() == "" && !r.Withdraw {
		return "", err
	}
	body, err := comment.Reply(pr.NewID(), said, w.style(repo))
	return comment.Unmark(body), err
}

// about returns the finding that a response is about, and what it says.
func (r Response) about(record pr.Record, address pr.Address) (outcome.Finding, comment.Response, error) {
	f, err := numbered(record, address, r.Number)
	said := comment.Response{Finding: f.Finding, Message: r.Message, Withdraw: r.Withdraw, Apart: f.Thread.ID == ""}
	if err != nil || r.Answer == "" {
		return f, said, err
	}
	answer, err := answerToSend(record, f, r.Answer)
	if err != nil {
		return f, said, fmt.Errorf("not posted: %w; %s", err, redraft(address, f))
	}
	if text := strings.TrimSpace(r.Message); text != "" && text != strings.TrimSpace(answer.Text) {
		answer.Original, answer.Text = cmp.Or(answer.Original, answer.Text), text
	}
	said.Message, said.Answer = "", &answer
	return f, said, nil
}

func numbered(record pr.Record, address pr.Address, number int) (outcome.Finding, error) {
	posted := outcome.Posted(record)
	if len(posted) == 0 {
		return outcome.Finding{}, errors.New("no finding of yours is posted on it, so there is no thread to reply in")
	}
	i := slices.IndexFunc(posted, func(f outcome.Finding) bool { return f.Number == number })
	if i < 0 {
		return outcome.Finding{}, fmt.Errorf("it has no posted finding %d; `mergelens threads %s` numbers them", number, address.Short())
	}
	return posted[i], nil
}

// answerToSend returns a drafted answer to a finding. It may have been sent already.
func answerToSend(record pr.Record, f outcome.Finding, id pr.ID) (pr.Answer, error) {
	i := slices.IndexFunc(record.Answers, func(a pr.Answer) bool { return a.ID == id && a.Finding == f.ID })
	if i < 0 {
		return pr.Answer{}, fmt.Errorf("finding %d has no drafted answer %s", f.Number, id)
	}
	answer := record.Answers[i]
	switch newest, _ := record.AnswerTo(f.ID); {
	case answer.Status == pr.Discarded:
		return pr.Answer{}, errors.New("that answer was discarded")
	case answer.Waits() && answer.ID != newest.ID:
		return pr.Answer{}, errors.New("a newer answer has replaced that one")
	default:
		return answer, nil
	}
}

func redraft(address pr.Address, f outcome.Finding) string {
	return fmt.Sprintf("run `mergelens reply %s %d -draft` to read the answer that applies", address.Short(), f.Number)
}
