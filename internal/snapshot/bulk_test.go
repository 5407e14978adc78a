package snapshot_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/pr"
)

func TestReadEach(t *testing.T) {
	t.Parallel()
	s := fetch(t, changeEntries(t, []entry{{"644", "a", "old"}}, []entry{
		{"644", "a", "new"}, {"644", "b", ""}, {"120000", "link", "a"}, {"160000", "module", strings.Repeat("1", 40)},
	}))
	for side, want := range map[pr.Side][]string{pr.BaseSide: {"a=old"}, pr.HeadSide: {"b=", "a=new"}} {
		var got []string
		err := s.ReadEach(t.Context(), side, []string{"b", "link", "module", "absent", "a"}, func(path string, data []byte) {
			got = append(got, path+"="+string(data))
		})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", side, err, diff)
		}
	}
}

func TestBaseFile(t *testing.T) {
	t.Parallel()
	s := fetch(t, changeEntries(t,
		[]entry{{"644", "Rules", "base"}, {"644", "empty", ""}, {"120000", "link", "Rules"}, {"120000", "out", "../Rules"}},
		[]entry{{"644", "Rules", "head"}, {"644", "new", "head"}},
	))
	for name, want := range map[string]struct {
		path string
		data []byte
	}{
		"rules": {"Rules", []byte("base")},
		"link":  {"link", []byte("base")},
		"empty": {"empty", []byte{}},
		"out":   {"out", nil},
		"new":   {"", nil},
	} {
		path, data, err := s.BaseFile(t.Context(), "absent", name)
		if err != nil || path != want.path || !cmp.Equal(data, want.data) {
			t.Errorf("BaseFile(%q) = %q, %q, %v", name, path, data, err)
		}
	}
}
