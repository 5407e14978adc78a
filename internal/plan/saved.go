package plan

import "fmt"

// Restrict keeps only the changes that a saved plan approved on the same terms.
// The saved changes that no longer match are refused, and fail the run.
func (p Plan) Restrict(saved Plan) Plan {
	fresh := map[string]Entry{}
	out := Empty()
	out.Warnings = p.Warnings
	for _, e := range p.Unchanged {
		fresh[e.id()] = e
		if e.Failed {
			out.Unchanged = append(out.Unchanged, e)
		}
	}
	for _, e := range p.Changes {
		fresh[e.id()] = e
	}
	for _, approved := range saved.Changes {
		now, found := fresh[approved.id()]
		delete(fresh, approved.id())
		if found && now.Same(approved) {
			out.Changes = append(out.Changes, now)
			continue
		}
		refused := approved.LeftAlone(Blocked, fmt.Sprintf("the saved plan is stale (%s); plan again", difference(approved, now, found)))
		refused.Failed = true
		out.Unchanged = append(out.Unchanged, refused)
	}
	return out
}

func difference(approved, now Entry, found bool) string {
	switch {
	case !found:
		return "it is no longer waiting"
	case now.Case != nil && now.Head != approved.Head:
		return fmt.Sprintf("the latest commit changed from %s to %s", approved.Head.Short(), now.Head.Short())
	case now.Settings != "" && now.Settings != approved.Settings:
		return "its settings changed"
	case now.Action == "":
		return now.Reason
	case now.Action != approved.Action:
		return fmt.Sprintf("it now needs %s, not %s", now.Action, approved.Action)
	case now.Questions != approved.Questions:
		return "its replies changed"
	case now.Draft != approved.Draft:
		return "its draft was replaced"
	default:
		return "its draft or its reviews changed"
	}
}
