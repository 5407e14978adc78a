package app

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestSweepKeepsTheNewestAndWhatIsNotOurs(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	write := func(name string, hoursAgo int) string {
		path, at := filepath.Join(dir, name), now.Add(-time.Duration(hoursAgo)*time.Hour)
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, at, at); err != nil {
			t.Fatal(err)
		}
		return path
	}
	var ours []string
	for i := range 5 {
		ours = append(ours, write(fmt.Sprintf("%016x.json", i), i))
	}
	foreign := write("notes.json", 100)
	for _, tc := range []struct {
		life       time.Duration
		most, want int
	}{{time.Hour * 24, 4, 4}, {time.Minute * 90, 4, 2}} {
		sweep(dir, now.Add(-tc.life), tc.most)
		if left, _ := filepath.Glob(filepath.Join(dir, "*")); !slices.Equal(left, slices.Concat(ours[:tc.want], []string{foreign})) {
			t.Errorf("%+v left %v", tc, left)
		}
	}
}
