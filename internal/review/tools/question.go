package tools

import (
	"context"

	"github.com/mergelens/mergelens/internal/agent"
	"github.com/mergelens/mergelens/internal/reviewers"
)

// questionCalls is how often a model may read the code for one question.
const questionCalls = 40

// AskAbout is agent.Ask with the tools that read the code of a change, and none that
// reaches a forge or a registry. It needs only the Snapshot, Files and PageBytes of in.
func AskAbout[R any](ctx context.Context, job agent.Job, in Input, texts []agent.Text, submit agent.Submit[R]) (R, reviewers.Result, error) {
	diff := diffTool()
	diff.Description = "Gives the change. With no path, it gives that of the file in question. `12+|code` is added line 12 of the head, " +
		"`12 |code` is unchanged, and `9-|code` is removed line 9 of the base."
	diff.Params = agent.Params{"path": {Type: "string", Description: "The changes of this file."}}
	return agent.Ask(ctx, job, agent.Question[*session, R]{
		Texts: texts, Tools: []tool{diff, readFileTool(), searchTool(), listFilesTool()},
		State: newSession(ctx, in, job.Mask), MaxCalls: questionCalls, Submit: submit,
	})
}
