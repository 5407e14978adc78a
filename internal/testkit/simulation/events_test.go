package simulation_test

import (
	"slices"
	"strconv"
	"time"

	"github.com/mergelens/mergelens/internal/pr"
)

// act makes one thing happen: on the forge, at the user's desk, or to their machine.
func (h *history) act(mayRun bool) {
	h.advance(time.Millisecond) // so that time orders any two acts
	if h.diskFull && h.chance(50) {
		h.diskFull = false
		h.note("disk has room", "")
	}
	switch idle, n := len(h.processes) == 0, h.rand.IntN(100); {
	case n < 2 && len(h.forge.flights) == 0:
		h.loseState()
	case idle && n < 25:
		h.makeWork()
	case n < 25 || idle && n < 65:
		if mayRun && len(h.processes) < maxProcesses {
			h.startCommand()
		}
	case h.talking > 0 && h.chance(30):
		h.converse(pick(h, h.forge.pulls...))
	case n < 55:
		h.mishap()
	case n < 93:
		h.changePull(pick(h, h.forge.pulls...))
	default:
		pick(h, h.setTrigger, h.setPost, h.setPrompt, h.setConsent, h.rename)()
	}
}

// makeWork keeps a history from idling.
func (h *history) makeWork() {
	h.followRenames()
	if !slices.ContainsFunc(h.forge.pulls, h.isDue) {
		p := pick(h, h.forge.pulls...)
		h.push(p)
		h.request(p)
	}
}

func (h *history) mishap() {
	switch p, n := pick(h, h.processes...), h.rand.IntN(100); {
	case n < 35:
		h.note("crash", "%s", p.name)
		p.kill()
	case n < 45:
		h.note("interrupt", "%s", p.name)
		p.interrupt()
		p.resume()
	case n < 92:
		d := pick(h, time.Second, 4*time.Second, 20*time.Second, time.Minute, time.Hour)
		h.note("all stand still", "for %s", d)
		h.advance(d)
	default:
		h.note("disk full", "")
		h.diskFull = true
	}
}

func (h *history) loseState() {
	h.note("state lost", "")
	h.state.lost, h.state = true, h.newFolder()
	for _, p := range h.forge.pulls {
		p.forgetCleared()
	}
}

func (h *history) changePull(p *pull) {
	p.updatedAt = h.now
	switch n := h.rand.IntN(100); {
	case p.state == pr.Merged:
	case p.state != pr.Open && n < 60:
		p.state = pr.Open
		h.note("reopen", "%s", p)
	case n < 30:
		h.push(p)
	case n < 38:
		h.moveBase(p)
	case n < 44:
		h.retarget(p)
	case n < 50 && p.showsRequest():
		p.endRequest()
		h.note("request withdrawn", "%s", p)
	case n < 72:
		h.request(p)
	case n < 78:
		p.state = pr.Closed
		p.forgetCleared()
		h.note("close", "%s", p)
	case n < 82:
		h.open(p.repo)
	case n < 86:
		h.reviewByHand(p)
	case p.unsent() != nil && n < 95:
		h.endUnsent(p)
	case !h.forge.Piecewise:
		h.writeUnsent(p)
	}
}

func (h *history) open(repo *repository) {
	f := &h.forge
	p := &pull{
		repo: repo, number: pr.Number(strconv.Itoa(f.next())), state: pr.Open, head: f.newCommit(), base: f.newCommit(),
		updatedAt: h.now, failures: map[pr.Commit]int{}, talk: talk{withdrawn: map[pr.Digest]bool{}},
	}
	p.heads, p.mergeBases = []pr.Commit{p.head}, map[pr.Commit]pr.Commit{p.base: p.base}
	f.pulls = append(f.pulls, p)
	if h.chance(h.faults / 5) {
		p.rejection = pick(h, asSpam, asServerError)
	}
	h.note("open", "%s at %s", p, p.head)
	if h.chance(90) {
		h.request(p)
	}
}

func (h *history) request(p *pull) {
	if p.request == 0 || !h.forge.BlindRequests {
		p.endRequest()
		p.request, p.requestedAt = h.forge.next(), h.now
		h.note("request", "%s", p)
	}
}

func (h *history) push(p *pull) {
	kind, head := "force push back", pick(h, p.heads...)
	if head == p.head || h.chance(40) {
		kind, head = "push", h.forge.newCommit()
		p.heads = append(p.heads, head)
	}
	p.head = head
	p.moves++
	h.note(kind, "%s to %s", p, head)
	if h.chance(50) {
		h.request(p)
	}
}

func (h *history) moveBase(p *pull) {
	kind, mergeBase := "base moved", p.mergeBases[p.base]
	if p.base = h.forge.newCommit(); h.chance(40) {
		kind, mergeBase = "merge base moved", p.base
		p.moves++
	}
	p.mergeBases[p.base], h.forge.targets[mergeBase] = mergeBase, p.target
	h.note(kind, "%s", p)
}

// retarget points a pull request at another branch, so that its diff gains code.
func (h *history) retarget(p *pull) {
	p.target, p.base = h.forge.next(), h.forge.newCommit()
	p.mergeBases[p.base], h.forge.targets[p.base] = p.base, p.target
	p.moves++
	h.note("retarget", "%s", p)
}

func (h *history) reviewByHand(p *pull) {
	h.note("hand review", "%s", p)
	h.add(p, item{Review: pr.Review{Body: "Fine by me.", Commit: p.head, Verdict: pr.Approve}, byHand: true})
}

// writeUnsent has the user write a comment, which joins any unsent review that is there.
func (h *history) writeUnsent(p *pull) {
	h.note("unsent comment", "%s", p)
	if p.unsent() == nil {
		h.add(p, item{Review: pr.Review{Unsent: true, Commit: p.head}})
	}
	it := p.unsent()
	it.byHand, it.InlineBodies = true, append(slices.Clone(it.InlineBodies), "Hmm.")
	it.Inline++
}

// endUnsent has the user submit or delete their unsent review.
func (h *history) endUnsent(p *pull) {
	it := *p.unsent()
	p.remove(it.ID)
	if !it.byHand && it.draft == nil || h.chance(50) {
		h.note("unsent deleted", "%s", p)
		return
	}
	h.note("unsent submitted", "%s", p)
	it.Unsent, it.InlineBodies = false, nil
	h.add(p, it)
}

// rename may also let a stranger take the old name.
func (h *history) rename() {
	repo := pick(h, h.workspace.declared...).repo
	old := repo.name
	repo.name, repo.former = h.newName(), append(repo.former, old)
	h.note("rename", "%s to %s", old, repo.name)
	if h.chance(50) {
		h.note("name taken over", "%s", old)
		h.open(h.newRepository(old))
	}
}
