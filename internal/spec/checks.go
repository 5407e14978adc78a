package spec

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/mergelens/mergelens/internal/pr"
)

// Checks say how a pull request is installed, built, tested and linted in a sandbox.
type Checks struct {
	Install, Build, Test, Lint CheckStep

	Image        string // a container image to run them in, in place of the system's sandbox
	ForkNetwork  bool   // the install step has a network for a fork's pull request too
	ImageNetwork bool   // the install step has a network in a container, where it cannot be filtered
}

// A CheckStep is one of the four.
type CheckStep struct {
	Command string // a shell command line; empty to detect one
	Skip    bool
	Timeout time.Duration
}

// table declares each setting. A step comes before its timeout, which it would overwrite.
func (c *Checks) table() table {
	return table{
		{
			"install", "true", into(&c.Install, c.Install.withCommand), frozen,
			"The command line for `sh` that installs the dependencies. `true` detects one, and `false` skips the step.",
		},
		{
			"install_timeout", `"5m"`, into(&c.Install.Timeout, refine(ParseDuration)), frozen,
			"The time limit for each run of the install step.",
		},
		{
			"build", "true", into(&c.Build, c.Build.withCommand), digestedUnless(CheckStep{Command: c.Build.Command, Skip: c.Build.Skip}, CheckStep{}),
			"The command line for `sh` that compiles the code or checks its types. `true` detects one, and `false` skips the step.",
		},
		{
			"build_timeout", `"5m"`, into(&c.Build.Timeout, refine(ParseDuration)), digestedUnless(c.Build.Timeout, 5*time.Minute),
			"The time limit for each run of the build step, and for building all suggestions together.",
		},
		{
			"test", "true", into(&c.Test, c.Test.withCommand), frozen,
			"The command line for `sh` that runs the tests. `true` detects one, and `false` skips the step.",
		},
		{
			"test_timeout", `"3m"`, into(&c.Test.Timeout, refine(ParseDuration)), frozen,
			"The time limit for each run of the test step.",
		},
		{
			"lint", "true", into(&c.Lint, c.Lint.withCommand), frozen,
			"The command line for `sh` that runs the linter. `true` detects one, and `false` skips the step.",
		},
		{
			"lint_timeout", `"5m"`, into(&c.Lint.Timeout, refine(ParseDuration)), frozen,
			"The time limit for each run of the lint step.",
		},
		{
			"image", "", into(&c.Image, refine(imageName)), frozen,
			"A container image to run in, with Podman or else Docker. It needs `/bin/sh` and your toolchains.",
		},
		{
			"fork_network", "false", into(&c.ForkNetwork, boolean), frozen,
			"Gives the install step a network for pull requests from forks.",
		},
		{
			"image_network", "false", into(&c.ImageNetwork, boolean), digestedUnless(c.ImageNetwork, false),
			"Gives the install step a network in a container. It is not filtered, so it reaches your local network.",
		},
	}
}

// DefaultChecks returns what an empty checks block means.
func DefaultChecks() *Checks {
	c := &Checks{}
	c.table().setDefaults()
	return c
}

// checks returns the inherited checks, with what a checks block in b sets.
func (b *body) checks(inherited *Checks) *Checks {
	blocks := b.children("checks")
	if len(blocks) == 0 {
		return inherited
	}
	first := blocks[0]
	defer first.close()
	for _, extra := range blocks[1:] {
		b.errorf(extra.block.DefRange(), "Duplicate checks block", "Merge this into the one at %s.", place(first.block.DefRange()))
	}
	if inherited == nil {
		inherited = DefaultChecks()
	}
	c := *inherited
	first.readTable(c.table())
	return &c
}

// withCommand takes a command line, false to skip the step, or true to detect it.
func (s CheckStep) withCommand(v cty.Value) (CheckStep, error) {
	if v.Type() == cty.Bool {
		return CheckStep{Skip: v.False(), Timeout: s.Timeout}, nil
	}
	command, err := prose(v)
	if err != nil || command == "" {
		return s, fmt.Errorf("expected a command line such as %q, or false to skip the step", "make check")
	}
	return CheckStep{Command: strings.ReplaceAll(command, "\r\n", "\n"), Timeout: s.Timeout}, nil
}

func imageName(s string) (string, error) {
	if strings.HasPrefix(s, "-") || strings.Contains(s, " ") {
		return "", fmt.Errorf(`%q is not the name of an image, as "node:22" is`, s)
	}
	return s, nil
}

// digest is empty for no checks.
func (c *Checks) digest() pr.Digest {
	if c == nil {
		return ""
	}
	parts := []string{c.Image, strconv.FormatBool(c.ForkNetwork)}
	for _, s := range []CheckStep{c.Install, c.Test, c.Lint} {
		parts = append(parts, s.Command, strconv.FormatBool(s.Skip), s.Timeout.String())
	}
	return pr.DigestOf(append(parts, c.table().appended()...)...)
}
