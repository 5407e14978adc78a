// Package lazy keeps work out of the start of the program, which every command pays for.
package lazy

import (
	"regexp"
	"sync"
)

// A Pattern is a regular expression that is compiled on first use.
//
// With a constant expression it is plain data, which the compiler lays out. A function from
// [sync.OnceValue] is made at start-up instead, and that loads its package's code into memory.
type Pattern struct {
	expr     string
	once     sync.Once
	compiled *regexp.Regexp
}

// Compile returns the pattern for a valid expression.
func Compile(expr string) *Pattern { return &Pattern{expr: expr} }

// Get returns the compiled expression.
func (p *Pattern) Get() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.expr) })
	return p.compiled
}
