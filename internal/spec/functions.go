package spec

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// functions returns what expressions may call. Relative paths start from dir.
func functions(dir string, lim *sizeLimiter) map[string]function.Function {
	// These return a value that exists already.
	all := map[string]function.Function{
		"can":      tryfunc.CanFunc,
		"coalesce": stdlib.CoalesceFunc,
		"element":  stdlib.ElementFunc,
		"file":     fileFunc(dir),
		"lookup":   stdlib.LookupFunc,
		"try":      tryFunc(),
	}
	// These make a new value, so they are held to the limits on size.
	makers := map[string]function.Function{
		"chomp":           stdlib.ChompFunc,
		"compact":         stdlib.CompactFunc,
		"concat":          stdlib.ConcatFunc,
		"contains":        stdlib.ContainsFunc,
		"distinct":        stdlib.DistinctFunc,
		"endswith":        predicate(strings.HasSuffix),
		"flatten":         stdlib.FlattenFunc,
		"format":          stdlib.FormatFunc,
		"formatlist":      stdlib.FormatListFunc,
		"join":            stdlib.JoinFunc,
		"jsondecode":      stdlib.JSONDecodeFunc,
		"jsonencode":      stdlib.JSONEncodeFunc,
		"keys":            stdlib.KeysFunc,
		"length":          lengthFunc(),
		"lower":           stdlib.LowerFunc,
		"max":             stdlib.MaxFunc,
		"merge":           stdlib.MergeFunc,
		"min":             stdlib.MinFunc,
		"range":           stdlib.RangeFunc,
		"regex":           stdlib.RegexFunc,
		"regexall":        stdlib.RegexAllFunc,
		"replace":         stdlib.ReplaceFunc,
		"reverse":         stdlib.ReverseListFunc,
		"setintersection": stdlib.SetIntersectionFunc,
		"setproduct":      stdlib.SetProductFunc,
		"setsubtract":     stdlib.SetSubtractFunc,
		"setunion":        stdlib.SetUnionFunc,
		"slice":           stdlib.SliceFunc,
		"sort":            stdlib.SortFunc,
		"split":           stdlib.SplitFunc,
		"startswith":      predicate(strings.HasPrefix),
		"strcontains":     predicate(strings.Contains),
		"substr":          stdlib.SubstrFunc,
		"title":           stdlib.TitleFunc,
		"tobool":          stdlib.MakeToFunc(cty.Bool),
		"tolist":          toCollection(cty.List(cty.DynamicPseudoType)),
		"tomap":           toCollection(cty.Map(cty.DynamicPseudoType)),
		"tonumber":        stdlib.MakeToFunc(cty.Number),
		"toset":           toCollection(cty.Set(cty.DynamicPseudoType)),
		"tostring":        stdlib.MakeToFunc(cty.String),
		"trim":            stdlib.TrimFunc,
		"trimprefix":      stdlib.TrimPrefixFunc,
		"trimspace":       stdlib.TrimSpaceFunc,
		"trimsuffix":      stdlib.TrimSuffixFunc,
		"upper":           stdlib.UpperFunc,
		"values":          stdlib.ValuesFunc,
		"zipmap":          stdlib.ZipmapFunc,
	}
	for name, f := range makers {
		all[name] = lim.limited(f, forecasts[name])
	}
	return all
}

// fileFunc reads each file once, however many repositories ask for it.
func fileFunc(dir string) function.Function {
	texts := map[string]cty.Value{}
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "path", Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			path, err := Resolve(dir, strings.TrimSpace(args[0].AsString()))
			if err != nil {
				return cty.NilVal, err
			}
			if _, ok := texts[path]; !ok {
				text, err := textfile.Read(path)
				if err != nil {
					return cty.NilVal, err
				}
				texts[path] = cty.StringVal(text)
			}
			return texts[path], nil
		},
	})
}

// lengthFunc takes strings and objects too, as Terraform's does.
func lengthFunc() function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType}},
		Type:   function.StaticReturnType(cty.Number),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			switch v := args[0]; {
			case v.Type() == cty.String:
				return stdlib.Strlen(v)
			case v.CanIterateElements():
				return v.Length(), nil
			default:
				return cty.NilVal, mismatch(v, "a string or a collection")
			}
		},
	})
}

func predicate(test func(text, part string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "text", Type: cty.String}, {Name: "part", Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
		},
	})
}

func toCollection(want cty.Type) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true}},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return convertTo(args[0], want)
		},
	})
}

// convertTo is convert.Convert, which takes quadratic time to find the type of a
// collection's elements. Here they mostly have the same one already.
func convertTo(v cty.Value, want cty.Type) (cty.Value, error) {
	if !want.IsCollectionType() || v.IsNull() || !v.CanIterateElements() {
		return convert.Convert(v, want)
	}
	elements := v.AsValueSlice()
	differs := func(element cty.Value) bool { return !element.Type().Equals(elements[0].Type()) }
	switch {
	case len(elements) == 0, slices.ContainsFunc(elements, differs):
	case v.Type().IsTupleType():
		v = cty.ListVal(elements)
	case v.Type().IsObjectType():
		v = cty.MapVal(v.AsValueMap())
	}
	return convert.Convert(v, want)
}

// tryFunc is HCL's try, but evaluates each argument once. HCL's does so twice, which
// doubles the time with each level of nesting.
func tryFunc() function.Function {
	return function.New(&function.Spec{
		VarParam: tryfunc.TryFunc.VarParam(),
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			failures := []error{errors.New("no expression succeeded")}
			for _, arg := range args {
				v, diags := customdecode.ExpressionClosureFromVal(arg).Value()
				if !diags.HasErrors() {
					return v, nil
				}
				failures = append(failures, diags)
			}
			return cty.NilVal, errors.Join(failures...)
		},
	})
}
