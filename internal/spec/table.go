package spec

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A table declares the settings of a block, each bound to its field.
type table []row

type row struct {
	name    string
	initial string // the default, as written in HCL; empty for the field's zero value
	store   func(cty.Value) error
	digest  digestPart
	help    string
}

// into stores a valid value in a field.
func into[T any](field *T, parse parser[T]) func(cty.Value) error {
	return func(v cty.Value) error {
		parsed, err := parse(v)
		if err == nil {
			*field = parsed
		}
		return err
	}
}

// A digestPart is a setting's part in [Repository.Digest]. Stored drafts and markers
// on the forge hold that digest, so it must stay the same for an unchanged workspace.
type digestPart struct {
	shapesDrafts bool
	appended     string // the value to append, if any
}

var (
	// undigested is for a setting that does not change what a draft says.
	undigested = digestPart{}
	// frozen is for a setting in the digest's fixed list, to which nothing may be added.
	frozen = digestPart{shapesDrafts: true}
)

// digestedUnless is for any other setting that shapes drafts. It counts only if it differs
// from the default that it was introduced with, which stays here when the default changes.
func digestedUnless[T any](value, firstDefault T) digestPart {
	now, _ := json.Marshal(value) // settings are plain data
	first, _ := json.Marshal(firstDefault)
	if slices.Equal(now, first) {
		return digestPart{shapesDrafts: true}
	}
	return digestPart{shapesDrafts: true, appended: string(now)}
}

// appended returns what follows the digest's fixed list: name=value in sorted order,
// or the name alone for true.
func (t table) appended() []string {
	var parts []string
	for _, r := range t {
		if r.digest.appended != "" {
			parts = append(parts, strings.TrimSuffix(r.name+"="+r.digest.appended, "=true"))
		}
	}
	slices.Sort(parts)
	return parts
}

// setDefaults panics if a row's own parser refuses its default.
func (t table) setDefaults() {
	for _, r := range t {
		if r.initial == "" {
			continue
		}
		expr, _ := hclsyntax.ParseExpression([]byte(r.initial), r.name, hcl.InitialPos)
		value, faults := expr.Value(nil)
		if faults.HasErrors() || r.store(value) != nil {
			panic(fmt.Sprintf("%s is not a valid default for %s", r.initial, r.name))
		}
	}
}

// readTable stores what the block sets, and returns the names of those settings.
func (b *body) readTable(t table) (given []string) {
	for _, r := range t {
		if b.store(r.name, r.store) {
			given = append(given, r.name)
		}
	}
	return given
}
