package apply_test

import (
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/apply"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/clock"
)

func TestAnEditOutlivesTheAnswerThatARunReplacedMeanwhile(t *testing.T) {
	store, err := state.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	key, then := pr.Key{Host: "forge.test", UserID: "1", RepoID: "2", Number: "42"}, time.Now().Add(-time.Hour)
	read := pr.Answer{ID: pr.NewID(), CreatedAt: then, Finding: "f", Answers: "first", Status: pr.Discarded, Text: "The model's words."}
	newer := pr.Answer{ID: pr.NewID(), CreatedAt: then.Add(time.Minute), Finding: "f", Answers: "second", Status: pr.Manual, Text: "More."}
	subject := pr.Subject{Ref: pr.Ref{Key: key, Address: pr.Address{Host: key.Host, Repo: "acme/api", Number: key.Number}}, Account: "main"}
	if err := store.Save(t.Context(), pr.Record{Subject: subject, Answers: []pr.Answer{read, newer}}); err != nil {
		t.Fatal(err)
	}

	world := &apply.World{Store: store, Clock: clock.System{}}
	edited, err := world.EditAnswer(t.Context(), key, read.ID, "My words.\r\n")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := world.EditAnswer(t.Context(), key, edited.ID, " \n"); err == nil {
		t.Error("an empty edit was accepted")
	}
	record, err := store.Record(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	held, _ := record.HeldAnswer("f")
	if held.ID != edited.ID || held.Status != pr.Edited || held.Text != "My words." || held.Original != read.Text || held.Answers != "first" {
		t.Errorf("the held answer is %+v", held)
	}
	if record.Answers[1].Waits() {
		t.Error("two answers are held for one finding")
	}
}
