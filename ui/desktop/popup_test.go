package desktop

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"

	"delta/app/client"
)

func token(text string) client.Event { return client.Event{Type: client.EventToken, Text: text} }

func (b *scene) sees(phrase string) {
	b.t.Helper()
	b.until(phrase, func() bool { return strings.Contains(b.text(), phrase) })
}

func TestPreviewApproveUndo(t *testing.T) {
	b := newScene(t)
	empty := b.window.Canvas().Size().Height
	b.finish(b.ask("sort"), parked(20))
	b.shows("Move 20 files", "The extension sorter asks", "all into /d/txt", "/d/0.txt → /d/txt/0.txt", "[Deny]", "!Done", "![Undo]", "![Stop]")
	tall := b.window.Canvas().Size().Height

	test.Tap(b.armed(b.actions.approve))
	applying := b.expect("answer q1 true")
	applying.on(client.Event{Type: client.EventProgress, Done: 1000, Total: 2000})
	b.sees("1,000 of 2,000")
	b.shows("!Done", "![Approve]", "![Stop]")
	b.finish(applying, applied(20))
	b.shows("Sorted.", "Done: Move 20 files")

	test.Tap(b.armed(b.actions.undo))
	b.finish(b.expect("undo r1"), client.Result{Success: true, Applied: true, Response: "Undid it.", Preview: parked(20).Preview})
	b.shows("Undid it.", "![Undo]", "!Done", "!/d/0.txt")
	if now := b.window.Canvas().Size().Height; empty >= now || now >= tall {
		t.Errorf("the heights were %v, %v and %v; want them to follow the content", empty, tall, now)
	}
}

func TestTypingNeverApproves(t *testing.T) {
	b := newScene(t)
	b.finish(b.ask("sort"), parked(2))
	b.armed(b.actions.approve)
	for _, focus := range []fyne.Focusable{b.box, nil, b.actions.approve} {
		for _, key := range []fyne.KeyName{fyne.KeyReturn, fyne.KeyEnter, fyne.KeySpace, fyne.KeyTab, fyne.KeyA, fyne.KeyY} {
			b.window.Canvas().Unfocus()
			if focus != nil {
				b.window.Canvas().Focus(focus)
			}
			b.press(key)
			b.write(" ")
		}
	}
	b.shows("[Approve]")
}

func TestANewQuestionTakesNoEarlyOrHeldPress(t *testing.T) {
	b := newScene(t)
	b.finish(b.ask("sort"), parked(2))
	test.Tap(b.actions.approve)
	b.chord(fyne.KeyA)
	b.shows("[Approve]")

	b.armed(b.actions.approve)
	b.chord(fyne.KeyA)
	next := parked(3)
	next.Question.ID = "q2"
	b.finish(b.expect("answer q1 true"), next)
	b.armed(b.actions.approve)
	b.repeatChord(fyne.KeyA)
	b.shows("[Approve]")

	b.chord(fyne.KeyD)
	b.finish(b.expect("answer q2 false"), client.Result{Response: "Denied.", Preview: next.Preview})
	b.shows("Denied.", "!Done", "![Undo]")
}

func TestEscapeHidesAndTheGoalGoesOn(t *testing.T) {
	b := newScene(t)
	goal := b.ask("think")
	b.window.Canvas().Unfocus()
	b.press(fyne.KeyEscape)
	b.finish(goal, parked(1))
	if b.visible {
		t.Error("the popup is showing")
	}
	b.show()
	b.shows("[Approve]")
}

func TestStopKeepsWhatArrived(t *testing.T) {
	b := newScene(t)
	goal := b.ask("tell")
	goal.on(token("Once upon "))
	goal.on(token("a time"))
	b.sees("Once upon a time")

	b.write("next")
	b.press(fyne.KeyReturn) // one goal at a time, and the text is kept
	test.Tap(b.actions.stop)
	b.sees("Stopped.")
	b.shows("Once upon a time", "![Stop]")
	b.press(fyne.KeyReturn)
	b.expect("ask next")
}

func TestAQuestionInMidRun(t *testing.T) {
	b := newScene(t)
	goal := b.ask("run")
	whole := parked(2)
	whole.Question.Undoable, whole.Question.Reasons = false, []string{"it runs by itself later"}
	go goal.on(client.Event{Type: client.EventQuestion, Question: whole.Question})
	b.expect("approval q1").end <- outcome{result: whole}
	b.armed(b.actions.approve)
	b.shows("can't be undone", "it runs by itself later", "/d/1.txt", "[Stop]")

	test.Tap(b.actions.approve)
	b.expect("answer q1 true").end <- outcome{result: client.Result{Success: true, Response: "Approved."}}
	b.shows("![Approve]", "[Stop]")

	// This one is answered in another face.
	goal.on(client.Event{Type: client.EventQuestion, Question: &client.Question{ID: "q2", Preview: client.Preview{Summary: "Run it"}}})
	b.sees("Run it")
	goal.on(token("Finished."))
	b.sees("Finished.")
	b.shows("![Approve]")
	b.finish(goal, client.Result{Success: true, Response: "Finished.", Streamed: true})
	b.shows("Finished.", "!Approved.")
}

func TestResultsFromOtherFaces(t *testing.T) {
	b := newScene(t)
	b.finish(b.ask("sort"), parked(2))
	b.session.overhear(parked(2))
	b.session.overhear(client.Result{RunID: "another", Success: true})
	b.shows("[Approve]")

	b.session.overhear(applied(2))
	b.session.overhear(applied(2))
	b.session.overhear(client.Result{RunID: "r1", Response: "That is already answered."})
	b.shows("![Approve]", "[Undo]", "/d/1.txt")

	b.session.overhear(client.Result{RunID: "r1", Success: true, Applied: true, Response: "Undid it."})
	b.shows("![Undo]", "Undid it.", "!/d/1.txt")
}

func TestAnErrorIsOneSentence(t *testing.T) {
	b := newScene(t)
	b.ask("sort").end <- outcome{err: errors.New("the disk is \x1b[2Jfull")}
	b.sees("The disk is")
	b.shows("!\x1b", "![Stop]")
}

func TestFollowUpsContinueUntilAPause(t *testing.T) {
	b := newScene(t)
	b.finish(b.ask("one"), client.Result{Success: true, Conversation: "c1"})
	b.submit("two")
	b.finish(b.expect("ask two c1"), client.Result{Success: true, Conversation: "c1"})
	b.session.lastUsed = time.Now().Add(-conversationIdle)
	b.ask("three")
}

func TestModelTextIsOnlyText(t *testing.T) {
	b := newScene(t)
	const answer = "![chart](file:///secret.png) <img src=x> [link](file:///x)"
	b.finish(b.ask("draw"), client.Result{Success: true, Response: answer})
	if !strings.Contains(b.text(), answer) {
		t.Errorf("the popup shows:\n%s", b.text())
	}
	walk(b.words.Container, func(object fyne.CanvasObject) {
		if _, ok := object.(*canvas.Image); ok {
			t.Error("the answer holds an image")
		}
	})
}

func TestALongAnswerIsCutButCopiedWhole(t *testing.T) {
	b := newScene(t)
	answer := strings.Repeat("A paragraph, with an é.\n\n", answerShown/20) + "The end."
	b.finish(b.ask("ramble"), client.Result{Success: true, Response: answer})
	b.shows("too long to show", "!The end.")
	b.chord(fyne.KeyC)
	if fyne.CurrentApp().Clipboard().Content() != answer {
		t.Error("the clipboard lacks the answer")
	}
	if height := b.window.Canvas().Size().Height; height > popupMaxHeight {
		t.Errorf("the popup is %v tall", height)
	}
}

func TestAHundredThousandRowsNeedAFewWidgets(t *testing.T) {
	b := newScene(t)
	b.finish(b.ask("sort"), parked(100_000))
	b.press(fyne.KeyDown)
	b.changes.step(100_000)
	b.shows("/d/99998.txt → /d/txt/99998.txt", "!/d/0.txt")
	views := 0
	walk(b.content, func(object fyne.CanvasObject) {
		if _, ok := object.(*rowView); ok {
			views++
		}
	})
	if views == 0 || views > 3*rowsShown {
		t.Errorf("the list has %d widgets", views)
	}
}

func TestRowsHideNothingAndCannotBeForged(t *testing.T) {
	long := "+" + strings.Repeat("x", diffColumns-1) + "-hidden"
	set := newChangeSet(client.Preview{Total: 3, Changes: []client.Change{
		{Op: "delete", Path: "/a\nmove /b"},
		{Op: "write", Path: "/c", Diff: "--- /c\n+++ /c\n@@ -1 +1 @@\n--- old\n" + long + "\n"},
	}})
	var got []string
	for _, r := range set.rows {
		got = append(got, r.line())
	}
	want := []string{"/c", "@@ -1 +1 @@", "--- old", long[:diffColumns], "  -hidden", "1 more are not listed"}
	if strings.Contains(got[0], "\n") || !slices.Equal(got[1:], want) {
		t.Errorf("the rows are %q", got)
	}
}
