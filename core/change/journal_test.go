package change

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"delta/core/change/treetest"
)

type tree = map[string]string

func TestTheSecondDriveIsAnotherFileSystem(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"a": "A"})
	if job := w.stage("move a @a"); !job.Ops[0].Across && os.Getenv("CI") != "" {
		t.Fatal("/dev/shm is on the same file system as the temporary folder, so nothing here crosses one")
	}
}

func TestAChangeSinceThePreviewStopsTheSet(t *testing.T) {
	for name, meddle := range map[string]func(w *world){
		"a source is edited":      func(w *world) { w.write(tree{"a": "edited"}) },
		"a source is gone":        func(w *world) { w.must(os.Remove(w.at("a"))) },
		"a target appears":        func(w *world) { w.write(tree{"out/a": "new"}) },
		"a folder gains a file":   func(w *world) { w.write(tree{"dir/sub/new": "new"}) },
		"a file deep in a folder": func(w *world) { w.write(tree{"dir/sub/x": "edited"}) },
		"a replaced file":         func(w *world) { w.write(tree{"note": "edited"}) },
		"a mode":                  func(w *world) { w.must(os.Chmod(w.at("note"), 0o400)) },
		"a folder becomes a link": func(w *world) {
			w.must(errors.Join(os.Rename(w.at("out"), w.at("elsewhere")), os.Symlink("elsewhere", w.at("out"))))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write(tree{"first": "1", "a": "A", "out/": "", "dir/sub/x": "X", "note": "N"})
			job := w.stage("move first second", "move a out/a", "delete dir", "write note text")
			meddle(w)
			before := w.snapshot()
			if err := w.Apply(t.Context(), job); !errors.Is(err, errChanged) && !errors.Is(err, errRelinked) {
				t.Fatalf("got %v", err)
			}
			treetest.Same(t, w.snapshot(), before)
		})
	}
}

func TestAFileThatAppearsInMidApplyIsNotOverwritten(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"a": "A", "b": "B"})
	job := w.stage("move a a2", "move b b2")
	w.beforeStep = func() error { return os.WriteFile(w.at("b2"), []byte("theirs"), 0o644) }
	w.fails(w.Apply(t.Context(), job), "b2 is in the way")
	treetest.Same(t, w.read(), tree{"a": "A", "b": "B", "b2": "theirs"})
}

func TestAFailedCommitOrACancelPutsEverythingBack(t *testing.T) {
	w := newWorld(t)
	job, _ := w.tangle()
	before := w.snapshot()
	job.Commit = func(*sql.Tx) error { return errors.New("the ledger is full") }
	w.fails(w.Apply(t.Context(), job), "the ledger is full")
	treetest.Same(t, w.snapshot(), before)

	ctx, cancel := context.WithCancel(t.Context())
	job.Commit, job.Expect = nil, nil
	job.Progress = func(done, total int) {
		if done > total/2 {
			cancel()
		}
	}
	w.fails(w.Apply(ctx, job), "canceled")
	treetest.Same(t, w.snapshot(), before)
}

func TestNothingHappensIfTheDecisionCannotBeRecorded(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"a": "A"})
	job := w.stage("move a b")
	job.Begin = func(*sql.Tx) error { return errors.New("no ledger") }
	w.beforeStep = func() error { panic("a step ran") }
	w.fails(w.Apply(t.Context(), job), "no ledger")
}

func TestRecoveryKeepsWhatTheUserDidAfterTheCrash(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"a": "A", "note": "old", "z": "Z"})
	job := w.stage("copy a made/twin", "write note new", "move z z2")
	if !w.crashAt(6, w.again(job)) || w.read()["note"] != "new" {
		t.Fatalf("the crash came too early or late: %q", w.read())
	}
	w.write(tree{"made/twin": "edited copy", "note": "edited note"})
	w.must(w.Recover(t.Context()))
	treetest.Same(t, w.read(), tree{"a": "A", "z": "Z", "made/twin": "edited copy", "note": "edited note", "note (2)": "old"})
}

func TestDeletesGoToTheTrashOfTheirDrive(t *testing.T) {
	if !trashHasReceipts {
		return
	}
	w := newWorld(t)
	w.now = time.Date(2030, 1, 2, 3, 4, 5, 0, time.Local)
	w.write(tree{"50%é.txt": "1", "sub/50%é.txt": "2", "@far": "3"})
	job := w.stage("delete 50%é.txt", "delete sub/50%é.txt", "delete @far")
	w.must(w.Apply(t.Context(), job))
	receipt := func(path string) string { return "[Trash Info]\nPath=" + path + "\nDeletionDate=2030-01-02T03:04:05\n" }
	home := treetest.Read(t, homeTrash(w.home))
	for name, want := range (tree{"files/50%é.txt": "1", "info/50%é.txt.trashinfo": receipt(w.files + "/50%25%C3%A9.txt"),
		"files/50%é (2).txt": "2", "info/50%é (2).txt.trashinfo": receipt(w.files + "/sub/50%25%C3%A9.txt")}) {
		if home[name] != want {
			t.Errorf("%s is %q, want %q", name, home[name], want)
		}
	}
	if own, _ := filepath.Glob(filepath.Dir(w.drive) + "/.Trash-*"); home["files/far"] == "" {
		treetest.Same(t, treetest.Read(t, own[0]), tree{"files/far": "3", "info/far.trashinfo": receipt("files/far")})
	}
}

func TestADriveWithNoTrashUsesTheHomeFoldersAndNoTrashDeletesNothing(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"@far": "F", "near": "N"})
	w.mountPoint = func(*disk, string) string { return w.at("near") }
	before := w.snapshot()
	id := w.run("delete @far")
	if !slices.Contains(w.trashed(), homeTrash(w.home)+"/files/far") {
		t.Fatalf("the Trash holds %q", w.trashed())
	}
	w.undo(id)
	treetest.Same(t, w.snapshot(), before)

	t.Setenv("XDG_DATA_HOME", w.at("near"))
	w.fails(w.Apply(t.Context(), w.stage("delete near")), "the Trash can't be used")
	treetest.Same(t, w.snapshot(), before)
}

func TestUndoNamesWhatChangedAndRestoresTheRest(t *testing.T) {
	for name, c := range map[string]struct {
		meddle   func(w *world)
		conflict string
		differs  tree
	}{
		"an edited write":  {func(w *world) { w.write(tree{"note": "NEW"}) }, "note was edited", tree{"note": "NEW"}},
		"an edited copy":   {func(w *world) { w.write(tree{"twin/y": "Y"}) }, "twin was edited", tree{"twin/x": "X", "twin/y": "Y"}},
		"a taken name":     {func(w *world) { w.write(tree{"a": "new"}) }, "a is taken", tree{"a": "new", "out/a": "A"}},
		"a newer file":     {func(w *world) { w.write(tree{"out/new": "new"}) }, "out/new is newer", tree{"out/new": "new"}},
		"a moved file":     {func(w *world) { w.must(os.Remove(w.at("out/a"))) }, "out/a is no longer there", tree{"a": "", "out/": ""}},
		"an emptied Trash": {func(w *world) { w.must(os.RemoveAll(homeTrash(w.home))) }, "junk is no longer in the Trash", tree{"junk": ""}},
		"30 days": {func(w *world) {
			w.now = w.now.Add(Keeping + time.Minute)
			w.must(w.Tidy(context.Background()))
		}, "no longer kept", tree{"note": "new"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			want := tree{"a": "A", "b": "B", "note": "old", "dir/x": "X", "junk": "J"}
			w.write(want)
			id := w.run("move a out/a", "move b out/b", "write note new", "copy dir twin", "delete junk")
			c.meddle(w)
			if conflicts := w.undo(id); len(conflicts) != 1 || !strings.Contains(conflicts[0], c.conflict) {
				t.Errorf("conflicts: %q", conflicts)
			}
			for name, content := range c.differs {
				if want[name] = content; content == "" && !strings.HasSuffix(name, "/") {
					delete(want, name)
				}
			}
			treetest.Same(t, w.read(), want)
		})
	}
}

func TestReplacedContentLastsThirtyDays(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"note": "old"})
	id := w.run("write note new")
	w.now = w.now.Add(Keeping - time.Minute)
	w.must(w.Tidy(t.Context()))
	w.undo(id)
	treetest.Same(t, w.read(), tree{"note": "old"})
}

func TestAPartialUndoMovesNoStrangersFileAndCanBeFinished(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"a": "A"})
	id := w.run("move a b", "move b c")
	w.write(tree{"b": "stranger"})
	if conflicts := w.undo(id); len(conflicts) != 2 {
		t.Errorf("conflicts: %q", conflicts)
	}
	treetest.Same(t, w.read(), tree{"b": "stranger", "c": "A"})

	w.must(os.Remove(w.at("b")))
	w.undo(id)
	treetest.Same(t, w.read(), tree{"a": "A"})
	w.fails(w.undoing(id)(), "already undone")
}

func TestUndoWithNoIDGoesBackARunAtATime(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"a": "A"})
	w.run("move a b")
	w.run("write b B")
	w.undo("")
	treetest.Same(t, w.read(), tree{"b": "A"})
	w.undo("")
	treetest.Same(t, w.read(), tree{"a": "A"})
	w.fails(w.undoing("")(), "nothing to undo")
	w.fails(w.undoing("nonsense")(), "delta history")
}

func TestAReplacedFileKeepsItsMode(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"script": "old"})
	w.must(os.Chmod(w.at("script"), 0o750))
	w.run("write script new")
	if info, err := os.Stat(w.at("script")); err != nil || info.Mode() != 0o750 {
		t.Errorf("got %v, %v", info.Mode(), err)
	}
}

func TestWorkSavedWhileAFolderIsCopiedToAnotherDriveIsKept(t *testing.T) {
	for _, saved := range []tree{{"dir/new": "new"}, {"dir/x": "edited"}} {
		w := newWorld(t)
		want := tree{"dir/x": "X"}
		w.write(want)
		job := w.stage("move dir @dir")
		job.Ops[0].Across = true
		steps := 0
		w.beforeStep = func() error {
			if steps++; steps == 2 {
				w.write(saved)
			}
			return nil
		}
		w.fails(w.Apply(t.Context(), job), "dir: it has changed")
		maps.Copy(want, saved)
		treetest.Same(t, w.read(), want)
	}
}

func TestUndoingACopyNeverErasesTheLastOfItsContent(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"a": "only"})
	w.run("copy a twin")
	w.run("delete a")
	w.must(os.RemoveAll(homeTrash(w.home)))
	for range 2 {
		if conflicts := w.undo(""); len(conflicts) != 1 {
			t.Fatalf("conflicts: %q", conflicts)
		}
	}
	w.undo("")
	if treetest.Same(t, w.read(), tree{}); treetest.Read(t, homeTrash(w.home))["files/twin"] != "only" {
		t.Errorf("the Trash holds %q", w.trashed())
	}
}

func TestARunIsNotCalledUndoneWhileTemporaryFilesRemain(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"a": "A"})
	before := w.snapshot()
	id := w.run("move a made/a")
	seen := make(chan tree, 1)
	w.beforeStep = func() error {
		var sweeping bool
		w.must(w.db.QueryRow(`SELECT count(*) FROM change_sets WHERE sweep IS NOT NULL`).Scan(&sweeping))
		if sweeping {
			go func() {
				if state, err := w.StateOf(context.Background(), id); state != Undone || err != nil {
					t.Errorf("got %q, %v", state, err)
				}
				seen <- w.snapshot()
			}()
			time.Sleep(50 * time.Millisecond) // room for a StateOf that does not wait to get ahead
		}
		return nil
	}
	w.undo(id)
	treetest.Same(t, <-seen, before)
}
