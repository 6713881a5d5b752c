package goal

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"delta/app/api"
	"delta/core/change/treetest"
	"delta/core/gate"
	"delta/core/llm/llmtest"
)

const sortGoal = "sort ~/Downloads by type"

func TestSortingIsShownThenDoneThenUndone(t *testing.T) {
	u := newUser(t, tree{"Downloads/a.TXT": "a", "Downloads/b.pdf": "b", "Downloads/pdf": "no extension", "Downloads/txt/a.TXT": "older",
		"Downloads/.hidden.txt": "", "Downloads/big.zip": "", "Downloads/big.zip.part": "half", "Downloads/c.crdownload": "", "Downloads/to.txt": "-> a.TXT"})
	before := u.snapshot()
	waiting := u.expect(u.ask("Please sort my downloads by type!", api.Options{}), false, "Waiting for your approval: move 3 files into 3 folders.")
	treetest.Same(t, u.snapshot(), before)

	done := u.expect(u.answer(waiting, true), true, "Sorted 3 files")
	if !done.Applied || !done.Undoable || done.ModelCalls != 0 || done.RunID != waiting.RunID || !slices.Equal(done.Changes, waiting.Changes) {
		t.Errorf("got %+v", done)
	}
	u.has(tree{"Downloads/txt/a (2).TXT": "a", "Downloads/pdf files/b.pdf": "b", "Downloads/other/pdf": "no extension", "Downloads/txt/a.TXT": "older",
		"Downloads/.hidden.txt": "", "Downloads/big.zip": "", "Downloads/big.zip.part": "half", "Downloads/c.crdownload": "", "Downloads/to.txt": "-> a.TXT"})
	u.undo()
	treetest.Same(t, u.snapshot(), before)

	want := []string{"intent fs.list", "judgment", "intent fs.move", "judgment", "escalation", "override", "outcome", "intent change.undo", "judgment", "outcome"}
	if _, kinds := u.ledger(); !slices.Equal(kinds, want) || u.lastState() != "undone" {
		t.Errorf("the ledger holds %q, and the run is %s", kinds, u.lastState())
	}
}

func TestAQuestionIsResolvedOnce(t *testing.T) {
	u := newUser(t, tree{"Downloads/a.txt": "a"})
	waiting := u.ask(sortGoal, api.Options{})
	var applied atomic.Int32
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if r := u.Answer(t.Context(), waiting.Pending[0], api.Answer{Approve: true}, func(api.Event) {}); r.Applied {
				applied.Add(1)
			} else if !strings.Contains(r.Response, "already approved") {
				t.Errorf("got %q", r.Response)
			}
		})
	}
	all.Wait()
	if u.has(tree{"Downloads/txt/a.txt": "a"}); applied.Load() != 1 || u.lastState() != "applied" {
		t.Errorf("applied %d times, and the run is %s", applied.Load(), u.lastState())
	}
}

func TestWhatStopsAParkedProposal(t *testing.T) {
	for name, c := range map[string]struct {
		meddle      func(u *user)
		says, state string
	}{
		"a changed file": {func(u *user) { u.write(tree{"Downloads/a.txt": "edited"}) }, "a.txt: it has changed since the preview", "failed"},
		"a new rule":     {func(u *user) { u.rule("never", "fs.move", `return deny("not today")`) }, "not today", "denied"},
		"a day": {func(u *user) {
			u.late = gate.Patience
			u.must(u.Tidy(context.Background()))
		}, "expired after 24 hours", "expired"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, tree{"Downloads/a.txt": "a"})
			waiting := u.ask(sortGoal, api.Options{})
			c.meddle(u)
			before := u.snapshot()
			u.expect(u.answer(waiting, true), false, c.says)
			treetest.Same(t, u.snapshot(), before)
			if left, err := u.Questions(t.Context()); err != nil || len(left) > 0 || u.lastState() != c.state {
				t.Errorf("%v are left (%v), and the run is %s", left, err, u.lastState())
			}
		})
	}
}

func TestDenyingAndDryRunsChangeNothingAndLeaveNothing(t *testing.T) {
	u := newUser(t, tree{"note": "old"})
	write := llmtest.Call("fs_write", args{"path": "note", "content": "new"})
	u.script("I wrote it.", write)
	u.expect(u.answer(u.ask("write", api.Options{}), false), true, "Denied")
	u.script("I wrote it.", write)
	dry := u.expect(u.ask("write", api.Options{DryRun: true, Yes: true}), true, "Nothing was changed. This would change ~/note.")
	if dry.Applied || len(dry.Pending) > 0 || !strings.Contains(dry.Changes[0].Diff, "+new") {
		t.Errorf("got %+v", dry)
	}
	u.has(tree{"note": "old"})
	if staged, _ := os.ReadDir(u.Folder.Join("staged")); len(staged) > 0 {
		t.Errorf("staged content is left: %v", staged)
	}
}

func TestNothingIsSaidToBeDoneBeforeItIs(t *testing.T) {
	u := newUser(t, nil)
	u.script("I wrote it.", llmtest.Call("fs_write", args{"path": "~/note", "content": "private words"}), llmtest.Call("fs_read", args{"path": "note"}))
	waiting := u.ask("write private wishes", api.Options{})
	if slices.ContainsFunc(u.events, func(e api.Event) bool { return e.Type == api.EventToken }) || strings.Contains(waiting.Response, "wrote") {
		t.Errorf("the events were %+v, and the response %q", u.events, waiting.Response)
	}
	if seen := u.toolResults()[1]; seen != "private words" {
		t.Errorf("a later step saw %q", seen)
	}
	u.expect(u.answer(waiting, true), true, "I wrote it.")
	if u.has(tree{"note": "private words"}); len(u.model.Requests()) != 3 {
		t.Error("approving asked the model again")
	}
	if all, _ := u.ledger(); strings.Contains(all, "private") || strings.Contains(all, "wrote") {
		t.Errorf("the ledger holds content or chat: %s", all)
	}
}

func TestAFollowUpKnowsWhatBecameOfTheProposalAndStaysTainted(t *testing.T) {
	u := newUser(t, tree{"a": "A"})
	u.script("Moved.", llmtest.Call("fs_read", args{"path": "a"}), llmtest.Call("fs_move", args{"path": "a", "to": "b"}))
	u.answer(u.ask("first", api.Options{}), false)
	earlier, _ := u.ledger()

	u.script("Done.", llmtest.Call("fs_mkdir", args{"path": "dir"}))
	u.expect(u.Ask(t.Context(), api.Goal{Goal: "second", Continue: true, Options: yes}, u.note), true, "Done.")
	sent := u.model.Requests()[0].Messages
	if len(sent) != 7 || !strings.Contains(sent[6].Text, "(Rename 1 file in ~): denied") {
		t.Errorf("the model was sent %+v", sent)
	}
	all, _ := u.ledger()
	if !strings.Contains(strings.SplitN(all, "\n", 2)[0], `"taint":false`) || !strings.Contains(all[len(earlier):], `"taint":true`) {
		t.Errorf("the ledger holds %s", all)
	}
}

func TestBadInputGetsOneSentence(t *testing.T) {
	u := newUser(t, tree{"Downloads/a.txt": "a", "file": ""})
	for goal, says := range map[string]string{
		" ":                   "The goal is empty",
		"sort ~/Nope by type": "Nothing was changed: ~/Nope does not exist; check the name.",
		"sort ~/file by type": "~/file is a file, not a folder.",
		"write me a poem":     "sort ~/Downloads by type",
	} {
		u.expect(u.ask(goal, yes), false, says)
	}
	u.write(tree{".delta/policies/typo.star": "def evaluate(:"})
	if r := u.expect(u.ask(sortGoal, yes), false, "policies/typo.star is broken"); strings.Contains(r.Response, "\n") {
		t.Errorf("got %q", r.Response)
	}
	u.has(tree{"Downloads/a.txt": "a", "file": ""})
}

func TestReadingOutsideAsksAndThenGoesOn(t *testing.T) {
	u := newUser(t, nil)
	outside := realTempDir(t)
	treetest.Write(t, outside, tree{"a.txt": "a"})
	goal := "sort " + outside + " by type"

	second := u.answer(u.expect(u.ask(goal, api.Options{}), false, "read "+outside), true)
	u.expect(u.answer(second, true), true, "Sorted 1 file")
	u.undo()

	attend := func(approve bool) api.Result {
		return u.Ask(t.Context(), api.Goal{Goal: goal, Options: api.Options{Attended: true}}, func(e api.Event) {
			if e.Type == api.EventQuestion {
				u.expect(u.Answer(t.Context(), e.Question.ID, api.Answer{Approve: approve}, u.note), true, "")
			}
		})
	}
	u.expect(attend(false), false, "was not read: you said no")
	u.expect(attend(true), false, "Waiting for your approval: move 1 file")
	u.expect(u.ask(goal, api.Options{Dir: outside, DryRun: true}), true, "This would move 1 file")
	u.expect(u.ask(goal, yes), true, "Sorted 1 file")
}

func TestStoppingAGoalDropsWhatItStaged(t *testing.T) {
	u := newUser(t, tree{"a": "A"})
	u.script("", llmtest.Call("fs_delete", args{"path": "a"}), llmtest.Call("fs_list", args{"path": "~"}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	u.expect(u.Ask(ctx, api.Goal{Goal: "go", Options: yes}, func(e api.Event) {
		if strings.HasPrefix(e.Text, "Listing") {
			cancel()
		}
	}), false, "Stopped; nothing was changed.")
	if u.has(tree{"a": "A"}); u.lastState() != "stopped" {
		t.Errorf("the run is %s", u.lastState())
	}
}

func TestABrokenRuleLeavesAQuestionOpenAndNewRulesAreRecorded(t *testing.T) {
	u := newUser(t, tree{"Downloads/a.txt": "a"})
	waiting := u.ask(sortGoal, api.Options{})
	u.rule("mine", "fs.move", "return oops")
	u.expect(u.answer(waiting, true), false, "mend it or remove it")
	u.rule("mine", "fs.move", `return escalate("a newer reason")`)
	u.expect(u.answer(waiting, true), true, "Sorted")
	if all, _ := u.ledger(); !strings.Contains(all, "a newer reason") {
		t.Errorf("the ledger holds %s", all)
	}
}

func TestAGoalThatWaitedOnAReadStartsAfresh(t *testing.T) {
	u := newUser(t, nil)
	write, list := call("fs_write", "w", "content", "W"), call("fs_list", realTempDir(t))
	u.script("", write, list)
	waiting := u.ask("go", api.Options{})
	u.script("Done.", write, list)
	u.expect(u.answer(u.answer(waiting, true), true), true, "Done.")
	if u.has(tree{"w": "W"}); len(u.model.Requests()[0].Messages) != 1 {
		t.Errorf("the model was sent %+v", u.model.Requests()[0].Messages)
	}
}
