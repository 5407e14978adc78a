package providers

import (
	"github.com/mergelens/mergelens/internal/pr"
)

// ReactionsOfEach does the work of [Reader.Reactions] on a forge where each thread takes a
// call. read counts the reactions to a thread's opening remark.
func ReactionsOfEach(threads []pr.Thread, read func(pr.Remark) (pr.Reactions, error)) (map[string]pr.Reactions, error) {
	found := map[string]pr.Reactions{}
	for _, t := range threads {
		if len(t.Remarks) == 0 {
			continue
		}
		sum, err := read(t.Remarks[0])
		if err != nil && KindOf(err) != NotFound { // the remark may just have been deleted
			return nil, err
		}
		if sum != (pr.Reactions{}) {
			found[t.ID] = sum
		}
	}
	return found, nil
}
