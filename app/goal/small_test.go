package goal

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"delta/app/api"
	"delta/app/config"
	"delta/core/agent"
	"delta/core/llm"
	"delta/core/llm/llmtest"
)

// talker is a model that lists a folder on every third turn, and sums up when it is asked to.
type talker struct {
	*llmtest.Model
	t                 *testing.T
	last              llm.Request
	turns, summaries  int
	slid, breaksNotes bool
}

func (m *talker) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	if size := len(fmt.Sprintf("%s %v %s", req.System, req.Messages, req.Tools)); size > 4096*4 {
		m.t.Fatalf("turn %d sent %d bytes", m.turns, size)
	}
	latest := req.Messages[len(req.Messages)-1]
	switch {
	case len(req.Tools) == 0 && m.breaksNotes:
		m.slid = true
		m.Add(llmtest.Step{BreakOff: true})
		return m.Model.Chat(ctx, req, onText)
	case len(req.Tools) == 0:
		if m.summaries > 0 && !strings.Contains(latest.Text, fmt.Sprint("NOTES ", m.summaries)) {
			m.t.Fatalf("summary %d was not given the one before", m.summaries+1)
		}
		m.summaries, m.slid = m.summaries+1, true
		m.Add(llmtest.Step{Text: fmt.Sprint("NOTES ", m.summaries)})
		return m.Model.Chat(ctx, req, onText)
	case !reflect.DeepEqual(agent.Heal(req.Messages), req.Messages):
		m.t.Fatalf("turn %d parted a call from its result", m.turns)
	case !m.slid && m.last.System != "" && (len(req.Messages) <= len(m.last.Messages) || !reflect.DeepEqual(req.Messages[:len(m.last.Messages)], m.last.Messages)):
		m.t.Fatalf("turn %d does not extend the request before it", m.turns)
	case m.summaries > 0 && !strings.Contains(req.Messages[0].Text, fmt.Sprint("NOTES ", m.summaries)):
		m.t.Fatalf("turn %d lacks the summary: %q", m.turns, req.Messages[0].Text)
	}
	if m.last, m.slid = req, false; latest.Role == llm.User && m.turns%3 == 0 {
		m.Add(llmtest.Step{Calls: []llm.Call{call("fs_list", "~")}})
	} else {
		m.Add(llmtest.Step{Text: "That is noted, thank you."})
	}
	return m.Model.Chat(ctx, req, onText)
}

func (u *user) talk(m *talker, turns int) {
	m.Model, m.t = llmtest.Script(), u.t
	m.Tokens = 4096
	u.Model = func(config.Settings) llm.Provider { return m }
	for ; m.turns < turns; m.turns++ {
		u.expect(u.Ask(u.t.Context(), api.Goal{Goal: fmt.Sprint("This is remark ", m.turns), Continue: true}, func(api.Event) {}), true, "noted")
	}
}

func TestFiveHundredTurnsInASmallWindow(t *testing.T) {
	m := new(talker)
	if newUser(t, tree{"a": "", "b": ""}).talk(m, 500); m.summaries < 10 || m.summaries > 100 {
		t.Errorf("%d summaries", m.summaries)
	}
}

func TestAConversationGoesOnIfTheModelWillNotSumItUp(t *testing.T) {
	m := &talker{breaksNotes: true}
	if newUser(t, nil).talk(m, 25); !strings.Contains(m.last.Messages[0].Text, "The user said: This is remark 0") {
		t.Errorf("it starts with %q", m.last.Messages[0].Text)
	}
}

func (u *user) guided(replies ...string) {
	u.model = llmtest.Script()
	u.model.NoTools = true
	for _, reply := range replies {
		u.model.Add(llmtest.Step{Text: reply})
	}
}

func TestAModelThatCannotCallToolsChoosesFromASchema(t *testing.T) {
	u := newUser(t, tree{"Desktop/a.txt": "A", "Documents/plan.md": "P", ".ssh/id.txt": ""})
	u.guided(agent.Chosen("sort_by_type", `{"folder": "~/Desktop"}`))
	r := u.expect(u.ask("group what is on my desktop by file type", yes), true, "Sorted 1 file")
	first := u.model.Requests()[0]
	if r.ModelCalls != 1 || len(first.Tools) > 0 || !strings.Contains(string(first.Format), `"sort_by_type"},"args":{"type":"object","properties":{"folder":{"enum":["~/Desktop"]}},"required":["folder"]`) {
		t.Errorf("after %d calls; the schema was %s", r.ModelCalls, first.Format)
	}

	u.guided(agent.Chosen("fs_read", `{"path": "~/Documents/plan.md"}`), agent.Chosen("fs_move", `{"path": "~/Documents/plan.md", "to": "~/Documents/done.md"}`))
	u.expect(u.Ask(t.Context(), api.Goal{Goal: "call plan.md done.md, like ~/.ssh/id.txt.", Continue: true, Options: yes}, u.note), true, "Renamed 1 file")
	second, third := u.model.Requests()[0], u.model.Requests()[1]
	if !strings.Contains(string(second.Format), `"fs_delete"},"args":{"type":"object","properties":{"path":{"enum":["~/Documents/plan.md"]}`) ||
		!strings.Contains(string(second.Format), `"~/Documents/done.md"`) || strings.Contains(string(third.Format), "fs_read") {
		t.Errorf("the schemas were %s and %s", second.Format, third.Format)
	}
	for _, pair := range [][2]llm.Request{{first, second}, {second, third}} {
		if before := pair[0].Messages; !reflect.DeepEqual(pair[1].Messages[:len(before)], before) {
			t.Errorf("%v does not extend %v", pair[1].Messages, before)
		}
	}
	u.has(tree{"Desktop/txt/a.txt": "A", "Documents/done.md": "P", ".ssh/id.txt": ""})
}

func TestAGuidedModelCanStillJustAnswer(t *testing.T) {
	u := newUser(t, tree{"a.txt": "A"})
	for _, talk := range []string{"What is the capital of France?", "Name three fruits", "How old is the largest tree?", "My name is Ada, and it is a fine day"} {
		u.guided("Indeed.")
		if r := u.expect(u.ask(talk, yes), true, "Indeed."); !r.Streamed || u.model.Requests()[0].Format != nil {
			t.Errorf("%q was offered %s", talk, u.model.Requests()[0].Format)
		}
	}
	u.guided(agent.Chosen("answer", `{"text": "No."}`))
	if u.ask("is the disk nearly full", yes); !strings.Contains(string(u.model.Requests()[0].Format), "disk_space") {
		t.Error("a goal that names no path was offered no extension")
	}
	u.guided(agent.Chosen("answer", `{"text": "It is a name."}`))
	u.expect(u.ask("what kind of thing is a.txt", yes), true, "It is a name.")
	u.guided(agent.Chosen("script_run", `{"code": "fs.delete('~/a.txt')"}`))
	u.expect(u.ask("what kind of thing is a.txt", yes), false, "not on offer")
	u.guided()
	u.model.Add(llmtest.Step{Text: `{"tool": "fs_delete", "args": {"path": "~/a.t`, Cut: true})
	u.expect(u.ask("bin a.txt", yes), false, "cut off")
	u.has(tree{"a.txt": "A"})
}

func TestASmallWindowSurvivesFiguresAndALongWrite(t *testing.T) {
	u := newUser(t, tree{"sums": strings.Repeat("2024-01-02,1234.56\n", 200)})
	t.Setenv(config.ContextTokens, "4096")
	u.script("Noted.")
	u.ask("my cat is called ZEBRA", yes)
	essay := strings.Repeat("Many words go by. ", 500)
	u.script("Done.", call("fs_read", "sums"), call("fs_write", "essay", "content", essay))
	u.expect(u.Ask(t.Context(), api.Goal{Goal: "go on", Continue: true, Options: yes}, u.note), true, "Done.")
	for _, req := range u.model.Requests() {
		if !strings.Contains(req.Messages[0].Text, "ZEBRA") {
			t.Errorf("the cat was forgotten: %.80q", req.Messages[0].Text)
		}
	}
	if read := u.model.Requests()[1].Messages[4].Text; u.files()["essay"] != essay || !strings.Contains(read, "go on with offset=") {
		t.Errorf("the read gave %q", read)
	}
}

func TestALongSummaryDoesNotBlockASmallerWindow(t *testing.T) {
	u := newUser(t, nil)
	u.script("Hello.")
	u.ask("hi", yes)
	u.must(u.DB.Do(t.Context(), `UPDATE conversations SET summary = ?`, strings.Repeat("note ", 1200)))
	t.Setenv(config.ContextTokens, "3072")
	u.script("Hello.")
	u.expect(u.Ask(t.Context(), api.Goal{Goal: "hi", Continue: true}, u.note), true, "Hello.")
}

func TestAGuidedModelSaysThatItMadeOnlyOneChange(t *testing.T) {
	u := newUser(t, tree{"a.txt": "", "b.txt": ""})
	u.guided("```json\n" + agent.Chosen("fs_delete", `{"path": "~/a.txt"}`) + "\n```")
	if r := u.ask("get rid of a.txt and b.txt", yes); !r.Applied || !strings.Contains(fmt.Sprint(r.Warnings), "one change a goal") {
		t.Errorf("got %+v", r)
	}
}
