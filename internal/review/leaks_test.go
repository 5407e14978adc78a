package review_test

import (
	"fmt"
	"testing"

	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

func TestASecondCredentialOnAReportedLineIsReported(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	first, second := reviewertest.Token(1), reviewertest.Token(2)
	for _, pair := range [][2]string{{first, second}, {second, first}} {
		f := newFixture(t, nil, files{"a.go": fmt.Sprintf("login(%q)\n", pair[0])})
		f.Reviewer = nil
		f.post(f.review(nil))

		f.push(files{"a.go": fmt.Sprintf("login(%q, %q)\n", pair[0], pair[1])})
		content := f.post(f.review(nil))
		equal(t, places(content.Findings), []string{"a.go:1 critical inline"})
		equal(t, content.Earlier[0].Fixed, false)

		f.push(files{"a.go": fmt.Sprintf("renamed(%q, %q)\n", pair[1], pair[0])})
		equal(t, places(f.review(nil).Findings), []string{"a.go:1 critical withheld"})

		f.push(files{"a.go": "login()\n"})
		content = f.review(nil)
		equal(t, []bool{content.Earlier[0].Fixed, content.Earlier[1].Fixed}, []bool{true, true})
	}
}

// Two keys of one kind start with the same line.
func TestASecondPrivateKeyInAFileIsReported(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	first, _ := reviewertest.PrivateKey(1)
	second, _ := reviewertest.PrivateKey(2)
	for _, pair := range [][2]string{{first, second}, {second, first}} {
		f := newFixture(t, nil, files{"keys.pem": pair[0]})
		f.Reviewer = nil
		f.post(f.review(nil))

		f.push(files{"keys.pem": pair[0] + pair[1]})
		findings := f.review(nil).Findings
		equal(t, len(findings), 2)
		equal(t, []bool{findings[0].Repeat, findings[1].Repeat}, []bool{true, false})
	}
}
