package bitbuckettest

import "net/http"

// WritePullRequest is the scope that a verdict needs.
const WritePullRequest = "write:pullrequest:bitbucket"

// giveVerdict refuses a verdict that the reviewer has given already, even before a push.
func giveVerdict(state, event string) func(call) reply {
	return func(c call) reply {
		p := c.pull
		if p.verdict == state {
			return failure(http.StatusConflict, "You have already given this verdict.")
		}
		p.updated = c.s.stamp()
		p.noteVerdict(state, event)
		return ok(object{"type": "participant", "user": c.s.reviewer.json(), "approved": state == "approved", "state": state})
	}
}

func withdrawVerdict(state string) func(call) reply {
	return func(c call) reply {
		if c.pull.verdict != state {
			return failure(http.StatusNotFound, "You have not given this verdict.")
		}
		c.pull.verdict, c.pull.updated = "", c.s.stamp()
		return reply{status: http.StatusNoContent, body: []byte{}}
	}
}

func (p *PullRequest) noteVerdict(state, event string) {
	at := p.updated
	p.verdict, p.participated = state, at
	p.activity = append(p.activity, func() object { return object{event: object{"date": at, "user": p.s.reviewer.json()}} })
}
