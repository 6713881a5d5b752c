package capability

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"delta/assets"
	"delta/core/capability/sample"
	"delta/core/change"
	"delta/core/change/treetest"
	"delta/core/gate"
	"delta/core/place"
	"delta/core/proposal"
	"delta/core/store/storetest"
)

// The other tests of these functions are in the sandbox, and call them as an extension does.
func TestUnpackStopsAtItsLimits(t *testing.T) {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", home)
	defaults, _ := fs.Sub(assets.FS(), "policies")
	rules, rulesErr := gate.LoadRules(defaults, fstest.MapFS{})
	places, placesErr := place.New(assets.FS(), home+"/.delta", home)
	if rulesErr != nil || placesErr != nil {
		t.Fatal(rulesErr, placesErr)
	}
	g, half := gate.New(storetest.Open(t), time.Now), strings.Repeat("x", 512)
	for _, c := range []struct {
		files   map[string]string
		skipped string
	}{
		{map[string]string{"a": half, "b": half, "c": ""}, ""},
		{map[string]string{"a": half, "b": half, "c": "x"}, "it holds over 1.0 KiB"},
		{map[string]string{"../left out": half + half + "x"}, "it holds over 1.0 KiB"},
		{map[string]string{"a": "", "b": "", "c": "", "d": ""}, "it holds over 3 entries"},
		{map[string]string{"a/b/c/d/e": ""}, "it holds over 3 folders"},
	} {
		treetest.Write(t, home, map[string]string{"x.zip": sample.Zip(c.files)})
		s := NewSession(g, proposal.NewTerms(rules, places), change.NewStage(t.TempDir()), nil)
		result, err := s.unpack(t.Context(), "~/x.zip", "~/out", unpackLimits{bytes: 1024, entries: 3})
		ops, _ := s.Staged(Mark{})
		skipped, fits := strings.Join(s.Skipped(Mark{}), "\n"), c.skipped == ""
		if s.Stage.Close(); err != nil || !strings.HasSuffix(skipped, c.skipped) || (result.Kind == String) != fits || (len(ops) > 0) != fits {
			t.Errorf("want %q: got %+v, %v, %q and %d operations", c.skipped, result, err, skipped, len(ops))
		}
	}
}

func TestTheCacheKeepsOnlyTheNewestThatFit(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	for age, name := range []string{"a", "b", "c", "d"} {
		treetest.Write(t, dir, map[string]string{name: ""})
		if err := os.Chtimes(filepath.Join(dir, name), time.Time{}, now.AddDate(0, 0, -2*age)); err != nil {
			t.Fatal(err)
		}
	}
	trimCache(dir, maxCacheBytes, now.AddDate(0, 0, -5))
	treetest.Same(t, treetest.Read(t, dir), map[string]string{"a": "", "b": "", "c": ""})
	trimCache(dir, 2*cacheBlock, time.Time{})
	treetest.Same(t, treetest.Read(t, dir), map[string]string{"a": "", "b": ""})
}
