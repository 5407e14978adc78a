package spec

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/mergelens/mergelens/internal/sys/lazy"
)

// A forecast returns about how large a function's result would be, without making
// it. It leaves wrong arguments for the function to report.
type forecast func(args []cty.Value) (size int, err error)

// forecasts covers the functions whose result can be many times their arguments.
var forecasts = map[string]forecast{
	"format":     func(args []cty.Value) (int, error) { return formatSize(args[0].AsString(), args[1:]), nil },
	"formatlist": formatListSize,
	"join":       joinSize,
	"jsondecode": decodedSize,
	"regex":      func(args []cty.Value) (int, error) { return matchesSize(args, 1), nil },
	"regexall":   func(args []cty.Value) (int, error) { return matchesSize(args, maxValueSize), nil },
	"replace":    replaceSize,
	"setproduct": productSize,
	"split":      splitSize,
}

// limited returns f, held to the limits on size. The forecast may be nil.
func (lim *sizeLimiter) limited(f function.Function, forecast forecast) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(),
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if forecast != nil && cty.TupleVal(args).IsWhollyKnown() {
				size, err := forecast(args)
				if err == nil {
					err = lim.check(size)
				}
				if err != nil {
					return cty.NilVal, err
				}
			}
			v, err := f.Call(args)
			if err != nil {
				return cty.NilVal, err
			}
			size := sizeOf(v)
			lim.made += size
			return v, lim.check(size)
		},
	})
}

// product multiplies sizes, and cannot overflow.
func product(a, b int) int { return int(min(int64(a)*int64(b), maxValueSize+1)) }

func replaceSize(args []cty.Value) (int, error) {
	return product(strings.Count(args[0].AsString(), args[1].AsString()), len(args[2].AsString())), nil
}

func splitSize(args []cty.Value) (int, error) {
	return product(strings.Count(args[1].AsString(), args[0].AsString()), elementSize), nil
}

func joinSize(args []cty.Value) (int, error) {
	elements := 0
	for _, list := range args[1:] {
		elements += elementsIn(list)
	}
	return product(max(0, elements-1), len(args[0].AsString())), nil
}

// decodedSize also refuses JSON that is nested deeply enough to overflow the stack.
func decodedSize(args []cty.Value) (int, error) {
	text := args[0].AsString()
	return product(strings.Count(text, ",")+strings.Count(text, "["), elementSize), json.Unmarshal([]byte(text), new(json.RawMessage))
}

func productSize(sets []cty.Value) (size int, err error) {
	var rows int64 = 1
	for _, set := range sets {
		if rows *= int64(elementsIn(set)); rows > maxSteps {
			return 0, fmt.Errorf("the product has more than the limit of %d elements", maxSteps)
		}
	}
	for i := 0; i < len(sets) && rows > 0 && size <= maxValueSize; i++ {
		size += product(sizeOf(sets[i])-elementSize, int(rows)/elementsIn(sets[i]))
	}
	return size, nil
}

// matchesSize adds up the groups of at most n matches.
func matchesSize(args []cty.Value, n int) (size int) {
	pattern, err := regexp.Compile(args[0].AsString())
	if err != nil {
		return 0
	}
	n = min(n, maxValueSize/elementSize/(pattern.NumSubexp()+1)+1)
	for _, match := range pattern.FindAllStringSubmatch(args[1].AsString(), n) {
		for _, group := range match {
			if size += elementSize + len(group); size > maxValueSize {
				return size
			}
		}
	}
	return size
}

// formatVerb captures the width, the precision, the number of the argument and the letter.
var formatVerb = lazy.Compile(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[(\d+)\])?([a-zA-Z%])`)

func formatSize(format string, args []cty.Value) int {
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // out of range, it gives the largest
		return min(n, maxValueSize+1)
	}
	size, next := len(format), 0
	for size <= maxValueSize {
		at := formatVerb.Get().FindStringIndex(format)
		if at == nil {
			break
		}
		verb := formatVerb.Get().FindStringSubmatch(format[at[0]:at[1]])
		width, precision, index, letter := verb[1], verb[2], verb[3], verb[4]
		format = format[at[1]:]
		if index != "" {
			next = number(index) - 1
		}
		if letter == "%" || next < 0 || next >= len(args) {
			continue
		}
		arg := args[next]
		if !strings.ContainsAny(letter, "sqvt") { // text that is printed as a number can be far shorter than it
			if n, err := convert.Convert(arg, cty.Number); err == nil {
				arg = n
			}
		}
		size += number(width) + number(precision) + sizeOf(arg)
		next++
	}
	return size
}

// formatListSize takes the elements of each list in turn, and other arguments every time.
func formatListSize(args []cty.Value) (size int, err error) {
	columns, rows := make([][]cty.Value, len(args)-1), 1
	for i, arg := range args[1:] {
		columns[i] = []cty.Value{arg}
		if t := arg.Type(); elementsIn(arg) > 0 && !t.IsMapType() && !t.IsObjectType() {
			columns[i] = arg.AsValueSlice()
		}
		rows = max(rows, len(columns[i]))
	}
	row := make([]cty.Value, len(columns))
	for n := 0; n < rows && size <= maxValueSize; n++ {
		for i, column := range columns {
			row[i] = column[n%len(column)]
		}
		size += formatSize(args[0].AsString(), row)
	}
	return size, nil
}
