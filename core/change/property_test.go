package change

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"delta/core/change/treetest"
	"delta/core/store"
)

// Few names, so that operations collide, nest and chain.
var somePath = rapid.Custom(func(t *rapid.T) string {
	names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c.txt", "-r f", "new\nline", "名前.tar.gz", "\xff"}), 1, 3).Draw(t, "names")
	return rapid.SampledFrom([]string{"", "", "@"}).Draw(t, "drive") + filepath.Join(names...)
})

// plant replaces the user's files with a random tree.
func (w *world) plant(t *rapid.T) {
	w.t = t
	for _, dir := range append(w.trashed(), w.files, w.drive) {
		w.must(os.RemoveAll(dir))
	}
	w.must(errors.Join(os.Mkdir(w.files, 0o755), os.Mkdir(w.drive, 0o755)))
	for i, rel := range rapid.SliceOfN(somePath, 3, 14).Draw(t, "tree") {
		path := w.at(rel)
		// A path below a file can't be made, and is simply left out.
		_ = os.MkdirAll(filepath.Dir(path), 0o750)
		switch rapid.IntRange(0, 7).Draw(t, "kind") {
		case 0:
			_ = os.Mkdir(path, 0o700)
		case 1:
			_ = os.Symlink(rapid.SampledFrom([]string{"a", "b", "nowhere"}).Draw(t, "target"), path)
		default:
			_ = os.WriteFile(path, []byte(rapid.String().Draw(t, "content")), rapid.SampledFrom([]fs.FileMode{0o644, 0o600, 0o755, 0o444}).Draw(t, "mode"))
		}
		_ = os.Chtimes(path, time.Time{}, time.Unix(1e9+int64(i), 123456789))
	}
}

// view reads the stage's picture of the files, in the form of world.read.
func (w *world) view(s *Stage) map[string]string {
	files := map[string]string{}
	for prefix, top := range map[string]string{"": w.files, "@": w.drive} {
		at, err := s.locate(top, followNone)
		w.must(err)
		w.must(s.walk(at.node, "", func(rel string, n *node) (err error) {
			delete(files, prefix+filepath.Dir(rel)+"/")
			switch {
			case rel == "":
			case n.Mode.IsDir():
				files[prefix+rel+"/"] = ""
			case n.IsLink():
				target, err := s.disk.readlink(n.real)
				files[prefix+rel] = "-> " + target
				return err
			default:
				file, err := s.Open(entry(rel, n))
				w.must(err)
				defer file.Close()
				data, err := io.ReadAll(file)
				files[prefix+rel] = string(data)
				return err
			}
			return nil
		}))
	}
	return files
}

// randomJob stages random operations, and returns the tree that they promise.
func (w *world) randomJob(t *rapid.T, most int) (Job, map[string]string) {
	runID := store.NewID()
	s := w.NewStage(runID)
	defer s.Close()
	// Paths that were ever there are likelier, so that moves refill what others emptied.
	seen := []string{"a"}
	for range rapid.IntRange(1, most).Draw(t, "operations") {
		before := w.view(s)
		for _, name := range slices.Sorted(maps.Keys(before)) {
			seen = append(seen, strings.TrimSuffix(name, "/"))
			if dir := filepath.Dir(strings.TrimSuffix(name, "/")); dir != "." {
				seen = append(seen, dir)
			}
		}
		path := rapid.OneOf(rapid.SampledFrom(seen), rapid.SampledFrom(seen), somePath)
		verb := rapid.SampledFrom([]string{"move", "move", "move", "copy", "write", "mkdir", "delete"}).Draw(t, "verb")
		if w.do(s, verb, path.Draw(t, "path"), path.Draw(t, "second")) != nil {
			treetest.Same(t, w.view(s), before)
		}
	}
	return jobOf(runID, s), w.view(s)
}

func (w *world) noTrash() {
	w.t.Helper()
	if left := w.trashed(); len(left) > 0 {
		w.t.Fatalf("the Trash still holds %q", left)
	}
}

func TestApplyDoesWhatWasShownAndUndoRestoresTheTree(t *testing.T) {
	w := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		w.plant(t)
		before := w.snapshot()
		job, promised := w.randomJob(t, 16)
		treetest.Same(t, w.snapshot(), before)

		w.must(w.Apply(context.Background(), job))
		treetest.Same(t, w.read(), promised)

		if conflicts := w.undo(job.RunID); conflicts != nil {
			t.Fatalf("conflicts: %q", conflicts)
		}
		treetest.Same(t, w.snapshot(), before)
		w.noTrash()
	})
}

// crashEverywhere stops work at each of its steps in turn, and the recovery after it
// too. Until work commits the tree must be as it was, and from then on as promised.
func (w *world) crashEverywhere(work func() error, promised map[string]string, recoveryStep int) (crashes int) {
	ctx := context.Background()
	before, trash := w.snapshot(), w.trashed()
	committed := func() (n int) {
		w.must(w.db.QueryRow(`SELECT count(*) FROM change_results`).Scan(&n))
		return n
	}
	for start := committed(); committed() == start; crashes++ {
		if w.crashAt(crashes, work) {
			w.crashAt(recoveryStep, func() error { return w.Recover(ctx) })
			w.must(w.Recover(ctx))
		}
		if committed() == start {
			treetest.Same(w.t, w.snapshot(), before)
			if !slices.Equal(w.trashed(), trash) {
				w.t.Fatalf("the Trash holds %q, want %q", w.trashed(), trash)
			}
		}
	}
	treetest.Same(w.t, w.read(), promised)
	return crashes
}

// again applies a job to files that a rollback has touched, which a recheck would notice.
func (w *world) again(job Job) func() error {
	job.Expect = nil
	return func() error { return w.Apply(context.Background(), job) }
}

func (w *world) undoing(runID string) func() error {
	return func() error {
		_, err := w.Undo(context.Background(), w.rules, runID, nil)
		return err
	}
}

func TestACrashAtAnyStepOfARandomSetLeavesAllOrNothing(t *testing.T) {
	w := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		w.plant(t)
		original := w.read()
		job, promised := w.randomJob(t, 7)
		recoveryStep := rapid.IntRange(0, 6).Draw(t, "recovery step")
		w.crashEverywhere(w.again(job), promised, recoveryStep)
		if rapid.IntRange(0, 3).Draw(t, "undo too") == 0 {
			w.crashEverywhere(w.undoing(job.RunID), original, recoveryStep)
			w.noTrash()
		}
	})
}

// tangle has every kind of step: a swap, a replaced file, both directions across
// drives, both Trash folders, and a folder that moves after files have left it.
func (w *world) tangle() (Job, map[string]string) {
	w.write(map[string]string{"a": "A", "b": "B", "dir/x": "X", "dir/y": "Y", "dir/link": "-> x", "old": "1", "junk/deep/j": "J",
		"@far/f": "F", "@old": "2", "@junk": "K"})
	job := w.stage("move a t", "move b a", "move t b", "move dir/x @new/x", "copy dir twin", "move dir moved/dir", "mkdir dir",
		"write old fresh", "write @old fresh", "write made/note text", "delete junk", "delete @junk", "move @far junk")
	return job, map[string]string{"a": "B", "b": "A", "@new/x": "X", "twin/y": "Y", "twin/link": "-> x", "moved/dir/y": "Y",
		"moved/dir/link": "-> x", "dir/": "", "old": "fresh", "@old": "fresh", "made/note": "text", "junk/f": "F"}
}

func TestACrashAtEveryStepLeavesAllOrNothing(t *testing.T) {
	w := newWorld(t)
	job, promised := w.tangle()
	original := w.read()
	if crashes := w.crashEverywhere(w.again(job), promised, 2); crashes <= len(job.Ops) {
		t.Errorf("only %d crashes for %d operations", crashes, len(job.Ops))
	}
	w.crashEverywhere(w.undoing(job.RunID), original, 2)
	w.noTrash()
}

func TestAFailureAtEveryStepLeavesNothing(t *testing.T) {
	w := newWorld(t)
	job, promised := w.tangle()
	before, broken := w.snapshot(), errors.New("the disk broke")
	for step := 0; ; step++ {
		countdown := step
		w.beforeStep = func() error {
			if countdown--; countdown == -1 {
				return broken
			}
			return nil
		}
		if err := w.again(job)(); err == nil {
			break
		} else if !errors.Is(err, broken) {
			t.Fatalf("step %d: %v", step, err)
		}
		treetest.Same(t, w.snapshot(), before)
		w.noTrash()
	}
	// The last failure was in the sweep, which the next start finishes.
	w.must(w.Recover(t.Context()))
	treetest.Same(t, w.read(), promised)
}
