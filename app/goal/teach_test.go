package goal

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"delta/app/api"
	"delta/app/config"
	"delta/app/tools"
	"delta/core/agent"
	"delta/core/change/treetest"
	"delta/core/extension"
	"delta/core/llm"
	"delta/core/llm/llmtest"
)

// stamp is an extension with body as the inside of its loop over a folder's files.
func stamp(body string) string {
	return `META = {"name": "stamp", "description": "Put done- before the names of a folder's files",
    "required_capabilities": ["fs.list", "fs.move"], "params": {"folder": {"type": "path", "default": "~/in"}}, "phrases": ["stamp {folder}"]}
def run(args):
    for f in fs.list(args["folder"]):
        ` + body + `
    return "Stamped"
`
}

var (
	good   = stamp(`fs.move(f.path, path.join(args["folder"], "done-" + f.name))`)
	breaks = stamp(`fs.move(f.path, f.path + ".half"); f.colour`)
)

func save(code string) llm.Call { return llmtest.Call("extension_save", args{"code": code}) }

func runStamp() llm.Call { return llmtest.Call("extension_run", args{"name": "stamp"}) }

func (u *user) add(code string) {
	u.t.Helper()
	rules, err := u.Rules()
	u.must(err)
	_, err = u.Extensions.Add(u.t.Context(), rules, code)
	u.must(err)
}

func (u *user) versions(name string) []*extension.Extension {
	l, err := u.Extensions.Lineage(u.t.Context(), name)
	if !errors.Is(err, extension.ErrUnknown) {
		u.must(err)
	}
	return l.Versions
}

func TestAChoreIsRepairedSavedAndRunAgainWithNoModel(t *testing.T) {
	u := newUser(t, tree{"in/a": "A", "other/b": "B"})
	before := u.snapshot()
	wrongResult := stamp(`fs.move(f.path, f.path + "-done")`)
	u.script("I stamped them.", llmtest.Call("plan", args{"steps": []string{"1. Write it", "2. Run it"}}),
		save(stamp("fs.delete(f.path)")), save(breaks), runStamp(), save(wrongResult), runStamp(), save("```python\n"+good+"```"), runStamp())
	waiting := u.ask("mark everything in ~/in as done", api.Options{})
	told := u.toolResults()
	for i, want := range map[int]string{1: `line 5: fs.delete needs "fs.delete"`, 3: "line 5: an entry has no .colour", 5: "move ~/in/a ~/in/a-done", 7: "move ~/in/a ~/in/done-a"} {
		if !strings.Contains(told[i], want) {
			t.Errorf("result %d is %q, want %q", i, told[i], want)
		}
	}
	if !strings.Contains(told[1], extension.Guide()) || strings.Contains(told[3], "fs.search") || strings.Contains(fmt.Sprint(u.model.Requests()[1]), "fs.search") {
		t.Error("the guide should come once, with the first fault")
	}
	q := waiting.Question
	if q.Summary != "Rename 1 file in ~/in, and save the extension stamp" || q.Drafts[0].Code != good || q.Always != "" || len(waiting.Warnings) > 0 ||
		!slices.Equal(q.Drafts[0].Abilities, []string{"list folders", "move and rename files"}) || !slices.Equal(waiting.Plan, []string{"Write it", "Run it"}) {
		t.Errorf("got %+v, asking %+v", waiting, q)
	}
	if treetest.Same(t, u.snapshot(), before); u.versions("stamp") != nil {
		t.Error("it was saved before the approval")
	}

	u.expect(u.answer(waiting, true), true, "I stamped them.")
	if saved := u.versions("stamp"); len(saved) != 1 || saved[0].Source != good || saved[0].Goal != "mark everything in ~/in as done" || !saved[0].Tainted {
		t.Errorf("saved %+v", saved)
	}
	u.script("unreached")
	if again := u.expect(u.ask("Stamp my other folder, please.", yes), true, "Stamped"); again.ModelCalls != 0 || len(u.model.Requests()) > 0 {
		t.Errorf("got %+v", again)
	}
	u.has(tree{"in/done-a": "A", "other/done-b": "B"})
	u.undo()
	u.undo()
	treetest.Same(t, u.snapshot(), before)
}

func TestWhatIsNeverSaved(t *testing.T) {
	var endless []llm.Call
	for i := range 10 {
		endless = append(endless, save(stamp(fmt.Sprint("oops", i))))
	}
	for name, c := range map[string]struct {
		calls   []llm.Call
		options api.Options
		success bool
	}{
		"a draft that fails its check":   {[]llm.Call{save(stamp("oops"))}, yes, false},
		"a draft that fails its run":     {[]llm.Call{save(breaks), runStamp()}, yes, false},
		"one that works and then breaks": {[]llm.Call{save(stamp(`fs.move(f.path, f.path + "2"); 1 // (2 - len(f.name))`)), runStamp(), runStamp()}, yes, false},
		"broken code sent again":         {[]llm.Call{save(breaks), runStamp(), save(breaks)}, yes, false},
		"one whose only run fails":       {[]llm.Call{save(stamp(`fs.move("nope", "x")`)), runStamp()}, yes, false},
		"one that the model rejected":    {[]llm.Call{save(good), runStamp(), save(stamp("oops("))}, yes, false},
		"one that was unstaged":          {[]llm.Call{save(good), runStamp(), llmtest.Call("unstage", nil)}, yes, true},
		"endless repairs":                {endless, yes, false},
		"a dry run":                      {[]llm.Call{save(good), runStamp()}, api.Options{DryRun: true}, true},
		"a denied one":                   {[]llm.Call{save(good), runStamp()}, api.Options{}, true},
	} {
		u := newUser(t, tree{"in/a": "A"})
		u.script("Saved!", c.calls...)
		r := u.ask("go", c.options)
		if r.Question != nil {
			r = u.answer(r, false)
		}
		if u.has(tree{"in/a": "A"}); r.Success != c.success || r.Applied || u.versions("stamp") != nil || r.ModelCalls > 1+tools.MaxRepairs {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

func TestAOneOffScriptRunsAndIsNotSaved(t *testing.T) {
	u := newUser(t, tree{"in/a": "A"})
	script := func(code string) llm.Call { return llmtest.Call("script_run", args{"code": code}) }
	u.script("Done.", script(`fs.delete("~/in/a")`), llmtest.Call("unstage", nil), script(`fs.write("~/.ssh/x", "")`), script("fs.copy('~/in/a', '~/b')\nprint(1 + 1)"))
	r := u.expect(u.ask("go", yes), true, "Done.")
	if told := u.toolResults(); !strings.Contains(told[2], "denied") || !strings.HasPrefix(told[3], "It gave: 2\nStaged: copy 1 file") || len(r.Drafts) > 0 {
		t.Errorf("the model was told %q", told)
	}
	if u.has(tree{"in/a": "A", "b": "A"}); u.versions("script") != nil {
		t.Error("it was saved")
	}
}

func TestAFailedExtensionOffersARepairAsANewVersion(t *testing.T) {
	u := newUser(t, tree{"in/a": "A"})
	u.add(breaks)
	failed := u.expect(u.ask("stamp ~/in", yes), false, "stamp failed, and nothing was changed: line 5")
	if missing := u.ask("stamp ~/nowhere", yes); failed.Repair != "stamp" || missing.Repair != "" {
		t.Errorf("got %+v and %+v", failed, missing)
	}
	u.has(tree{"in/a": "A"})

	u.script("Mended.", save(good), runStamp())
	waiting := u.Ask(t.Context(), api.Goal{Goal: "repair it", Repair: "stamp"}, u.note)
	if brief := u.model.Requests()[0].Messages[0].Text; !strings.Contains(brief, breaks) || !strings.Contains(brief, `/in"} it failed: line 5`) {
		t.Errorf("the model was sent %q", brief)
	}
	if !strings.Contains(waiting.Summary, "save a new version of stamp") || !strings.Contains(waiting.Drafts[0].Diff, `+        fs.move(f.path, path.join`) {
		t.Errorf("got %+v", waiting)
	}
	u.answer(waiting, true)
	record, err := u.Extensions.Record(t.Context(), u.versions("stamp")[0])
	if u.has(tree{"in/done-a": "A"}); len(u.versions("stamp")) != 2 || err != nil || record.Runs != 1 || record.Failures != 1 {
		t.Errorf("the record is %+v (%v)", record, err)
	}
}

func TestAGrantCoversOneVersionInOneFolder(t *testing.T) {
	u := newUser(t, tree{"in/a": "A", "other/b": "B", "in/.git/x": ""})
	u.add(good)
	waiting := u.ask("stamp ~/in", api.Options{})
	if waiting.Question.Always != "stamp (version 1) may move and rename files in ~/in" {
		t.Errorf("always means %q", waiting.Question.Always)
	}
	u.expect(u.Answer(t.Context(), waiting.Pending[0], api.Answer{Approve: true, Always: true}, u.note), true, "Stamped")
	asks := func(why, goal string, want bool) {
		t.Helper()
		if r := u.ask(goal, api.Options{}); (r.Question != nil) != want || r.Applied == want {
			t.Errorf("%s: got %+v", why, r)
		}
	}
	asks("granted", "stamp ~/in", false)
	u.script("Done.", runStamp())
	asks("run by the model", "do it again", false)
	u.script("Done.", runStamp(), call("fs_move", "in/.git", "to", "in/git"))
	asks("with a change of the model's own", "do it again", true)
	u.guided(agent.Chosen("stamp", `{"folder": "~/in"}`))
	asks("chosen by a weak model", "put done before the names in ~/in", true)
	asks("another folder", "stamp ~/other", true)
	asks("another extension", "sort ~/in by type", true)
	asks("what runs by itself", "stamp ~/in/.git", true)
	u.add(good + "# changed\n")
	asks("another version", "stamp ~/in", true)

	rules, err := u.Rules()
	u.must(err)
	_, err = u.Extensions.Rollback(t.Context(), rules, "stamp", 0)
	u.must(err)
	asks("back at that version", "stamp ~/in", false)
	u.rule("mine", "fs.move", `return escalate("I want to look")`)
	asks("the user's own rule", "stamp ~/in", true)
	u.rule("mine", "fs.move", `return None`)
	grants, err := u.Desk.Grants(t.Context(), "")
	u.must(err)
	_, err = u.Desk.Revoke(t.Context(), rules, grants[0].ID)
	u.must(err)
	asks("revoked", "stamp ~/in", true)
	if all, kinds := u.ledger(); !strings.Contains(all, `"grant":{"id":"`+grants[0].ID) || !slices.Contains(kinds, "intent grant.revoke") {
		t.Errorf("the ledger holds %q", kinds)
	}
}

func TestStorageIsPrivateAndStandsOrFallsWithTheRun(t *testing.T) {
	u := newUser(t, nil)
	for _, name := range []string{"one", "two"} {
		u.add(`META = {"name": "` + name + `", "description": "Count", "required_capabilities": ["storage.read", "storage.write", "fs.write"],
    "params": {"then": {"type": "string"}}, "phrases": ["` + name + ` {then}"]}
def run(args):
    storage.set("tally", {"n": storage.get("tally", {"n": 0})["n"] + 1})
    if args["then"] == "fail": fail("on purpose")
    if args["then"] == "write": fs.write("~/file", "")
    return "n=%d" % storage.get("tally")["n"]
`)
	}
	u.expect(u.ask("one go", api.Options{}), true, "n=1")
	u.expect(u.ask("one fail", yes), false, "Nothing was changed: on purpose.")
	u.expect(u.ask("one go", api.Options{DryRun: true}), true, "n=2")
	u.answer(u.ask("one write", api.Options{}), false)
	u.expect(u.ask("two go", api.Options{}), true, "n=1")
	u.expect(u.answer(u.ask("one write", api.Options{}), true), true, "n=2")
	u.expect(u.ask("one go", api.Options{}), true, "n=3")
	if all, _ := u.ledger(); strings.Contains(all, "tally") {
		t.Errorf("the ledger holds a key: %s", all)
	}
}

func TestTwoPhrasesThatMatchAreNotSettledByGuessing(t *testing.T) {
	u := newUser(t, tree{"in/a": "A"})
	u.add(good)
	u.add(strings.Replace(good, `"stamp"`, `"rival"`, 1))
	u.script("unreached")
	if u.expect(u.ask("stamp ~/in", yes), false, `rival ("stamp {folder}") or stamp`); len(u.model.Requests()) > 0 {
		t.Error("the model was asked")
	}
	u.has(tree{"in/a": "A"})
}

func TestFiveHundredExtensionsCostNoMoreThanFive(t *testing.T) {
	u := newUser(t, nil)
	prompt := func() string {
		u.script("Hello.")
		u.expect(u.ask("shelve the quokka reports", yes), true, "Hello.")
		return u.model.Requests()[0].Messages[0].Text
	}
	var few string
	for i := range 500 {
		subject := "walrus"
		if i%100 == 4 {
			subject = "quokka"
		}
		u.add(fmt.Sprintf(`META = {"name": "shelve_%03d", "description": "Shelves %s reports"}`+"\ndef run(args): pass", i, subject))
		if i == 4 {
			few = prompt()
		}
	}
	if many := prompt(); len(many) > len(few) || strings.Count(many, "Shelves quokka") != 3 {
		t.Errorf("with 5:\n%s\nwith 500:\n%s", few, many)
	}
}

func TestTeachingFitsASmallWindow(t *testing.T) {
	u := newUser(t, tree{"in/a": "A"})
	t.Setenv(config.ContextTokens, "4096")
	u.script("Done.", llmtest.Call("extension_guide", nil), save(good), runStamp())
	u.expect(u.ask("mark everything in ~/in as done", yes), true, "Done.")
	if sent := u.model.Requests()[1].Messages; sent[len(sent)-1].Text != extension.Guide() {
		t.Errorf("the model did not get the guide, but %q", sent[len(sent)-1].Text)
	}
}

func TestALimitIsSettableAndAppliesNothing(t *testing.T) {
	u := newUser(t, tree{"in/a": "A"})
	u.add(stamp(`fs.move(f.path, f.path + "2"); print("x" * 2000)`))
	t.Setenv(config.ExtOutput, "1")
	u.expect(u.ask("stamp ~/in", yes), false, "output limit of 1 KiB")
	u.has(tree{"in/a": "A"})
}

func TestAGrantIsNoWiderThanWhatWasDone(t *testing.T) {
	u := newUser(t, tree{"in/a": "A", "Pictures/b": "B", "c": "C"})
	u.add(`META = {"name": "bin", "description": "Bin", "required_capabilities": ["fs.delete"], "phrases": ["bin them"]}
def run(args):
    for name in ["in/a", "Pictures/b", "c"]: fs.delete("~/" + name)`)
	waiting := u.ask("bin them", api.Options{})
	if always := waiting.Question.Always; !strings.HasSuffix(always, " in ~/Pictures and ~/c and ~/in") {
		t.Errorf("always means %q", always)
	}
	rules, err := u.Rules()
	u.must(err)
	u.must(u.Extensions.Remove(t.Context(), rules, "bin"))
	u.expect(u.Answer(t.Context(), waiting.Pending[0], api.Answer{Approve: true, Always: true}, u.note), false, "already denied")
}

func TestApprovingDoesNotDisplaceANewerVersion(t *testing.T) {
	u := newUser(t, tree{"in/a": "A"})
	u.script("Done.", save(good), runStamp())
	waiting := u.ask("go", api.Options{})
	u.add(good + "# by hand\n")
	u.expect(u.answer(waiting, true), false, "has changed since the preview")
	u.has(tree{"in/a": "A"})
}
