package review

import (
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/snapshot"
)

// locate looks a finding up in the diff, and masks it.
func (rv *review) locate(f pr.Finding) pr.Finding {
	raw := f.Claim
	if raw.Path == "" { // it is about a check or the change as a whole
		if f.Claim = rv.mask.claim(raw); f.Rule == "" {
			f.Why = "the reviewer named no file"
		}
		return f
	}
	raw.Path = rv.mask.text(raw.Path) // so that neither an anchor nor an error holds a masked name
	raw, place, err := rv.snap.Interpret(raw)
	f.Claim = rv.mask.claim(raw)
	if err != nil {
		f.Why = rv.mask.text(err.Error())
		return f
	}
	f.Applies = place.Exact && raw.Suggestion != nil && *raw.Suggestion == *f.Suggestion
	return rv.anchored(f, place)
}

// anchored returns a finding on its place, as far as the forge can show that.
func (rv *review) anchored(f pr.Finding, place snapshot.Placement) pr.Finding {
	anchor := place.Anchor
	f.Excerpt = rv.mask.excerpt(place.Excerpt)
	f.SpansRemoved, f.Unshown = place.SpansRemoved, !rv.Forge.Capabilities().Shows(place.FileDiff)
	f.Path, f.Side, f.Line, f.EndLine = anchor.Path, anchor.Side, anchor.Start.On(anchor.Side), 0
	if anchor.End != anchor.Start {
		f.EndLine = anchor.End.On(anchor.Side)
		if !rv.Forge.Capabilities().Ranges {
			anchor.End, f.Applies = anchor.Start, false
		}
	}
	f.Anchor = &anchor
	return f
}
