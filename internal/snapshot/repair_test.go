package snapshot_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/providers"
	"github.com/mergelens/mergelens/internal/snapshot"
	"github.com/mergelens/mergelens/internal/testkit/slow"
)

// spoil rewrites the files of the cached repository that match a glob. A nil result removes one.
func spoil(t *testing.T, cache snapshot.Cache, glob string, how func([]byte) []byte) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(repositories(cache)[0], glob))
	if len(paths) == 0 {
		t.Fatalf("the cache has no %s", glob)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, os.Remove(path))
		if data = how(data); data != nil {
			must(t, os.WriteFile(path, data, 0o600))
		}
	}
}

func halved(data []byte) []byte { return data[:len(data)/2] }
func emptied([]byte) []byte     { return []byte{} }
func removed([]byte) []byte     { return nil }
func garbled([]byte) []byte     { return []byte("[\x01 garbage\n") }

// flipped damages the last object of a pack, which is a file's content.
func flipped(data []byte) []byte {
	data[len(data)-26] ^= 0xff
	return data
}

func TestADamagedCacheIsFetchedAgain(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	sources := pullRequests(t, 2)
	for name, damage := range map[string]struct {
		glob string
		how  func([]byte) []byte
	}{
		"a flipped byte": {"objects/pack/*.pack", flipped},
		"half a pack":    {"objects/pack/*.pack", halved},
		"no pack":        {"objects/pack/*.pack", removed},
		"half an index":  {"objects/pack/*.idx", halved},
		"no index":       {"objects/pack/*.idx", removed},
		"empty refs":     {"refs/pulls/*/*", emptied},
		"empty HEAD":     {"HEAD", emptied},
		"empty config":   {"config", emptied},
		"bad config":     {"config", garbled},
		"bad shallow":    {"shallow", garbled},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cache := snapshot.Cache{Dir: t.TempDir()}
			running := fetchInto(t, cache, sources[0])
			spoil(t, cache, damage.glob, damage.how)
			for i, src := range sources {
				equal(t, fmt.Sprint("added +1 -0|0,1 ", i), show(fetchInto(t, cache, src).File("own")))
			}
			matches, _, err := running.Search(t.Context(), pr.HeadSide, snapshot.Query{Pattern: ".", Screen: unscreened})
			must(t, err)
			equal(t, 2, len(matches))
		})
	}
}

func TestARepairKeepsWhatAnotherReviewReads(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	cache, sources := snapshot.Cache{Dir: t.TempDir()}, pullRequests(t, 2)
	running := fetchInto(t, cache, sources[0])
	sound, _ := filepath.Glob(filepath.Join(repositories(cache)[0], "objects", "pack", "*.pack"))
	fetchInto(t, cache, sources[1])
	packs, _ := filepath.Glob(filepath.Join(repositories(cache)[0], "objects", "pack", "*.pack"))
	for _, pack := range packs {
		if pack != sound[0] {
			spoil(t, cache, "objects/pack/"+filepath.Base(pack), flipped)
		}
	}

	equal(t, "added +1 -0|0,1 1", show(fetchInto(t, cache, sources[1]).File("own")))
	must(t, cache.Forget(t.Context(), sources[1].Key))
	text, err := running.Read(t.Context(), pr.HeadSide, "own")
	must(t, err)
	equal(t, "0", text)
}

func TestForgetRemovesADamagedRepository(t *testing.T) {
	t.Parallel()
	cache, sources := snapshot.Cache{Dir: t.TempDir()}, pullRequests(t, 2)
	for _, src := range sources {
		must(t, fetchInto(t, cache, src).Close())
	}
	spoil(t, cache, "objects/pack/*.pack", halved)
	must(t, cache.Forget(t.Context(), sources[0].Key))
	equal(t, 0, len(repositories(cache)))
}

func TestADamagedHeadIsBuiltAgainFromItsPatch(t *testing.T) {
	t.Parallel()
	cache, src := snapshot.Cache{Dir: t.TempDir()}, change(t, files{"a": "1\n"}, files{"a": "2\n"})
	src.Remote.Patch = func(context.Context) (providers.Patch, error) {
		return providers.Patch{Diff: []byte("diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n")}, nil
	}
	fetchInto(t, cache, src)
	spoil(t, cache, "objects/??/*", halved)
	equal(t, "modified +1 -1|1,0 1|0,1 2", show(fetchInto(t, cache, src).File("a")))
}
