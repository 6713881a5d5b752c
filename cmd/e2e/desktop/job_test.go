package desktop

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"delta/app/api"
	"delta/cmd/e2e/harness"
	"delta/core/change/treetest"
	"delta/core/llm"
	"delta/core/llm/llmtest"
)

const realFiles = 1200

// fillFromSystem copies real files of many types into dir, with their modes and times.
func fillFromSystem(t *testing.T, dir string) {
	t.Helper()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	names, perType := map[string]bool{}, map[string]int{}
	copyOne := func(path string, entry fs.DirEntry, _ error) error {
		if len(names) == realFiles {
			return fs.SkipAll
		}
		if entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		name, ext := entry.Name(), filepath.Ext(path)
		info, _ := entry.Info()
		// A name without a dot could be that of a type's folder, and the others are left alone on purpose.
		plain := ext != "" && ext != "." && name[0] != '.' && !slices.Contains([]string{".part", ".partial", ".crdownload", ".download", ".tmp"}, ext)
		if !plain || names[name] || perType[ext] >= realFiles/6 || info == nil || info.Size() > 1<<20 || info.Mode()&0o004 == 0 {
			return nil
		}
		names[name] = true
		perType[ext]++
		data, err := os.ReadFile(path)
		to := filepath.Join(dir, name)
		return errors.Join(err, os.WriteFile(to, data, info.Mode().Perm()), os.Chtimes(to, info.ModTime(), info.ModTime()))
	}
	for _, root := range []string{"/usr/share", "/usr/include", "/usr/lib"} {
		if err := filepath.WalkDir(root, copyOne); err != nil {
			t.Fatal(err)
		}
	}
	if len(names) < 1000 {
		t.Fatalf("the system has only %d files to copy", len(names))
	}
}

func TestSortDownloadsAtTheHotkeyAndUndo(t *testing.T) {
	u := newUser(t)
	downloads := u.home.Path("Downloads")
	fillFromSystem(t, downloads)
	before := treetest.Snapshot(t, downloads)
	sorted := map[string]string{}
	for name, state := range before {
		sorted[filepath.Join(strings.ToLower(filepath.Ext(name)[1:]), name)] = state
	}
	u.launchInTray()

	popup := u.summon(hotkey)
	u.See(popup, "Ask Delta")
	u.Shot("01-empty")
	u.ask("sort ~/Downloads by type")
	u.See(popup, "Move 1,200 files into", "Nothing has changed yet", "Downloads/")
	u.awaitArmed(popup)
	u.Shot("02-preview")

	// Whatever is typed goes to the text box, as the last word proves.
	u.Key("Return", "space", "Tab", "space", "Tab", "Tab", "Return", "space", "shift+Tab", "space", "ctrl+Return", "Down", "Down")
	u.Type("a y yes still typing")
	u.See(popup, "still typing", "Nothing has changed yet")
	u.Shot("03-row-chosen")
	u.Key("ctrl+a", "BackSpace")
	treetest.Same(t, treetest.Snapshot(t, downloads), before)

	u.clickLastButton(popup)
	u.See(popup, "Done: Move", "Undo")
	u.awaitArmed(popup)
	u.Shot("04-applied")
	after := treetest.Snapshot(t, downloads)
	maps.DeleteFunc(after, func(_, state string) bool { return state[0] == 'd' })
	treetest.Same(t, after, sorted)

	u.clickLastButton(popup)
	u.awaitState("undone")
	treetest.Same(t, treetest.Snapshot(t, downloads), before)
	u.See(popup, "Undone")
	u.Shot("05-undone")
	u.hide()
	u.home.Run(0, "audit", "verify")
}

// awaitState waits until the latest run is in a state.
func (u *user) awaitState(state string) {
	u.t.Helper()
	u.Await("the run to be "+state, func() bool {
		runs := harness.JSON[[]api.Run](u.home, 0, "history")
		return len(runs) > 0 && runs[0].State == state
	})
}

func TestTrayMenuReviewsAndUndoesAGoalFromTheTerminal(t *testing.T) {
	u := newUser(t)
	downloads := u.home.Path("Downloads")
	treetest.Write(t, downloads, map[string]string{"tax return.pdf": "1", "Фото 日本.jpg": "2", "notes\nmove nothing.txt": "3"})
	before := treetest.Snapshot(t, downloads)
	app := u.launchInTray("FYNE_THEME=dark")

	u.Menu(app, "Ask Delta")()
	popup := u.AwaitFocus("Delta")
	u.ask("write me a poem")
	u.See(popup, "needs a model")
	u.Shot("06-no-model")
	u.hide()

	u.home.Run(3, "ask", "sort ~/Downloads by type")
	choose := u.Menu(app, "Review: Move 3 files")
	u.Shot("07-tray-menu")
	choose()
	u.See(u.AwaitFocus("Delta"), "Move 3 files", "tax return.pdf")
	u.awaitArmed(popup)
	u.Shot("08-review")
	treetest.Same(t, treetest.Snapshot(t, downloads), before)
	u.Key("alt+a")
	u.awaitState("applied")
	if _, err := os.Stat(filepath.Join(downloads, "pdf", "tax return.pdf")); err != nil {
		t.Fatal(err)
	}
	u.hide()

	u.Menu(app, "Undo: Move 3 files")()
	u.awaitState("undone")
	treetest.Same(t, treetest.Snapshot(t, downloads), before)

	u.Menu(app, "Quit")()
	u.awaitExit(app)
	if u.status().Running {
		t.Error("the daemon outlived the app")
	}
}

func TestAnswerStreamsStopsAndShowsADiff(t *testing.T) {
	u := newUser(t)
	const list = "milk\neggs\nbread\n"
	u.home.Write("shopping.txt", list)
	model := llmtest.NewServer(t,
		llmtest.Step{Text: "Rivers slow down where they meet the sea, and drop the silt that they carry.\n\nOver centuries it builds a fan of new land", Hang: true},
		llmtest.Step{Calls: []llm.Call{llmtest.Call("fs_read", map[string]string{"path": "~/shopping.txt"})}},
		llmtest.Step{Calls: []llm.Call{llmtest.Call("fs_write", map[string]string{"path": "~/shopping.txt", "content": "milk\ngoat_cheese\nbread\n"})}},
		llmtest.Step{Text: "This swaps one item on your list."},
	)
	u.launchInTray("DELTA_MODEL_URL=" + model.URL)

	popup := u.summon(hotkey)
	u.ask("how does a river delta form?")
	u.See(popup, "a fan of new land")
	u.Shot("09-streaming")
	u.Click(popup, u.See(popup, "Stop"))
	u.See(popup, "Stopped", "a fan of new land")

	u.ask("change my shopping list")
	u.See(popup, "shopping.txt", "milk", "goat_cheese")
	u.awaitArmed(popup)
	u.Shot("10-diff")
	u.Key("alt+d")
	u.awaitState("denied")
	u.See(popup, "Denied")
	u.Shot("11-denied")
	if now, _ := os.ReadFile(u.home.Path("shopping.txt")); string(now) != list {
		t.Errorf("a denied write left %q", now)
	}
}
