package spec

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

// A size counts the bytes of strings, and elementSize for each element.
const (
	elementSize = 16
	// maxValueSize bounds each value, and so the time and memory of each step.
	maxValueSize = 4 * textfile.MaxSize
	// maxMadeSize bounds what all of a workspace's templates and functions make.
	maxMadeSize = 256 << 20
	// maxExponent is in bits. A number with a larger one takes too long to write out.
	maxExponent = 4096
	// maxSteps bounds the elements that all of a workspace's loops go through, and those of
	// one product. Either multiplies, so that one line could take all the machine's memory.
	maxSteps = 200_000
)

var (
	errValueSize = fmt.Errorf("a value may have %d MiB at most", maxValueSize>>20)
	errMadeSize  = fmt.Errorf("the templates and functions of a workspace may make %d MiB in all", maxMadeSize>>20)
)

// A sizeLimiter stops expressions that swell. Once a limit is passed nothing more is
// evaluated, so that try and can cannot hide it.
type sizeLimiter struct {
	made   int
	passed error // the first limit that was passed
}

// check notes whether a value of some size is too large, and fails once any limit is passed.
func (lim *sizeLimiter) check(size int) error {
	switch {
	case lim.passed != nil:
	case size > maxValueSize:
		lim.passed = errValueSize
	case lim.made > maxMadeSize:
		lim.passed = errMadeSize
	}
	return lim.passed
}

// sizeOf stops counting above maxValueSize, as a value can hold another many times over.
func sizeOf(value cty.Value) (size int) {
	_ = cty.Walk(value, func(_ cty.Path, v cty.Value) (bool, error) {
		size += elementSize
		switch {
		case !v.IsKnown() || v.IsNull():
		case v.Type() == cty.String:
			size += len(v.AsString())
		case v.Type() == cty.Number:
			if exponent := v.AsBigFloat().MantExp(nil); max(exponent, -exponent) > maxExponent {
				size += maxValueSize
			}
		case v.Type().IsObjectType() || v.Type().IsMapType():
			for key := range v.Elements() {
				size += len(key.AsString())
			}
		}
		if size > maxValueSize {
			return false, errors.ErrUnsupported // any error ends the walk
		}
		return true, nil
	})
	return size
}

// bound makes an expression keep to the limits on size and on loops while it is
// evaluated. It changes the syntax tree, and does nothing more if called again.
func (l *loader) bound(root hclsyntax.Expression) {
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		whole := &sum{limiter: l.limiter}
		switch e := node.(type) {
		case *hclsyntax.TemplateExpr:
			whole.copies = true
			whole.addAll(e.Parts)
		case *hclsyntax.TupleConsExpr:
			whole.addAll(e.Exprs)
		case *hclsyntax.FunctionCallExpr:
			whole.addAll(e.Args)
		case *hclsyntax.ObjectConsExpr:
			for i := range e.Items {
				whole.add(&e.Items[i].KeyExpr, i == 0)
				whole.add(&e.Items[i].ValueExpr, false)
			}
		case *hclsyntax.BinaryOpExpr:
			if e.Op.Impl.Params()[0].Type == cty.Number {
				intercept(&e.LHS, l.limiter.operand)
				intercept(&e.RHS, l.limiter.operand)
			}
		case *hclsyntax.ForExpr:
			intercept(&e.CollExpr, func(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
				v, diags := expr.Value(ctx)
				whole.size = 0 // the loop starts here
				return l.countSteps(v, expr.Range(), diags)
			})
			whole.add(&e.KeyExpr, false)
			whole.add(&e.ValExpr, false)
		}
		return nil
	})
}

// An evaluator evaluates an expression within a limit.
type evaluator func(hcl.Expression, *hcl.EvalContext) (cty.Value, hcl.Diagnostics)

// An intercepted expression embeds parentheses, so that walks reach what is inside.
type intercepted struct {
	*hclsyntax.ParenthesesExpr

	evaluate evaluator
}

func (e *intercepted) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	return e.evaluate(e.Expression, ctx)
}

// intercept gives an expression an evaluator, unless it has one.
func intercept(expr *hclsyntax.Expression, evaluate evaluator) {
	if _, done := (*expr).(*intercepted); !done && *expr != nil {
		*expr = &intercepted{&hclsyntax.ParenthesesExpr{Expression: *expr, SrcRange: (*expr).Range()}, evaluate}
	}
}

// countSteps returns the collection of a for expression, unless the loops have taken too many steps.
func (l *loader) countSteps(v cty.Value, at hcl.Range, diags hcl.Diagnostics) (cty.Value, hcl.Diagnostics) {
	if l.limiter.passed != nil {
		return cty.DynamicVal, diags
	}
	if l.steps <= maxSteps {
		l.steps, l.lastLoop = l.steps+elementsIn(v), &at
	}
	if l.steps > maxSteps {
		return cty.DynamicVal, diags.Append(&hcl.Diagnostic{
			Severity: hcl.DiagError, Subject: l.lastLoop, Summary: "Too much looping",
			Detail: fmt.Sprintf("The for expressions of a workspace may go through %d elements in all.", maxSteps),
		})
	}
	return v, diags
}

func elementsIn(v cty.Value) int {
	if !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
		return 0
	}
	return v.LengthInt()
}

// A sum is the size so far of a value that is being put together from parts.
type sum struct {
	limiter *sizeLimiter
	size    int
	copies  bool // the value takes new memory for its parts
}

func (s *sum) addAll(exprs []hclsyntax.Expression) {
	for i := range exprs {
		s.add(&exprs[i], i == 0)
	}
}

// add counts an expression's value as a part of the sum.
func (s *sum) add(part *hclsyntax.Expression, first bool) {
	intercept(part, func(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		if s.limiter.passed != nil {
			return cty.DynamicVal, nil //nolint:nilerr // eval reports it
		}
		if first {
			s.size = 0
		}
		v, diags := expr.Value(ctx)
		size := sizeOf(v)
		if s.size += size; s.copies {
			s.limiter.made += size
		}
		if s.limiter.check(s.size) != nil {
			return cty.DynamicVal, nil //nolint:nilerr // eval reports it
		}
		return v, diags
	})
}

// operand evaluates what is taken as a number. Short text such as "1e999999999" can
// stand for one that is too large to calculate with.
func (lim *sizeLimiter) operand(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := expr.Value(ctx)
	n, err := convert.Convert(v, cty.Number)
	if err != nil || !n.IsKnown() || n.IsNull() {
		return v, diags
	}
	size := sizeOf(n)
	if n.AsBigFloat().IsInf() {
		size += maxValueSize
	}
	if lim.check(size) != nil {
		return cty.DynamicVal, nil //nolint:nilerr // eval reports it
	}
	return v, diags
}
