package spec

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mergelens/mergelens/internal/sys/suggest"
)

// A body reads one block. It has no schema: whatever the code asks for is a
// setting, and close reports the rest.
type body struct {
	*loader

	block    *hclsyntax.Block
	names    scope
	settings []string          // asked for so far
	nested   []string          // block types asked for so far
	absent   map[string]string // required settings that are not set, each with a hint
}

func (l *loader) open(block *hclsyntax.Block, names scope) *body {
	return &body{loader: l, block: block, names: names, absent: map[string]string{}}
}

// read stores a setting in dst if it is valid. It reports whether the setting
// was given, valid or not. As in Terraform, null is the same as not giving it.
func read[T any](b *body, name string, dst *T, parse parser[T]) (given bool) {
	return b.store(name, into(dst, parse))
}

// store is read with a function that checks and keeps the value.
func (b *body) store(name string, keep func(cty.Value) error) (given bool) {
	expr := b.expression(name)
	if expr == nil {
		return false
	}
	value, ok := b.eval(expr, b.names)
	if !ok {
		return true
	}
	if value.IsNull() {
		return false
	}
	if err := keep(value); err != nil {
		if _, secret := errors.AsType[secretError](err); secret {
			b.hidden = append(b.hidden, expr.Range())
		}
		b.errorf(expr.Range(), "Invalid "+name, "%s", sentence(err))
	}
	return true
}

// need is read for a required setting. The hint says what to write.
func need[T any](b *body, name string, dst *T, parse parser[T], hint string) {
	if !read(b, name, dst, parse) {
		b.missing(name, hint)
	}
}

// expression returns a setting unevaluated, or nil.
func (b *body) expression(name string) hclsyntax.Expression {
	b.settings = append(b.settings, name)
	if attr := b.block.Body.Attributes[name]; attr != nil {
		return attr.Expr
	}
	return nil
}

func (b *body) children(blockType string) []*body {
	b.nested = append(b.nested, blockType)
	var bodies []*body
	for _, block := range b.block.Body.Blocks {
		if block.Type != blockType {
			continue
		}
		if len(block.Labels) > 0 {
			b.errorf(block.DefRange(), "Wrong number of labels", "Write it as %s { ... }.", blockType)
		}
		bodies = append(bodies, b.open(block, b.names))
	}
	return bodies
}

// at returns the place of a setting, or without it that of the block's header.
func (b *body) at(name string) hcl.Range {
	if attr := b.block.Body.Attributes[name]; attr != nil {
		return attr.Expr.Range()
	}
	return b.block.DefRange()
}

// missing notes that a required setting is absent. Only close can tell whether
// it was merely misspelt.
func (b *body) missing(name, hint string) {
	b.absent[name] = hint
}

// close reports what the block has that nobody asked for, and what it lacks.
func (b *body) close() {
	for name, attr := range b.block.Body.Attributes {
		switch {
		case slices.Contains(b.settings, name):
		case namesSecret(name):
			b.hidden = append(b.hidden, attr.Expr.Range())
			b.errorf(attr.NameRange, "Secret in the workspace",
				"A workspace never holds a secret, only where to get one. An account takes token_env, token_file or "+
					"token_command; a reviewer takes the names of variables in env. If this file was shared, revoke the secret.")
		default:
			b.unknown(name, attr.NameRange, "setting")
		}
	}
	for _, block := range b.block.Body.Blocks {
		if !slices.Contains(b.nested, block.Type) {
			b.unknown(block.Type, block.TypeRange, "block")
		}
	}
	for name, hint := range b.absent {
		b.errorf(b.at(name), "Missing "+name, "%s", hint)
	}
}

func (b *body) unknown(name string, at hcl.Range, noun string) {
	choices := slices.Concat(b.settings, b.nested)
	hint := advice(name, choices)
	switch {
	case len(choices) == 0:
		hint = "Remove it."
	case slices.Contains(b.settings, name):
		hint = "Write it as " + name + " = ..."
	case slices.Contains(b.nested, name):
		hint = "Write it as " + name + " { ... }."
	}
	b.errorf(at, "Unknown "+noun, "This %s block takes no %s %q. %s", b.block.Type, noun, name, hint)
	delete(b.absent, suggest.Closest(name, choices))
}

func namesSecret(setting string) bool {
	return slices.ContainsFunc([]string{"token", "password", "secret", "api_key"}, func(word string) bool {
		return strings.HasSuffix(fold(setting), word)
	})
}

// typeOf looks up the type that a block's first label names.
func typeOf[T any](b *body, types map[string]T) (name string, t T, ok bool) {
	name = fold(b.block.Labels[0])
	if t, ok = types[name]; !ok {
		b.errorf(b.block.LabelRanges[0], "Unknown "+b.block.Type+" type", "There is no %s of type %q. %s",
			b.block.Type, name, advice(name, slices.Sorted(maps.Keys(types))))
	}
	return name, t, ok
}

// A parser checks a known value and converts it. Its error is shown to the user.
type parser[T any] func(cty.Value) (T, error)
