package setup

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestALongLabelTakesOneRowAndKeepsItsEnds(t *testing.T) {
	for _, middle := range []string{strings.Repeat("a", labelWidth), strings.Repeat("長", labelWidth) + "b"} {
		got := formOptions(named("acme/" + middle + "-api"))[0].Key
		if ansi.StringWidth(got) > labelWidth || !strings.HasPrefix(got, "acme/") || !strings.HasSuffix(got, "-api") {
			t.Errorf("got %q, which has %d columns", got, ansi.StringWidth(got))
		}
	}
}
