package change

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"delta/core/change/treetest"
)

func TestStagingRefusesWhatCannotBeDone(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"file": "F", "locked": "L", "dir/x": "X", "shut/y": "Y", "loop": "-> loop"})
	w.must(os.Chmod(w.at("locked"), 0o444))
	w.must(os.Chmod(w.at("shut"), 0o555))
	w.must(syscall.Mkfifo(w.at("dir/pipe"), 0o644))
	for _, c := range [][4]string{
		{"move", "missing", "b", "missing does not exist"},
		{"move", "dir", "dir/sub/dir", "can't go inside itself"},
		{"move", "dir/x", "file/x", "file is a file, not a folder"},
		{"move", "shut/y", "new/y", "shut: it is read-only"},
		{"move", "file", "shut/file", "shut: it is read-only"},
		{"move", "file", "new/" + strings.Repeat("n", 256), "over 255 bytes"},
		{"copy", "dir", "twin", "a device, socket or pipe"},
		{"write", "locked", "text", "locked: it is read-only"},
		{"write", "dir", "text", "dir is a folder"},
		{"write", "dir/pipe", "text", "a device, socket or pipe"},
		{"write", "loop", "text", "in a circle"},
		{"write", "a\x00b", "text", "is not a path"},
		{"mkdir", "file", "", "file is a file"},
		{"delete", "missing", "", "missing does not exist"},
	} {
		s := w.NewStage(c[0] + "-run")
		w.fails(w.do(s, c[0], c[1], c[2]), c[3])
		if ops := s.Set().Ops; len(ops) > 0 {
			t.Errorf("%q left %v", c, ops)
		}
		s.Close()
	}
}

func TestAClashPicksANumberedName(t *testing.T) {
	long := strings.Repeat("é", 125) + "a.txt"
	w := newWorld(t)
	w.write(tree{"src": "S", "v1.2/x": "X", "a.txt": "", "a (2).txt": "", "b.tar.gz": "", ".rc": "", long: ""})
	s := w.NewStage("run")
	defer s.Close()
	for _, c := range [][3]string{
		{"src", "a.txt", "a (3).txt"}, {"src", "a.txt", "a (4).txt"}, {"src", "b.tar.gz", "b (2).tar.gz"}, {"src", ".rc", ".rc (2)"},
		{"v1.2", "v1.2", "v1.2 (2)"}, {"src", long, strings.Repeat("é", 123) + " (2).txt"},
	} {
		if got, err := s.Copy(w.at(c[0]), w.at(c[1])); err != nil || got != w.at(c[2]) {
			t.Errorf("copy to %s: got %q, %v", c[1], got, err)
		}
	}
}

func TestWritesFollowALinkButMovesAndDeletesActOnIt(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"real/file": "old", "one": "-> real/file", "two": "-> real", "three": "-> real"})
	job := w.stage("write one new", "move two/file two/renamed", "move two moved", "delete three")
	if op := job.Ops[0]; op.Path != w.at("real/file") || op.Via != w.at("one") {
		t.Errorf("the write is %+v", op)
	}
	w.must(w.Apply(t.Context(), job))
	treetest.Same(t, w.read(), tree{"real/renamed": "new", "one": "-> real/file", "moved": "-> real"})
}

func TestAFileThatBecomesALinkAfterItIsFoundIsNotOpened(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"dir/file": "harmless", "secret/file": "secret"})
	for _, swapped := range [][2]string{{"dir/file", "secret/file"}, {"dir", "secret"}} {
		s := w.NewStage("run")
		found, err := s.Look(w.at("dir/file"), true)
		w.must(err)
		s.Close()
		w.must(os.Rename(w.at(swapped[0]), w.at("aside")))
		w.must(os.Symlink(w.at(swapped[1]), w.at(swapped[0])))
		_, err = s.Open(found)
		w.fails(err, "replaced by a link")
		s.Close()
		w.must(os.Remove(w.at(swapped[0])))
		w.must(os.Rename(w.at("aside"), w.at(swapped[0])))
	}
}

func TestRewindDropsLaterOperations(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"a": "A", "b": "B"})
	s := w.NewStage("run")
	defer s.Close()
	w.must(w.do(s, "move", "a", "kept/a"))
	mark := s.Mark()
	w.must(w.do(s, "move", "kept", "dropped"))
	w.must(w.do(s, "write", "b", "dropped"))
	s.Rewind(mark)
	w.must(w.Apply(t.Context(), jobOf("run", s)))
	treetest.Same(t, w.read(), tree{"kept/a": "A", "b": "B"})
}

func TestThePreviewSaysItInPlainWords(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"a": "A", "b": "B", "c": "C", "note": "one\n", "dir/x": "X"})
	for want, lines := range map[string][]string{
		"move 3 files into 2 folders":                           {"move a p/a", "move b p/b", "move c q/c"},
		"rename 1 file in ~/files":                              {"move a z"},
		"copy 1 folder holding 1 item into ~/files/p":           {"copy dir p/dir"},
		"move 2 files from ~/files to the Trash":                {"delete a", "delete b"},
		"change ~/files/note; create ~/files/p/new":             {"write note x", "write note y", "write p/new x"},
		"create 2 folders in ~/files; rename 1 file in ~/files": {"mkdir p", "mkdir q", "move a z"},
	} {
		if got := strings.Join(Clauses(w.stage(lines...).Ops, false), "; "); got != want {
			t.Errorf("%q: got %q, want %q", lines, got, want)
		}
	}
	job := w.stage("move c q/c", "move a p/a", "move b p/b", "write note x", "write note \x1b[2J")
	if got := Groups(job.Ops); !slices.Equal(got[:2], []string{"move 2 files into ~/files/p", "move 1 file into ~/files/q"}) {
		t.Errorf("groups: %q", got)
	}
	if diff := job.Ops[len(job.Ops)-1].Diff; !strings.Contains(diff, "-one\n+\\x1b[2J") {
		t.Errorf("diff: %q", diff)
	}
}
