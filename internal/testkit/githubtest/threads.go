package githubtest

import "fmt"

type thread struct {
	*inlineComment

	pull     *PullRequest
	outdated bool // on GitHub only when its lines have changed; here after any push
}

func (c *call) threads(p *PullRequest) []thread {
	var threads []thread
	for _, r := range filter(p.reviews, c.sees) {
		for _, comment := range r.threadStarts() {
			threads = append(threads, thread{comment, p, r.commit != p.head})
		}
	}
	return threads
}

func (c *call) threadNode(t thread) any {
	node := object{
		"__typename": "PullRequestReviewThread", "id": nodeID("PRRT", t.id), "path": t.path,
		"line": t.line, "originalLine": t.line, "isResolved": t.resolved, "isOutdated": t.outdated,
		"comments": func(args object) any {
			var nodes []any
			for _, r := range filter(t.pull.reviews, c.sees) {
				for _, comment := range filter(r.comments, func(i *inlineComment) bool { return i == t.inlineComment || i.replyTo == t.inlineComment }) {
					nodes = append(nodes, c.commentNode(t.pull, r, comment))
				}
			}
			return connection(args, nodes, func(node any) any { return node })
		},
	}
	if t.outdated {
		node["line"] = nil
	}
	return node
}

func (c *call) thread(id string) (thread, bool) {
	for _, p := range filter(c.s.pulls, func(p *PullRequest) bool { return !p.repo.deleted }) {
		for _, t := range c.threads(p) {
			if nodeID("PRRT", t.id) == id {
				return t, true
			}
		}
	}
	return thread{}, false
}

func (c *call) resolveThread(args object) any {
	input, _ := args["input"].(object)
	id := fmt.Sprint(input["threadId"])
	t, ok := c.thread(id)
	switch {
	case !ok:
		return unknownNode(id)
	case t.pull.repo.needsSSO:
		return samlProblem()
	case t.pull.repo.archived, c.user.readOnly, c.user.readOnlyToken:
		return problem{Type: "FORBIDDEN", Message: c.user.inaccessible()}
	}
	t.resolved = true
	return object{"thread": c.threadNode(t)}
}
