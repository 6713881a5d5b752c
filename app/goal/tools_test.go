package goal

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"delta/app/config"
	"delta/core/change/treetest"
	"delta/core/llm/llmtest"
)

func TestTheFileToolsWorkTogether(t *testing.T) {
	u := newUser(t, tree{"Papiere/a.txt": "one\r\ntwo\r\n", "Papiere/b.txt": "B", "out/": "", "junk": "J",
		".config/user-dirs.dirs": `XDG_DOCUMENTS_DIR="$HOME/Papiere"`})
	before := u.snapshot()
	u.script("Done.", call("fs_edit", "~/Documents/a.txt", "old", "one\ntwo", "new", "1\n2"), call("fs_copy", "Papiere/a.txt", "to", "out"),
		call("fs_move", "Papiere/b.txt", "to", "new/"), call("fs_delete", "junk"), call("fs_list", "new"), call("fs_search", "out", "text", "2"))
	u.expect(u.ask("go", yes), true, "Done.")
	u.has(tree{"Papiere/a.txt": "1\r\n2\r\n", "out/a.txt": "1\r\n2\r\n", "new/b.txt": "B", ".config/user-dirs.dirs": `XDG_DOCUMENTS_DIR="$HOME/Papiere"`})
	if told := u.toolResults(); !strings.HasPrefix(told[4], "1 item in ~/new\nb.txt\t1 B\t") || told[5] != "Found in 1 file\n~/out/a.txt:2: 2" {
		t.Errorf("the model was told %q", told)
	}
	u.undo()
	treetest.Same(t, u.snapshot(), before)
}

func TestAFolderIsNotRemovedWhenAMoveOutOfItFailed(t *testing.T) {
	files := tree{"old/a": "A", "old/b": "B", "blocked": "a file"}
	for _, failing := range [][2]string{{"old/b", "blocked/b"}, {"old/typo", "new/b"}, {"old/b", ".ssh/b"}} {
		u := newUser(t, files)
		u.script("Done.", call("fs_move", failing[0], "to", failing[1]), call("fs_delete", "old"))
		u.ask("go", yes)
		if u.has(files); !strings.Contains(u.toolResults()[1], "~/old is not deleted") {
			t.Errorf("%q: the model was told %q", failing, u.toolResults())
		}
	}
}

func TestALongFileIsReadInPages(t *testing.T) {
	content := strings.Repeat("日本語", 700) + strings.Repeat("a line of text\n", 300)
	u := newUser(t, tree{"long": content})
	t.Setenv(config.ContextTokens, "4096")
	more := regexp.MustCompile(`\n\[There is more; go on with offset=(\d+)\]$`)
	got, pages := "", 0
	for offset := 0; offset >= 0; pages++ {
		u.script("Read.", llmtest.Call("fs_read", args{"path": "long", "offset": offset}))
		u.expect(u.ask("go", yes), true, "Read.")
		page := u.toolResults()[0]
		if offset, got = -1, got+more.ReplaceAllString(page, ""); more.MatchString(page) {
			offset, _ = strconv.Atoi(more.FindStringSubmatch(page)[1])
		}
	}
	if got != content || pages < 4 {
		t.Errorf("%d pages gave %d of %d bytes", pages, len(got), len(content))
	}
}

func TestSearchFindsTextAnywhereInAnyEncoding(t *testing.T) {
	u := newUser(t, tree{"d/far": strings.Repeat("x\n", 32777) + "the ÉCLAIR is here", "d/wide": "\xff\xfe\xe9\x00c\x00l\x00a\x00i\x00r\x00",
		"d/binary": "\x00éclair", "d/none": "eclair"})
	u.script("Found.", call("fs_search", "d", "text", "éclair"))
	u.ask("go", yes)
	if told := u.toolResults()[0]; told != "Found in 2 files\n~/d/far:32778: the ÉCLAIR is here\n~/d/wide:1: éclair" {
		t.Errorf("the model was told %q", told)
	}
}

func TestTheModelCanNameAnyFileThatItIsShown(t *testing.T) {
	for _, name := range []string{"line\nbreak", "bad\xff\xfebytes", "-rf", "tab\there", "\ufffd41"} {
		u := newUser(t, tree{"d/" + name: "content"})
		u.script("Listed.", call("fs_list", "d"))
		u.ask("go", yes)
		shown, _, _ := strings.Cut(strings.Split(u.toolResults()[0], "\n")[1], "\t")
		u.script("Moved.", call("fs_move", "d/"+shown, "to", "e/"))
		u.ask("go", yes)
		u.has(tree{"d/": "", "e/" + name: "content"})
	}
}

func TestAToolsMistakeTellsTheModelWhatToDo(t *testing.T) {
	u := newUser(t, tree{"a": "x x", "picture": "\x00\x01"})
	u.script("Sorry.", call("fs_edit", "a", "old", "x", "new", "y"), call("fs_edit", "a", "old", "z", "new", "y"),
		call("fs_read", "picture"), call("fs_read", "~"), call("fs_list", "~", "glob", "[a"), call("fs_delete", ""))
	u.ask("go", yes)
	for i, want := range []string{"occurs 2 times", "copy the text exactly", "is not text", "is a folder", "is not a glob", "the path is empty"} {
		if told := u.toolResults()[i]; !strings.Contains(told, want) {
			t.Errorf("got %q, want %q", told, want)
		}
	}
	if size := len(fmt.Sprintf("%s", u.model.Requests()[0].Tools)); size > 4000 {
		t.Errorf("the tools take %d bytes of every request", size)
	}
}

func TestAnArgumentThatWouldBeIgnoredStopsAChange(t *testing.T) {
	files := tree{"log": "kept", "Downloads/a.txt": ""}
	u := newUser(t, files)
	u.script("Done.", llmtest.Call("fs_write", args{"path": "log", "content": "more", "append": true}),
		llmtest.Call("extension_run", args{"name": "sort_by_type", "folder": "~/Desktop"}), llmtest.Call("fs_read", args{"path": "log", "limit": 9}))
	u.ask("go", yes)
	if told := u.toolResults(); !strings.Contains(told[0], `no argument "append"`) || !strings.Contains(told[1], `no argument "folder"`) || told[2] != "kept" {
		t.Errorf("the model was told %q", told)
	}
	u.has(files)
}

func TestAnExtensionsLongOutputCanBeReadOn(t *testing.T) {
	u := newUser(t, nil)
	u.script("Done.", llmtest.Call("script_run", args{"code": `print("x" * 3000 + "END")`}), llmtest.Call("read_on", args{"offset": 2457}))
	u.ask("go", yes)
	if told := u.toolResults(); !strings.Contains(told[0], "call read_on with offset=2457]") || told[1] != strings.Repeat("x", 3000-2457)+"END" {
		t.Errorf("the model was told %q", told)
	}
}
