package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const variablePrefix = "MERGELENS_VAR_"

// Variables are the values given from outside the workspace. The last one wins:
// the default, then Env, then Flags.
type Variables struct {
	Env   []string  // as from os.Environ; MERGELENS_VAR_name sets name
	Flags []VarFlag // in the order typed
}

// A VarFlag is -var name=value, or -var-file path.
type VarFlag struct {
	File  bool   `json:"file,omitempty"`
	Value string `json:"value"`
}

// SetsVariable reports whether an environment variable, alone or with its value,
// is of the kind that sets a workspace's variable.
func SetsVariable(entry string) bool {
	return strings.HasPrefix(fold(entry), fold(variablePrefix))
}

// DeclaredEnv returns the entries of env that set a variable which w declares.
func (w *Workspace) DeclaredEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(w.variables, fold(name))
	})
}

type variable struct {
	body        *body
	name        string
	validations []*body

	// Its value comes from expr or, without that, from text.
	origin string // empty while it has no value
	expr   hclsyntax.Expression
	text   string

	value cty.Value
	ok    bool
}

func (l *loader) loadVariables(given Variables) {
	l.scope["var"] = namespace{}
	var variables []*variable
	byName := map[string]*variable{}
	for _, block := range l.blocks["variable"] {
		// Its validations see the variables, and nothing that depends on them.
		v := &variable{body: l.open(block, scope{"var": l.scope["var"]}), name: nameOf(block)}
		if v.expr = v.body.expression("default"); v.expr != nil {
			v.origin = "its default"
		}
		if l.declareBlock("var", block, func() (cty.Value, bool) { return v.value, v.ok }) {
			variables, byName[fold(v.name)] = append(variables, v), v
			l.workspace.variables = append(l.workspace.variables, fold(variablePrefix+v.name))
		}
	}
	complete := l.assign(byName, given)
	for _, v := range variables {
		v.load(complete)
	}
	for _, v := range variables {
		v.validate()
		if v.ok {
			l.revision = append(l.revision, v.name, v.value.GoString())
		}
	}
}

// assign gives each variable its last value, and reports whether it could read
// them all.
func (l *loader) assign(variables map[string]*variable, given Variables) bool {
	for _, entry := range given.Env {
		key, text, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(fold(key), fold(variablePrefix)); ok && variables[name] != nil {
			variables[name].set(key, nil, text)
		}
	}
	complete := true
	for _, flag := range given.Flags {
		assign := l.assignFlag
		if flag.File {
			assign = l.assignFile
		}
		complete = assign(variables, flag.Value) && complete
	}
	return complete
}

func (l *loader) assignFlag(variables map[string]*variable, flag string) bool {
	name, text, ok := strings.Cut(flag, "=")
	v := variables[fold(name)]
	switch {
	case !ok:
		l.errorf(nowhere, "Invalid -var", "%q has no value. Write it as -var name=value.", name)
	case v != nil:
		v.set("-var", nil, text)
	case !l.incomplete["variable"]:
		l.errorf(nowhere, "Undeclared variable", "-var sets %q, which no variable block declares. %s",
			name, advice(name, l.scope["var"].names()))
	}
	return ok && v != nil
}

func (l *loader) assignFile(variables map[string]*variable, path string) bool {
	var text string
	path, err := Resolve(".", path)
	if err == nil {
		text, err = textfile.Read(path)
	}
	if err != nil {
		l.errorf(nowhere, "Unreadable -var-file", "%v.", err)
		return false
	}
	root, ok := l.parse(path, text)
	if !ok {
		return false
	}
	for _, block := range root.Blocks {
		l.errorf(block.TypeRange, "Block in a variable file", "Such a file holds only lines of the form name = value.")
	}
	for name, attr := range root.Attributes {
		if v := variables[fold(name)]; v != nil {
			v.set(path, attr.Expr, "")
			continue
		}
		l.warnf(attr.NameRange, "Undeclared variable", "No variable block declares %q, so its value is not used. %s",
			name, advice(name, l.scope["var"].names()))
	}
	return true
}

func (v *variable) set(origin string, expr hclsyntax.Expression, text string) {
	v.origin, v.expr, v.text = origin, expr, text
}

// load reads the block and works out the value. It may lack one only because
// the given values were not complete.
func (v *variable) load(complete bool) {
	b := v.body
	defer b.close()
	read(b, "description", new(string), prose)
	v.validations = b.children("validation")
	want := cty.DynamicPseudoType
	if expr := b.expression("type"); expr != nil {
		var diags hcl.Diagnostics
		if want, diags = typeexpr.TypeConstraint(expr); diags.HasErrors() {
			b.diags = b.diags.Extend(diags)
			return
		}
	}
	if v.origin == "" {
		if complete {
			b.missing("default", fmt.Sprintf("var.%[1]s has no value. Give it a default, pass -var %[1]s=VALUE, or set %[2]s%[1]s.",
				v.name, variablePrefix))
		}
		return
	}
	value, ok := v.given(want)
	if !ok {
		return
	}
	value, err := convertTo(value, want)
	if err != nil {
		b.errorf(v.at(), "Invalid value for var."+v.name, "The value from %s is not of type %s: %s.",
			v.origin, typeexpr.TypeString(want), err)
		return
	}
	v.value, v.ok = value, true
}

// given returns the value before conversion. Text is HCL only for a collection.
func (v *variable) given(want cty.Type) (cty.Value, bool) {
	switch {
	case v.expr != nil:
		return v.body.eval(v.expr, nil)
	case want == cty.String, want == cty.DynamicPseudoType:
		return cty.StringVal(v.text), true
	case want.IsPrimitiveType():
		return cty.StringVal(fold(v.text)), true
	}
	root, ok := v.body.parse("<"+v.origin+" "+v.name+">", v.name+" = "+strings.TrimSpace(v.text)+"\n")
	if !ok {
		return unavailable()
	}
	v.expr = root.Attributes[v.name].Expr
	return v.body.eval(v.expr, nil)
}

func (v *variable) at() hcl.Range {
	if v.expr != nil {
		return v.expr.Range()
	}
	return v.body.block.DefRange()
}

func (v *variable) validate() {
	valid := true
	for _, b := range v.validations {
		holds, message := true, ""
		need(b, "condition", &holds, boolean, "Say what must be true of the value.")
		need(b, "error_message", &message, prose, "Say what to do when the condition is false.")
		b.close()
		if !holds {
			b.errorf(b.at("condition"), "Invalid value for var."+v.name, "%s (The value is from %s.)", message, v.origin)
			valid = false
		}
	}
	v.ok = v.ok && valid
}
