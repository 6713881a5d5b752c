package agent

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"delta/core/llm"
	"delta/core/llm/llmtest"
	"delta/core/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) }

type bench struct {
	*Agent
	model         *llmtest.Model
	ran, warnings []string
	kept          []llm.Message
	onRun         func() error
}

func newBench(steps ...llmtest.Step) *bench {
	b := &bench{model: llmtest.Script(steps...), onRun: func() error { return nil }}
	echo := Tool{Name: "echo", Changes: true, Params: []Param{{Name: "say", Type: "string"}, {Name: "times", Type: "integer", Optional: true}},
		Step: func(Args) string { return "" },
		Run: func(_ context.Context, args Args, _ int) (string, error) {
			b.ran = append(b.ran, args.String("say"))
			return strings.Repeat(args.String("say"), max(args.Int("times"), 1)), b.onRun()
		}}
	b.Agent = &Agent{Model: b.model, System: "Be brief.", Tools: []Tool{echo}, OnText: func(string) {}, OnStep: func(string) {},
		OnWarning: func(w string) { b.warnings = append(b.warnings, w) },
		Keep: func(_ context.Context, messages ...llm.Message) error {
			b.kept = append(b.kept, messages...)
			return nil
		}}
	return b
}

func calling(calls ...llm.Call) llmtest.Step { return llmtest.Step{Calls: calls} }

func echo(say string) llm.Call { return llmtest.Call("echo", map[string]any{"say": say}) }

func (b *bench) lastSent() llm.Message {
	requests := b.model.Requests()
	messages := requests[len(requests)-1].Messages
	return messages[len(messages)-1]
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got the error %v, want one with %q", err, part)
	}
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	b := newBench(calling(echo("a"), echo("b")), llmtest.Step{Text: "Done."})
	if answer, err := b.Run(t.Context(), nil, "go"); answer != "Done." || err != nil || b.Calls != 2 {
		t.Fatalf("got %q, %v after %d calls", answer, err, b.Calls)
	}
	first, second := b.model.Requests()[0], b.model.Requests()[1]
	if !reflect.DeepEqual(first.Tools, second.Tools) || !reflect.DeepEqual(first.Messages, second.Messages[:1]) {
		t.Errorf("the start changed: %v, %v", first, second)
	}
	if !reflect.DeepEqual(b.kept[:4], second.Messages) || b.kept[3].Text != "b" || b.kept[4].Text != "Done." {
		t.Errorf("kept %v", b.kept)
	}
}

func TestABadCallGoesBackToTheModelAndRunsNothing(t *testing.T) {
	for want, step := range map[string]llmtest.Step{
		"not one whole JSON object":   calling(llm.Call{ID: "1", Name: "echo", Arguments: `{"say": "half`}),
		"if it was cut off":           {Calls: []llm.Call{{ID: "1", Name: "echo"}}, Cut: true},
		"there is no tool nope":       calling(llmtest.Call("nope", nil)),
		`needs the argument "say"`:    calling(llmtest.Call("echo", nil)),
		`"times" must be of type int`: calling(llmtest.Call("echo", map[string]any{"say": "a", "times": 1.5})),
	} {
		b := newBench(step, llmtest.Step{Text: "Sorry."})
		if _, err := b.Run(t.Context(), nil, "go"); err != nil || b.ran != nil || !b.lastSent().Failed || !strings.Contains(b.lastSent().Text, want) {
			t.Errorf("%s: got %v, ran %q, sent %+v", want, err, b.ran, b.lastSent())
		}
		if replayed := b.model.Requests()[1].Messages[1].Calls[0].Arguments; !strings.HasSuffix(replayed, "}") {
			t.Errorf("%s: replayed the arguments %q, which a server would refuse", want, replayed)
		}
	}
}

func TestArgumentsOfAnObviousMeaningAreAccepted(t *testing.T) {
	b := newBench(calling(llmtest.Call("echo", map[string]any{"say": 2024, "times": "2"})), llmtest.Step{Text: "Done."})
	if _, err := b.Run(t.Context(), nil, "go"); err != nil || b.lastSent().Text != "20242024" {
		t.Errorf("got %v, %+v", err, b.lastSent())
	}
}

func TestARunIsBounded(t *testing.T) {
	b := newBench(calling(echo("a")), calling(echo("a")), calling(echo("a")), llmtest.Step{Text: "unreached"})
	b.onRun = func() error { return errors.New("the real cause") }
	_, err := b.Run(t.Context(), nil, "go")
	wantError(t, err, "3 times, and each failed: the real cause")

	b = newBench()
	for i := range MaxSteps + 1 {
		b.model.Add(calling(echo(fmt.Sprint(i))))
	}
	_, err = b.Run(t.Context(), nil, "go")
	if wantError(t, err, "did not finish"); b.Calls != MaxSteps {
		t.Errorf("%d calls", b.Calls)
	}
}

func TestACutOrEmptyAnswerIsNoSuccess(t *testing.T) {
	_, err := newBench(llmtest.Step{Text: "The answer is", Cut: true}).Run(t.Context(), nil, "go")
	wantError(t, err, "cut off")
	_, err = newBench(llmtest.Step{Text: " "}).Run(t.Context(), nil, "go")
	wantError(t, err, "empty answer")
}

func TestACancelKeepsEachCallWithAResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b := newBench(calling(echo("a"), echo("b")))
	b.onRun = func() error {
		cancel()
		return nil
	}
	if _, err := b.Run(ctx, nil, "go"); !errors.Is(err, context.Canceled) || len(b.ran) != 1 {
		t.Fatalf("got %v, ran %q", err, b.ran)
	}
	if len(b.kept) != 4 || !reflect.DeepEqual(Heal(b.kept), b.kept) {
		t.Errorf("kept %v", b.kept)
	}
}

func TestADamagedHistoryHeals(t *testing.T) {
	user, a, b := llm.Message{Role: llm.User, Text: "hi"}, echo("a"), echo("b")
	result := func(c llm.Call) llm.Message { return llm.Message{Role: llm.ToolReply, CallID: c.ID} }
	asks := func(calls ...llm.Call) llm.Message { return llm.Message{Role: llm.Assistant, Calls: calls} }
	got := Heal([]llm.Message{asks(a), result(a), user, result(a), asks(a, b), result(b), result(b), user, asks(a)})
	if want := []llm.Message{user, asks(b), result(b), user}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestALongConversationIsTrimmedToTheWindow(t *testing.T) {
	var history []llm.Message
	for range 200 {
		call := echo("x")
		history = append(history, llm.Message{Role: llm.User, Text: "earlier"}, llm.Message{Role: llm.Assistant, Calls: []llm.Call{call}},
			llm.Message{Role: llm.ToolReply, CallID: call.ID, Text: strings.Repeat("x", 500)})
	}
	b := newBench()
	for i := range 10 {
		b.model.Add(calling(llmtest.Call("echo", map[string]any{"say": fmt.Sprint(i), "times": 2400})))
	}
	b.model.Add(llmtest.Step{Text: "Done."})
	b.model.Tokens = 4096
	if _, err := b.Run(t.Context(), history, "the latest"); err != nil {
		t.Fatal(err)
	}
	for i, req := range b.model.Requests() {
		if estimate(req) > 4096-800 || !reflect.DeepEqual(Heal(req.Messages), req.Messages) || !strings.Contains(fmt.Sprint(req.Messages), "the latest") {
			t.Errorf("request %d, of %d tokens, is not sound", i, estimate(req))
		}
	}
	if !strings.HasPrefix(b.lastSent().Text, "999") {
		t.Errorf("the latest result was dropped: %.40q", b.lastSent().Text)
	}
	_, err := b.Run(t.Context(), nil, strings.Repeat("long ", 5000))
	wantError(t, err, "does not fit the model's window of 4,096 tokens")
}

func TestAServerWithASmallerWindowIsNoticed(t *testing.T) {
	history := []llm.Message{{Role: llm.User, Text: strings.Repeat("old ", 4000)}, {Role: llm.Assistant, Text: "ok"}}
	b := newBench(llmtest.Step{Err: &llm.Error{Fault: llm.Overflow, Window: 2048}}, llmtest.Step{Text: "Done."})
	if _, err := b.Run(t.Context(), history, "go"); err != nil || len(b.model.Requests()[1].Messages) != 1 {
		t.Errorf("after an overflow: %v", err)
	}
	for counted, warnings := range map[int]int{2048: 1, 4100: 0} {
		b = newBench(llmtest.Step{Text: "Done.", Usage: llm.Usage{Prompt: counted}})
		if _, err := b.Run(t.Context(), history, "go"); err != nil || len(b.warnings) != warnings {
			t.Errorf("with %d tokens counted: %v, %q", counted, err, b.warnings)
		}
	}
}

func TestConversationsPersistAndStayTainted(t *testing.T) {
	db, ctx := storetest.Open(t), t.Context()
	c := NewConversation(db)
	said := []llm.Message{{Role: llm.User, Text: "'); DROP TABLE messages; --"}, {Role: llm.Assistant, Text: "no", Native: []byte(`{"a":1}`)}}
	for i, m := range said {
		c.Tainted = i == 0
		if err := db.Write(ctx, func(tx *sql.Tx) error { return c.Append(ctx, tx, "run", time.Now(), m) }); err != nil {
			t.Fatal(err)
		}
	}
	latest, err := OpenConversation(ctx, db, "")
	if err != nil {
		t.Fatal(err)
	}
	if got, _, err := latest.recent(ctx); err != nil || latest.ID != c.ID || !latest.Tainted || !reflect.DeepEqual(got, said) {
		t.Errorf("got %+v, %v, %v", latest, got, err)
	}
	_, err = OpenConversation(ctx, db, "other")
	wantError(t, err, "no conversation")
}
