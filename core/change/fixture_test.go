package change

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"delta/core/change/treetest"
	"delta/core/gate"
	"delta/core/store"
)

func TestMain(m *testing.M) {
	// `make soak` passes other values.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "120"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// world is a home folder, a second drive and a journal.
type world struct {
	t treetest.T
	*Journal
	// files and drive hold the user's files; drive is on another file system where there is one.
	home, files, drive string
	now                time.Time
	rules              *gate.RuleSet
}

func realTempDir(t *testing.T, parent string) string {
	dir, err := os.MkdirTemp(parent, "delta-test")
	if err == nil {
		t.Cleanup(func() { _ = new(disk).removeAll(dir) })
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func newWorld(t *testing.T) *world {
	home, other := realTempDir(t, ""), "/dev/shm"
	if _, err := os.Stat(other); err != nil {
		other = ""
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_DATA_HOME", "")
	mount := realTempDir(t, other)
	w := &world{t: t, home: home, files: home + "/files", drive: mount + "/files", now: time.Now()}
	treetest.Write(t, home, map[string]string{"files/": "", ".delta/": ""})
	treetest.Write(t, mount, map[string]string{"files/": ""})
	db, err := store.Open(t.Context(), home+"/.delta/delta.db")
	w.must(err)
	t.Cleanup(func() { _ = db.Close() })
	w.Journal, err = NewJournal(db, gate.New(db, func() time.Time { return w.now }), home+"/.delta")
	w.must(err)
	w.mountPoint = func(*disk, string) string { return mount }
	w.rules, err = gate.LoadRules(os.DirFS("../../assets/policies"), fstest.MapFS{})
	w.must(err)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

func (w *world) fails(err error, want string) {
	w.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		w.t.Fatalf("got the error %v, want one with %q", err, want)
	}
}

// at maps "a/b" into the home folder's files, and "@a/b" onto the drive.
func (w *world) at(rel string) string {
	if rest, ok := strings.CutPrefix(rel, "@"); ok {
		return filepath.Join(w.drive, rest)
	}
	return filepath.Join(w.files, rel)
}

func (w *world) write(files map[string]string) {
	for name, content := range files {
		if rest, ok := strings.CutPrefix(name, "@"); ok {
			treetest.Write(w.t, w.drive, map[string]string{rest: content})
		} else {
			treetest.Write(w.t, w.files, map[string]string{name: content})
		}
	}
}

func (w *world) both(look func(treetest.T, string) map[string]string) map[string]string {
	all := maps.Clone(look(w.t, w.files))
	for name, value := range look(w.t, w.drive) {
		all["@"+name] = value
	}
	return all
}

func (w *world) read() map[string]string     { return w.both(treetest.Read) }
func (w *world) snapshot() map[string]string { return w.both(treetest.Snapshot) }

// do stages one operation, written as "move a b", "write a text" and so on.
func (w *world) do(s *Stage, verb, a, b string) (err error) {
	switch verb {
	case "move":
		_, err = s.Move(w.at(a), w.at(b))
	case "copy":
		_, err = s.Copy(w.at(a), w.at(b))
	case "write":
		_, err = s.Write(w.at(a), Content{Reader: strings.NewReader(b)})
	case "mkdir":
		err = s.Mkdir(w.at(a))
	case "delete":
		err = s.Delete(w.at(a), "")
	default:
		panic(verb)
	}
	return err
}

func (w *world) stage(lines ...string) Job {
	w.t.Helper()
	runID := store.NewID()
	s := w.NewStage(runID)
	defer s.Close()
	for _, line := range lines {
		words := append(strings.Fields(line), "")
		w.must(w.do(s, words[0], words[1], words[2]))
	}
	return jobOf(runID, s)
}

func jobOf(runID string, s *Stage) Job {
	return Job{Set: s.Set(), RunID: runID, Summary: "Test", Begin: func(*sql.Tx) error { return nil }}
}

func (w *world) run(lines ...string) string {
	w.t.Helper()
	job := w.stage(lines...)
	w.must(w.Apply(context.Background(), job))
	return job.RunID
}

func (w *world) undo(runID string) []string {
	w.t.Helper()
	u, err := w.Undo(context.Background(), w.rules, runID, nil)
	w.must(err)
	return u.Conflicts
}

// trashed lists the files and receipts in both Trash folders.
func (w *world) trashed() (paths []string) {
	for _, pattern := range []string{homeTrash(w.home) + "/*/*", filepath.Dir(w.drive) + "/.Trash-*/*/*"} {
		found, err := filepath.Glob(pattern)
		w.must(err)
		paths = append(paths, found...)
	}
	return paths
}

type crash struct{}

// crashAt runs work and stops it dead, as a kill would, before its nth change to the disk.
func (w *world) crashAt(n int, work func() error) (crashed bool) {
	w.t.Helper()
	w.beforeStep = func() error {
		if n--; n == -1 {
			panic(crash{})
		}
		return nil
	}
	defer func() {
		w.beforeStep = func() error { return nil }
		if r := recover(); r == (crash{}) {
			crashed = true
		} else if r != nil {
			panic(r)
		}
	}()
	w.must(work())
	return false
}
