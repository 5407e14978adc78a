package spec

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mergelens/mergelens/internal/sys/suggest"
)

// A scope holds what an expression may refer to: var, local, each and so on.
type scope map[string]namespace

// A namespace holds symbols by their folded names.
type namespace map[string]symbol

type symbol struct {
	name string // as declared
	at   hcl.Range
	// value is not ok if it depends on a fault that has been reported.
	value func() (v cty.Value, ok bool)
}

func constant(v cty.Value) func() (cty.Value, bool) {
	return func() (cty.Value, bool) { return v, true }
}

func unavailable() (cty.Value, bool) { return cty.NilVal, false }

func (n namespace) names() []string {
	names := make([]string, 0, len(n))
	for _, s := range n {
		names = append(names, s.name)
	}
	slices.Sort(names)
	return names
}

// declarers gives the block type that declares the symbols of each namespace.
var declarers = map[string]string{"var": "variable", "local": "locals", "account": "account", "reviewer": "reviewer"}

func (l *loader) declare(root string, s symbol) bool {
	if first, taken := l.scope[root][fold(s.name)]; taken {
		l.errorf(s.at, "Duplicate name", "%s.%s is already declared at %s. Rename one of them.", root, first.name, place(first.at))
		return false
	}
	l.scope[root][fold(s.name)] = s
	return true
}

func nameOf(block *hclsyntax.Block) string {
	return strings.TrimSpace(block.Labels[len(block.Labels)-1])
}

// declareBlock adds the symbol that a block's last label names.
func (l *loader) declareBlock(root string, block *hclsyntax.Block, value func() (cty.Value, bool)) bool {
	name, at := nameOf(block), block.LabelRanges[len(block.Labels)-1]
	if !hclsyntax.ValidIdentifier(name) {
		l.errorf(at, "Invalid name", "Start it with a letter, and use only letters, digits, _ and -.")
		l.incomplete[block.Type] = true
		return false
	}
	return l.declare(root, symbol{name, at, value})
}

// declareNames lets expressions refer to the blocks of a type before they are
// read. The value of account.work is the string "account.work".
func (l *loader) declareNames(blockType string) {
	l.scope[blockType] = namespace{}
	for _, block := range l.blocks[blockType] {
		l.declareBlock(blockType, block, constant(cty.StringVal(blockType+"."+nameOf(block))))
	}
}

// eval returns the value of expr, which is wholly known if ok.
func (l *loader) eval(expr hclsyntax.Expression, names scope) (v cty.Value, ok bool) {
	variables, ok := l.references(expr, names)
	if !ok || l.limiter.passed != nil {
		return cty.NilVal, false
	}
	// cty reports some mixtures of types and nulls by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			l.errorf(expr.Range(), "Invalid expression", "It cannot be evaluated: %v.", cause)
			v, ok = cty.NilVal, false
		}
	}()
	l.bound(expr)
	v, diags := expr.Value(&hcl.EvalContext{Variables: variables, Functions: l.functions})
	if err := l.limiter.check(sizeOf(v)); err != nil {
		l.errorf(expr.Range(), "Value too large", "This expression passes a limit: %v. Look for what repeats a long text or list.", err)
		return cty.NilVal, false
	}
	l.diags = l.diags.Extend(diags)
	if diags.HasErrors() {
		return cty.NilVal, false
	}
	if !v.IsWhollyKnown() {
		l.errorf(expr.Range(), "Invalid expression", "It has no definite value. Look for a null among its arguments.")
		return cty.NilVal, false
	}
	return v, true
}

// references evaluates just the symbols that expr refers to.
func (l *loader) references(expr hclsyntax.Expression, names scope) (map[string]cty.Value, bool) {
	traversals := expr.Variables()
	if len(traversals) == 0 {
		return nil, true
	}
	used, complete := map[string]map[string]cty.Value{}, true
	for _, traversal := range traversals {
		symbols, ok := l.lookUp(traversal, names)
		complete = complete && ok
		root := traversal.RootName()
		if used[root] == nil {
			used[root] = map[string]cty.Value{}
		}
		for _, s := range symbols {
			used[root][s.name], ok = s.value()
			complete = complete && ok
		}
	}
	if !complete {
		return nil, false
	}
	variables := make(map[string]cty.Value, len(used))
	for root, values := range used {
		variables[root] = cty.ObjectVal(values)
	}
	return variables, true
}

// lookUp returns the symbols that a reference needs, named as it spells them.
func (l *loader) lookUp(traversal hcl.Traversal, names scope) ([]symbol, bool) {
	root, at := traversal.RootName(), traversal.SourceRange()
	space, ok := names[root]
	if !ok {
		l.errorf(at, "Unknown name", "%q means nothing here. %s", root, rootHint(root, names))
		return nil, false
	}
	var step hcl.TraverseAttr
	if len(traversal) > 1 {
		step, _ = traversal[1].(hcl.TraverseAttr)
	}
	if step.Name == "" { // as in account[each.key]
		return slices.SortedFunc(maps.Values(space), func(a, b symbol) int { return strings.Compare(a.name, b.name) }), true
	}
	s, ok := space[fold(step.Name)]
	if !ok {
		if !l.incomplete[declarers[root]] {
			l.errorf(at, "Unknown name", "There is no %s.%s. %s", root, step.Name, advice(step.Name, space.names()))
		}
		return nil, false
	}
	s.name = step.Name
	return []symbol{s}, true
}

func rootHint(root string, names scope) string {
	if root == "each" {
		return "Only a repository block with for_each has it."
	}
	if best := suggest.Closest(root, slices.Sorted(maps.Keys(names))); best != "" {
		return advice(root, []string{best})
	}
	return "If it is text, put it in quotes."
}

// A local is evaluated when it is first needed, so the order does not matter.
type local struct {
	attr  *hclsyntax.Attribute
	done  bool
	value cty.Value
	ok    bool
}

func (l *loader) loadLocals() {
	l.scope["local"] = namespace{}
	var locals []*local
	for _, block := range l.blocks["locals"] {
		b := l.open(block, l.scope)
		for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
			b.expression(name)
			c := &local{attr: block.Body.Attributes[name]}
			l.declare("local", symbol{name, c.attr.NameRange, func() (cty.Value, bool) { return l.evalLocal(c) }})
			locals = append(locals, c)
		}
		b.close()
	}
	for _, c := range locals {
		l.evalLocal(c)
	}
}

func (l *loader) evalLocal(c *local) (cty.Value, bool) {
	if c.done {
		return c.value, c.ok
	}
	name := "local." + c.attr.Name
	switch i := slices.Index(l.evaluating, name); {
	case i >= 0:
		l.errorf(c.attr.NameRange, "Cycle in locals", "%s -> %s. Give one of them a value that needs none of the others.",
			strings.Join(l.evaluating[i:], " -> "), name)
	case len(l.evaluating) == maxOperators:
		l.errorf(c.attr.NameRange, "Locals too deep", "The limit is a chain of %d that need each other.", maxOperators)
	default:
		l.evaluating = append(l.evaluating, name)
		c.value, c.ok = l.eval(c.attr.Expr, l.scope)
		l.evaluating = l.evaluating[:len(l.evaluating)-1]
	}
	c.done = true
	return c.value, c.ok
}
