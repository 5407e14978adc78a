package gitea_test

import (
	"context"
	"strings"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers/gitea"
	"github.com/mergelens/mergelens/internal/sys/secret"
	"github.com/mergelens/mergelens/internal/testkit/giteatest"
	"github.com/mergelens/mergelens/internal/testkit/gittest"
)

func TestAnOwnerReadsTheLogOfAFailedActionsJob(t *testing.T) {
	t.Parallel()
	forge := giteatest.New(t)
	repo := forge.NewRepository("api", gittest.Files{"a.txt": "a\n"}).(*giteatest.Repository)
	repo.AddWorkflow()
	opened := repo.Open("Change a.txt", gittest.Files{"a.txt": "b\n"})
	repo.Fail(repo.StartJob(opened), "go test", "--- FAIL: TestSum")

	provider := gitea.New(forge.Account(), func(context.Context) (secret.Value, error) { return forge.Token(), nil }, nil)
	pull, err := provider.PullRequest(t.Context(), pr.Ref{Address: pr.Address{Repo: repo.Name(), Number: opened.Number()}})
	if err != nil {
		t.Fatal(err)
	}
	jobs, err := provider.Jobs(t.Context(), pull)
	if err != nil || len(jobs) != 1 || jobs[0].State != pr.CIFailed {
		t.Fatalf("got %+v, %v; want one failed job", jobs, err)
	}
	owner := gitea.New(forge.Account(), func(context.Context) (secret.Value, error) { return forge.OwnerToken(), nil }, nil)
	out, err := owner.JobOutput(t.Context(), pull, jobs[0])
	if err != nil || !strings.Contains(out.Log, "--- FAIL: TestSum") {
		t.Errorf("the output of %+v is %+v, %v", jobs[0], out, err)
	}
}
