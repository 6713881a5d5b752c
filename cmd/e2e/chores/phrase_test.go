package chores

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"delta/assets"
	"delta/core/change/treetest"
	"delta/core/extension"
	"delta/core/place"
)

// builtIns returns them, and what names those that a goal would run with a model at hand.
func builtIns(t *testing.T) (all []*extension.Extension, matching func(goal string) string) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	treetest.Write(t, home, tree{"Downloads/": "", "Desktop/": "", "Documents/": "", "Pictures/": ""})
	places, err := place.New(assets.FS(), home+"/.delta", "")
	if err != nil {
		t.Fatal(err)
	}
	files, _ := fs.Glob(assets.FS(), "extensions/*.star")
	for _, file := range files {
		source, _ := fs.ReadFile(assets.FS(), file)
		e, err := extension.Parse(string(source))
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		all = append(all, e)
	}
	return all, func(goal string) string {
		var names []string
		for _, m := range extension.MatchGoal(all, goal, places) {
			if m.Sure {
				names = append(names, m.Extension.Name)
			}
		}
		return strings.Join(names, " and ")
	}
}

func TestEveryPhraseAndDocumentedExampleMatchesOneBuiltIn(t *testing.T) {
	all, matching := builtIns(t)
	manual, slot, code := page(t, "built-ins.md"), regexp.MustCompile(`\{\w+\}`), regexp.MustCompile("`([^`]+)`")
	for _, e := range all {
		goals := []string{e.Example()}
		for _, phrase := range e.Phrases {
			goals = append(goals, slot.ReplaceAllStringFunc(phrase, func(name string) string {
				return map[string]string{"path": "my documents", "paths": "Desktop and Downloads", "string": "some words", "int": "12"}[e.Params[strings.Trim(name, "{}")].Type]
			}))
		}
		row := regexp.MustCompile("(?m)^\\| `" + e.Name + "` \\|([^|]+)\\|").FindStringSubmatch(manual)
		if row == nil {
			t.Fatalf("docs/built-ins.md has no row for %s", e.Name)
		}
		for _, example := range code.FindAllStringSubmatch(row[1], -1) {
			goals = append(goals, example[1])
		}
		for _, goal := range goals {
			if got := matching(goal); got != e.Name {
				t.Errorf("%q runs %q, want %s", goal, got, e.Name)
			}
		}
	}
	if rows := strings.Count(manual, "\n| `"); rows != len(all) {
		t.Errorf("docs/built-ins.md has %d rows for %d built-ins", rows, len(all))
	}
}

func TestOtherGoalsAreLeftAlone(t *testing.T) {
	_, matching := builtIns(t)
	for _, goal := range []string{
		"find me a recipe",
		"find a flight to Rome in May",
		"find my keys",
		"find duplicates in this list of names",
		"find files containing invoice and email them to Sam",
		"find files named draft in my documents and delete them",
		"remove duplicates from the second column",
		"remove the background from my picture",
		"delete old messages",
		"delete files older than a year in my downloads",
		"delete empty lines in notes.txt",
		"sort these names by date",
		"sort them by type",
		"sort my downloads by type and then zip them",
		"don't remove duplicates in my downloads",
		"rename notes.txt to todo.txt",
		"rename foo to bar in main.go",
		"replace cat with dog in story.txt",
		"file my taxes",
		"unpack this argument for me",
		"unzip it",
		"unzip the report and summarise it",
		"extract the totals from my invoices",
		"what is using my battery?",
		"what is using port 8080?",
		"what are the largest cities in Europe?",
		"how full is my calendar?",
		"what do you have in memory about me?",
		"remind me to sort my downloads by type",
		"every Friday, remove duplicates in my downloads",
		"count the files in my downloads",
		"tidy my downloads",
		"clean up my desktop",
	} {
		if got := matching(goal); got != "" {
			t.Errorf("%q is taken by %s", goal, got)
		}
	}
}
