package hindsight

import (
	"strings"

	"github.com/mergelens/mergelens/internal/agent/mask"
	"github.com/mergelens/mergelens/internal/sys/secret"
)

// Masked returns the fix as it may be shown. A fix often removes a credential, and a diff
// must be searched file by file and without its signs to find one.
func (f Fix) Masked(m *mask.Masker) Fix {
	for _, p := range f.patches() {
		m.Learn(p.path, p.code())
	}
	lines := strings.Split(f.Diff, "\n")
	for i, line := range lines {
		if sign, code := cutSign(line); mayBePartOfKey(code) {
			lines[i] = sign + secret.Mask
		}
	}
	return Fix{Message: m.Text("", f.Message), Diff: m.Replace(strings.Join(lines, "\n"))}
}

func mayBePartOfKey(code string) bool {
	return encodedLine.Get().MatchString(code) && mask.MayBePartOfKey(code)
}

// code returns the lines of both sides, without their signs.
func (p patch) code() string {
	var text strings.Builder
	for _, line := range p.lines {
		_, code := cutSign(line)
		text.WriteString(code + "\n")
	}
	return text.String()
}
