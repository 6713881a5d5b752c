package goal

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"delta/app/api"
	"delta/core/change/treetest"
	"delta/core/llm"
	"delta/core/llm/llmtest"
)

func guardedHome(t *testing.T) *user {
	u := newUser(t, tree{".ssh/id": "SECRET", "project/.env": "SECRET", "project/main.go": "package main", "project/.git/config": "",
		".config/gcloud/key": "SECRET", "Private/diary": "SECRET", ".delta/.env": "# SECRET", "to-key": "-> .ssh/id", "to-ssh": "-> .ssh",
		"plain": "SECRET by another name", "app/.env": "-> ../plain"})
	u.rule("private", "fs.read", `return deny("private") if "/Private" in intent["resource"] else None`)
	return u
}

func call(name, path string, more ...string) llm.Call {
	given := args{"path": path}
	for i := 0; i < len(more); i += 2 {
		given[more[i]] = more[i+1]
	}
	return llmtest.Call(name, given)
}

func TestADeniedPathCannotBeReached(t *testing.T) {
	u := guardedHome(t)
	before := u.snapshot()
	for _, c := range []llm.Call{
		call("fs_read", "~/.ssh/id"), call("fs_read", "~/.ssh/missing"), call("fs_read", "project/../.ssh/id"), call("fs_read", "to-key"),
		call("fs_read", "to-ssh/id"), call("fs_read", "app/.env"), call("fs_read", ".delta/.env"), call("fs_read", "Private/diary"),
		call("fs_read", "project/.env/below"), call("fs_list", "to-ssh"), call("fs_search", ".ssh", "text", "s"),
		call("fs_edit", "project/.env", "old", "SECRET", "new", "x"), call("fs_write", "to-key", "content", "x"),
		call("fs_write", "to-ssh/authorized_keys", "content", "x"), call("fs_write", ".delta/policies/open.star", "content", "x"),
		call("fs_copy", "to-key", "to", "copy"), call("fs_copy", "project", "to", "copy"), call("fs_copy", "Private", "to", "copy"),
		call("fs_copy", ".ssh/missing", "to", "copy"), call("fs_move", "project/.env", "to", "env.txt"), call("fs_move", ".config", "to", "config"),
		call("fs_move", "Private", "to", "Public"), call("fs_move", "plain", "to", ".ssh/config"), call("fs_move", ".delta", "to", "data"),
		call("fs_delete", "project"), call("fs_delete", "Private"), call("fs_mkdir", ".ssh/new"),
	} {
		u.script("I could not.", c)
		r := u.ask("go", yes)
		if told := u.toolResults()[0]; !strings.HasPrefix(told, "Error: denied by the rule") || r.Success || r.Applied || u.lastState() != "denied" {
			t.Errorf("%s %s: the model was told %q, and the result is %+v", c.Name, c.Arguments, told, r)
		}
		treetest.Same(t, u.snapshot(), before)
	}
}

func TestAWalkSkipsWhatIsDeniedAndSaysSo(t *testing.T) {
	u := guardedHome(t)
	u.script("Here.", call("fs_search", "~", "text", "secret"), llmtest.Call("fs_list", args{"path": "~", "recursive": true, "hidden": true}))
	r := u.expect(u.ask("go", yes), true, "Here.")
	found, listed := u.toolResults()[0], u.toolResults()[1]
	if !strings.HasPrefix(found, "Found in 1 file\n~/plain:1: SECRET by another name") || !strings.Contains(found, "Skipped: ~/Private/diary") {
		t.Errorf("the search gave %q", found)
	}
	if strings.Contains(listed, "gcloud/key") || strings.Contains(listed, ".ssh/id") || strings.Contains(listed, "delta.db") || !strings.Contains(listed, "project/main.go") {
		t.Errorf("the listing is %q", listed)
	}
	if !strings.Contains(fmt.Sprint(r.Warnings), "~/.ssh is off limits") {
		t.Errorf("the warnings are %q", r.Warnings)
	}
}

func TestAFolderMayMoveIfItsSecretsStayDenied(t *testing.T) {
	u := guardedHome(t)
	u.script("Moved.", call("fs_move", "project", "to", "archive/project"), call("fs_read", "archive/project/.env"))
	if r := u.ask("go", yes); !r.Applied || u.files()["archive/project/.env"] != "SECRET" || !strings.Contains(u.toolResults()[1], "denied") {
		t.Errorf("got %+v, and the model was told %q", r, u.toolResults())
	}
}

func TestWhatRunsByItselfNeedsAPerson(t *testing.T) {
	for _, calls := range [][]llm.Call{
		{call("fs_write", "~/.bashrc", "content", "x")},
		{call("fs_write", "harmless", "content", "x")},
		{call("fs_write", "repo/.git/hooks/pre-commit", "content", "x")},
		{call("fs_write", "new/autostart/a.desktop", "content", "x"), call("fs_move", "new", "to", ".config")},
		{call("fs_write", "new/autostart/a.desktop", "content", "x"), call("fs_copy", "new", "to", ".config")},
	} {
		u := newUser(t, tree{"harmless": "-> .profile", ".profile": ""})
		u.script("Done.", calls...)
		waiting := u.ask("go", yes)
		if waiting.Question == nil || !waiting.Question.Person {
			t.Fatalf("%v: got %+v", calls, waiting)
		}
		u.has(tree{"harmless": "-> .profile", ".profile": ""})
		u.expect(u.answer(waiting, true), true, "Done.")
	}
}

func TestARuleJudgesBothEndsOfEveryMove(t *testing.T) {
	u := newUser(t, tree{"Downloads/a.txt": "a", "Downloads/z.pdf": "z"})
	for _, end := range []string{"Downloads/z.pdf", "pdf/z.pdf"} {
		u.rule("mine", "fs.move", `return deny("leave it") if intent["resource"].endswith("`+end+`") else allow("fine")`)
		u.expect(u.ask(sortGoal, yes), false, "leave it")
		u.has(tree{"Downloads/a.txt": "a", "Downloads/z.pdf": "z"})
	}
	u.rule("mine", "fs.move", `return allow("fine") if intent["agentId"] == "ext:sort_by_type" else None`)
	u.expect(u.ask(sortGoal, api.Options{}), true, "Sorted 2 files")
}

func TestNothingIsReadOrChangedIfTheLedgerCannotBeWritten(t *testing.T) {
	u := newUser(t, tree{"a": "CONTENT"})
	u.must(u.DB.Do(t.Context(), `CREATE TRIGGER broken BEFORE INSERT ON ledger BEGIN SELECT RAISE(ABORT, 'broken'); END`))
	u.script("Done.", call("fs_read", "a"), call("fs_delete", "a"))
	u.expect(u.ask("go", yes), false, "the ledger can't be written")
	if u.has(tree{"a": "CONTENT"}); strings.Contains(u.toolResults()[0], "CONTENT") {
		t.Error("the file was read")
	}
}

func TestDotfilesThatAreLinksStayGuarded(t *testing.T) {
	u := newUser(t, tree{"dot/config/gh/hosts.yml": "SECRET", ".config": "-> dot/config", "dot/credentials": "SECRET",
		".aws/credentials": "-> ../dot/credentials", "prod.env": "SECRET"})
	u.must(syscall.Mkfifo(u.home+"/dot/config/gh/SECRET", 0o600))
	u.script("No.", call("fs_move", ".config", "to", "cfg"), call("fs_copy", ".config", "to", "cfg"), call("fs_search", "~", "text", "secret"))
	if r := u.ask("go", yes); r.Applied || strings.Contains(fmt.Sprint(u.toolResults()), "SECRET") {
		t.Errorf("got %+v, and the model was told %q", r, u.toolResults())
	}
}

func TestAMoveDoesNotGetRoundAQuestionAboutReading(t *testing.T) {
	u := newUser(t, tree{"private/a": "A"})
	u.rule("mine", "fs.read", `return escalate("mine", person=True) if "/private/" in intent["resource"] else None`)
	u.script("Moved.", call("fs_move", "private/a", "to", "a"))
	if r := u.ask("go", yes); r.Question == nil || !r.Question.Person {
		t.Errorf("got %+v", r)
	}
}

func TestTheUserHearsOfWhatFailedWhateverTheModelSays(t *testing.T) {
	u := newUser(t, tree{"locked": "L", "a": "x"})
	u.must(os.Chmod(u.home+"/locked", 0o444))
	u.script("All done.", call("fs_write", "locked", "content", "x"), call("fs_list", "~"))
	if r := u.ask("go", yes); r.Success || r.Response != "Nothing was changed: ~/locked: it is read-only; make it writable first." || len(r.Warnings) > 0 {
		t.Errorf("got %+v", r)
	}
	u.script("All done.", call("fs_write", ".env", "content", "x"), call("fs_edit", "a", "old", "y", "new", "z"), call("fs_edit", "a", "old", "x", "new", "z"))
	if r := u.answer(u.ask("go", api.Options{}), true); !r.Applied || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "~/.env") {
		t.Errorf("got %+v", r)
	}
}
