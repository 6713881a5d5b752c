package extension

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"delta/core/change/treetest"
	"delta/core/place"
)

func newPlaces(t testing.TB) *place.Map {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	treetest.Write(t, home, map[string]string{"Downloads/": "", "Made in Italy/": "", "Tom and Jerry/": ""})
	places, err := place.New(os.DirFS("../../assets"), home+"/.delta", "")
	if err != nil {
		t.Fatal(err)
	}
	return places
}

func withPhrases(t testing.TB, name string, phrases ...string) *Extension {
	t.Helper()
	e, err := Parse(fmt.Sprintf(`META = {"name": %q, "description": "Test", "phrases": ["%s"], "params": {
    "folder": {"type": "path", "default": "~/Downloads"}, "folders": {"type": "paths", "default": []},
    "days": {"type": "int", "default": 30}, "word": {"type": "string", "default": ""}}}
def run(args): pass`, name, strings.Join(phrases, `", "`)))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func samples(t testing.TB) []*Extension {
	return []*Extension{
		withPhrases(t, "sort", "sort {folder} by type", "sort the files in {folder} by type", "Please tidy up!"),
		withPhrases(t, "old", "trash files older than {days} days"),
		withPhrases(t, "find", "find {word}", "find {word} in {folder}", "what's in (the) {folders}?"),
		withPhrases(t, "swap", "swap {word} with {folder}"),
		withPhrases(t, "pour", "pour {word} into {days}", "pour {days} into {word}"),
		withPhrases(t, "twins", "find duplicates"),
	}
}

func TestPhrases(t *testing.T) {
	places, all := newPlaces(t), samples(t)
	for goal, want := range map[string]string{
		"sort ~/Downloads by type":                "sort folder=~/Downloads",
		"  Please,  SORT my downloads BY type?! ": "sort folder=~/Downloads",
		"could you sort ~/X by type, please.":     "sort folder=~/X",
		"sort the files in downloads by type":     "sort folder=~/Downloads",
		"tidy up":                                 "sort",
		"sort them by type":                       "unsure sort folder=~/them",
		"sort ~/Downloads by type and size":       "",
		"don't sort ~/Downloads by type":          "",
		"trash files older than 1,000 days":       "old days=1000",
		"trash files older than seven days":       "old days=7",
		"trash files older than a few days":       "",
		`find "Tax Return" in Made in Italy`:      "find folder=~/Made in Italy word=Tax Return",
		"find lost in space in downloads":         "find folder=~/Downloads word=lost in space",
		"find x in .":                             "find folder=~ word=x",
		"what's in (the) downloads and ~/b":       "find folders=[~/Downloads ~/b]",
		"what's in (the) Tom and Jerry":           "find folders=[~/Tom and Jerry]",
		"swap a with Made in Italy":               "swap folder=~/Made in Italy word=a",
		"swap tea with milk with ~/c":             "swap folder=~/c word=tea with milk",
		"pour 1 into 2":                           "pour days=2 word=1, pour days=1 word=2",
		"find duplicates":                         "find word=duplicates, twins",
	} {
		var got []string
		for _, m := range MatchGoal(all, goal, places) {
			line := m.Extension.Name
			if !m.Sure {
				line = "unsure " + line
			}
			args, err := m.Extension.Bind(m.Given, places)
			for _, name := range []string{"folder", "folders", "days", "word"} {
				if m.Given[name] != nil || err != nil {
					line += strings.ReplaceAll(fmt.Sprintf(" %s=%v", name, args[name]), places.Home, "~")
				}
			}
			got = append(got, line)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q: got %q, want %q", goal, got, want)
		}
	}
}

func FuzzAMatchAlwaysBinds(f *testing.F) {
	places, all := newPlaces(f), samples(f)
	f.Add("sort \xff by type", "x {word} y")
	f.Add("find , in .", "{folder} {days}.")
	f.Fuzz(func(t *testing.T, goal, phrase string) {
		extra := *all[0]
		if extra.Phrases = nil; extra.checkPhrase(phrase) == nil {
			extra.Phrases = []string{phrase}
		}
		for _, m := range MatchGoal(append([]*Extension{&extra}, all...), goal, places) {
			if _, err := m.Extension.Bind(m.Given, places); err != nil {
				t.Errorf("%q matches %q, but: %v", goal, m.Phrase, err)
			}
		}
	})
}
