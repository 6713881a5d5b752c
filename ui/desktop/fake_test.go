package desktop

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"delta/app/client"
	"delta/ui/desktop/look"
)

// call is one request to the fake core. It blocks until the test ends it, so a
// call made on the test's thread, which stands for Fyne's, would hang the test.
type call struct {
	what string
	on   func(client.Event)
	end  chan outcome
}

type outcome struct {
	result client.Result
	err    error
}

type fakeCore struct {
	Core
	calls chan call
}

func (fakeCore) ModelSet() bool { return true }

func (f fakeCore) serve(ctx context.Context, what string, on func(client.Event)) (client.Result, error) {
	c := call{what: what, on: on, end: make(chan outcome, 1)}
	f.calls <- c
	select {
	case o := <-c.end:
		return o.result, o.err
	case <-ctx.Done():
		return client.Result{}, ctx.Err()
	}
}

func (f fakeCore) Ask(ctx context.Context, goal client.Goal, on func(client.Event)) (client.Result, error) {
	return f.serve(ctx, strings.TrimSpace("ask "+goal.Goal+" "+goal.Conversation), on)
}

func (f fakeCore) Answer(ctx context.Context, id string, answer client.Answer, on func(client.Event)) (client.Result, error) {
	return f.serve(ctx, fmt.Sprint("answer ", id, " ", answer.Approve), on)
}

func (fakeCore) Warm(context.Context) error { return nil }

func (f fakeCore) Undo(ctx context.Context, id string, on func(client.Event)) (client.Result, error) {
	return f.serve(ctx, "undo "+id, on)
}

func (f fakeCore) Approval(ctx context.Context, id string) (client.Question, error) {
	result, err := f.serve(ctx, "approval "+id, nil)
	if err != nil {
		return client.Question{}, err
	}
	question := *result.Question
	question.Preview = result.Preview
	return question, nil
}

// scene is a popup on Fyne's test driver. The test's goroutine is Fyne's thread.
type scene struct {
	*popup
	t     testing.TB
	calls chan call
	queue chan func()
}

func newScene(t testing.TB) *scene {
	app := test.NewTempApp(t)
	app.Settings().SetTheme(look.Theme())
	app.SetIcon(theme.HomeIcon())
	b := &scene{t: t, calls: make(chan call, 16), queue: make(chan func(), 1024)}
	ctx, cancel := context.WithCancel(context.Background())
	thread := &thread{ctx: ctx, post: func(f func()) { b.queue <- f }}
	t.Cleanup(func() {
		cancel()
		thread.workers.Wait()
		if len(b.calls) > 0 {
			t.Errorf("unexpected call: %s", (<-b.calls).what)
		}
	})
	b.popup = newPopup(app, app.NewWindow(""), &session{core: fakeCore{calls: b.calls}, thread: thread}, 0)
	b.show()
	return b
}

// until runs what was queued for Fyne's thread until a condition holds.
func (b *scene) until(what string, condition func() bool) {
	b.t.Helper()
	for !condition() {
		select {
		case f := <-b.queue:
			f()
		case <-time.After(time.Minute):
			b.t.Fatalf("gave up waiting for %s; the popup shows:\n%s", what, b.text())
		}
	}
}

func (b *scene) expect(what string) call {
	b.t.Helper()
	select {
	case c := <-b.calls:
		if c.what != what {
			b.t.Fatalf("the core got %q, want %q", c.what, what)
		}
		return c
	case <-time.After(time.Minute):
		b.t.Fatalf("the core never got %q", what)
		return call{}
	}
}

func (b *scene) finish(c call, result client.Result) {
	b.t.Helper()
	c.end <- outcome{result: result}
	b.until("the result", func() bool { return !b.session.busy() })
}

func (b *scene) ask(goal string) call {
	b.t.Helper()
	b.write(goal)
	b.press(fyne.KeyReturn)
	return b.expect("ask " + goal)
}

func (b *scene) write(text string) {
	for _, r := range text {
		if focused := b.window.Canvas().Focused(); focused != nil {
			focused.TypedRune(r)
		} else {
			b.window.Canvas().OnTypedRune()(r)
		}
	}
}

func (b *scene) press(name fyne.KeyName) {
	if focused := b.window.Canvas().Focused(); focused != nil {
		focused.TypedKey(&fyne.KeyEvent{Name: name})
	} else {
		b.window.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: name})
	}
}

func (b *scene) chord(name fyne.KeyName) {
	b.box.KeyDown(&fyne.KeyEvent{Name: name})
	b.repeatChord(name)
}

func (b *scene) repeatChord(name fyne.KeyName) {
	modifier, _ := chordModifier()
	b.box.TypedShortcut(&desktop.CustomShortcut{KeyName: name, Modifier: modifier})
}

func (b *scene) armed(button *button) *button {
	b.t.Helper()
	b.until(button.Text, func() bool { return button.Visible() && !button.Disabled() })
	return button
}

func walk(object fyne.CanvasObject, visit func(fyne.CanvasObject)) {
	if !object.Visible() {
		return
	}
	visit(object)
	var children []fyne.CanvasObject
	switch o := object.(type) {
	case *fyne.Container:
		children = o.Objects
	case fyne.Widget:
		children = test.WidgetRenderer(o).Objects()
	}
	for _, child := range children {
		walk(child, visit)
	}
}

// text is every visible label, and every visible button in brackets.
func (b *scene) text() string {
	var all strings.Builder
	walk(b.content, func(object fyne.CanvasObject) {
		switch o := object.(type) {
		case *widget.Label:
			all.WriteString(o.Text + "\n")
		case *button:
			all.WriteString("[" + o.Text + "]\n")
		}
	})
	return all.String()
}

// shows checks for each phrase, or for its absence if it starts with "!".
func (b *scene) shows(phrases ...string) {
	b.t.Helper()
	text := b.text()
	for _, phrase := range phrases {
		if bare, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, bare) == absent {
			b.t.Fatalf("want %q; the popup shows:\n%s", phrase, text)
		}
	}
}

// parked is a goal that waits to move n files.
func parked(n int) client.Result {
	preview := client.Preview{Summary: fmt.Sprintf("Move %d files", n), Total: n, Groups: []string{"all into /d/txt"}}
	question := &client.Question{ID: "q1", RunID: "r1", AgentID: "ext:sorter", Goal: "sort", Preview: preview, Undoable: true}
	for i := range n {
		preview.Changes = append(preview.Changes, client.Change{Op: "move", Path: fmt.Sprintf("/d/%d.txt", i), To: fmt.Sprintf("/d/txt/%d.txt", i)})
	}
	return client.Result{RunID: "r1", Response: "Waiting.", Preview: preview, Question: question}
}

func applied(n int) client.Result {
	return client.Result{RunID: "r1", Success: true, Applied: true, Undoable: true, Response: "Sorted.", Preview: parked(n).Preview}
}
