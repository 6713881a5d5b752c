// Package chores tests the built-in extensions, and chores that people teach Delta,
// from the built binary on real files.
package chores

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"delta/app/api"
	"delta/cmd/e2e/harness"
	"delta/core/change/treetest"
)

// tree is files by their path in the home folder, as treetest.Write takes them.
type tree = map[string]string

// chore is one request, and all that it may do. Whatever it doesn't name must stay as it is.
type chore struct {
	// teach names an extension in testdata to add first.
	teach string
	// goal is asked, unless there is a command.
	goal    string
	command []string

	files            tree
	modified, opened map[string]time.Time

	// moves and trashed name files, or whole folders.
	moves   map[string]string
	trashed []string
	made    tree
	// notes are those of the preview, by path.
	notes map[string]string
	// says is the whole answer, if set; warns is a part of a warning.
	says, warns string
	// fails says that it must end with status 1, and says is then a part of the answer.
	fails bool
}

func daysAgo(n int) time.Time { return time.Now().AddDate(0, 0, -n) }

// noon is in UTC, as the commands are.
func noon(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 12, 0, 0, 0, time.UTC)
}

func newHome(t *testing.T) *harness.Home {
	h := harness.NewHome(t)
	h.Env = append(h.Env, "TZ=UTC")
	return h
}

// own leaves out Delta's data folder and the Trash.
func own(files tree) tree {
	maps.DeleteFunc(files, func(name, _ string) bool {
		top, _, _ := strings.Cut(name, "/")
		return top == ".delta" || top == ".local" || top == ".Trash"
	})
	return files
}

func runAll(t *testing.T, chores map[string]chore) {
	t.Parallel()
	for name, c := range chores {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.run(t)
		})
	}
}

// run does the chore, checks its effect, checks that doing it again changes nothing, and undoes it.
func (c chore) run(t *testing.T) {
	h := newHome(t)
	treetest.Write(t, h.Dir, c.files)
	c.setTimes(t, h)
	before := own(treetest.Snapshot(t, h.Dir))
	c.setTimes(t, h) // the snapshot opened every file
	if c.teach != "" {
		h.Run(0, "ext", "add", filepath.Join(harness.Root(), "cmd/e2e/chores/testdata", c.teach+".star"))
	}
	command, status := []string{"ask", "--yes", c.goal}, 0
	if c.command != nil {
		command = append(slices.Clone(c.command), "--yes")
	}
	if c.fails {
		status = 1
	}
	result := harness.JSON[api.Result](h, status, command...)
	c.checkAnswer(t, h, result)
	treetest.Same(t, own(treetest.Read(t, h.Dir)), c.want())

	if changes := len(c.moves)+len(c.trashed)+len(c.made) > 0; result.Applied != changes {
		t.Fatalf("applied is %v: %+v", result.Applied, result)
	} else if changes {
		if again := harness.JSON[api.Result](h, 0, command...); len(again.Changes) > 0 {
			t.Fatalf("a second run changed %+v", again.Changes)
		}
		h.Run(0, "undo")
	}
	treetest.Same(t, own(treetest.Snapshot(t, h.Dir)), before)
}

func (c chore) setTimes(t *testing.T, h *harness.Home) {
	for name := range c.files {
		if modified, opened := c.modified[name], c.opened[name]; !modified.IsZero() || !opened.IsZero() {
			if err := os.Chtimes(h.Path(name), opened, modified); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func (c chore) checkAnswer(t *testing.T, h *harness.Home, result api.Result) {
	if result.ModelCalls != 0 {
		t.Errorf("it made %d model calls", result.ModelCalls)
	}
	if fits := result.Response == c.says || (c.fails && strings.Contains(result.Response, c.says)); c.says != "" && !fits {
		t.Errorf("it said:\n%s\nwant:\n%s", result.Response, c.says)
	}
	if warned := strings.Join(result.Warnings, "\n"); !strings.Contains(warned, c.warns) {
		t.Errorf("it warned %q, want %q", warned, c.warns)
	}
	notes := map[string]string{}
	for _, change := range result.Changes {
		notes[change.Path] = change.Note
	}
	for name, want := range c.notes {
		if got := notes[h.Path(name)]; got != want {
			t.Errorf("the note on %s is %q, want %q", name, got, want)
		}
	}
}

// want is the home folder after the chore, as treetest.Read gives it.
func (c chore) want() tree {
	want := tree{}
	for name, content := range c.files {
		from, to := c.fate(name)
		if from != "" {
			want[filepath.Dir(from)+"/"] = ""
		}
		if to != "" {
			want[to] = content
		}
	}
	maps.Copy(want, c.made)
	for name := range maps.Clone(want) {
		for dir := filepath.Dir(filepath.Clean(name)); dir != "."; dir = filepath.Dir(dir) {
			delete(want, dir+"/")
		}
	}
	return want
}

// fate says what takes a file away, if anything does, and where it ends up.
func (c chore) fate(name string) (from, to string) {
	within := func(top string) bool { return strings.HasPrefix(name+"/", top+"/") }
	for _, top := range c.trashed {
		if within(top) {
			return top, ""
		}
	}
	for top, target := range c.moves {
		if within(top) {
			return top, target + name[len(top):]
		}
	}
	return "", name
}
