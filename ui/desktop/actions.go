package desktop

import (
	"cmp"
	"runtime"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"delta/app/client"
	"delta/ui/desktop/look"
)

// armDelay keeps a button that has just appeared from taking a click, such as
// the second of a double click, that was meant for what stood there before.
const armDelay = 500 * time.Millisecond

// actionBar is the foot of the popup: what is going on, and the buttons that apply now.
type actionBar struct {
	*fyne.Container
	status                          *widget.Label
	copy, stop, deny, approve, undo *button
	code, always, repair            *button
	setUp, install, later           *button
	buttons                         []*button

	activity string
	// empty says that nothing has been asked yet.
	empty bool

	thread *thread
	delay  time.Duration
	// subject is the question or run that the buttons act on, and turn counts its changes.
	subject string
	turn    int
}

// button can also be pressed by a chord of its letter.
type button struct {
	widget.Button
	letter fyne.KeyName
}

func newButton(label string, icon fyne.Resource, press func()) *button {
	b := &button{letter: fyne.KeyName(label[:1])}
	b.Text, b.Icon, b.OnTapped = label, icon, press
	b.ExtendBaseWidget(b)
	return b
}

// TypedKey does nothing: Fyne's own button takes a space as a press.
func (b *button) TypedKey(*fyne.KeyEvent) {}

// chordModifier is held for a button's chord. It must be one that types nothing.
func chordModifier() (fyne.KeyModifier, string) {
	if runtime.GOOS == "darwin" {
		return fyne.KeyModifierSuper | fyne.KeyModifierControl, "Ctrl+Cmd+"
	}
	return fyne.KeyModifierAlt, "Alt+"
}

func newActionBar(s *session, clipboard fyne.Clipboard, delay time.Duration) *actionBar {
	a := &actionBar{
		status:  &widget.Label{SizeName: theme.SizeNameCaptionText, Importance: widget.LowImportance, Truncation: fyne.TextTruncateEllipsis},
		copy:    newButton("Copy", theme.ContentCopyIcon(), func() { clipboard.SetContent(s.answer) }),
		stop:    newButton("Stop", theme.MediaStopIcon(), s.halt),
		deny:    newButton("Deny", theme.CancelIcon(), func() { s.reply(client.Answer{}) }),
		approve: newButton("Approve", theme.ConfirmIcon(), func() { s.reply(client.Answer{Approve: true}) }),
		always:  newButton("Always", nil, func() { s.reply(client.Answer{Approve: true, Always: true}) }),
		code:    newButton("Code", theme.DocumentIcon(), s.toggleCode),
		repair:  newButton("Repair", theme.ViewRefreshIcon(), func() { s.pursue(client.RepairGoal(s.repair, "")) }),
		undo:    newButton("Undo", theme.ContentUndoIcon(), func() { s.undo(s.runID, s.goal) }),
		setUp:   newButton("Set up a model", theme.SettingsIcon(), s.planSetup),
		install: newButton("Go ahead", theme.DownloadIcon(), s.acceptSetup),
		later:   newButton("Not now", nil, s.declineSetup),
		thread:  s.thread,
		delay:   delay,
	}
	a.approve.Importance, a.always.letter = widget.HighImportance, fyne.KeyL
	a.install.Importance, a.setUp.letter = widget.HighImportance, fyne.KeyM
	a.buttons = []*button{a.setUp, a.later, a.install, a.copy, a.stop, a.code, a.repair, a.deny, a.always, a.approve, a.undo}
	row := container.New(layout.NewCustomPaddedHBoxLayout(8))
	for _, b := range a.buttons {
		row.Add(b)
	}
	a.Container = container.NewBorder(nil, nil, nil, row, a.status)
	return a
}

func (a *actionBar) show(s state) {
	look.Reveal(a.copy, s.answer != "" && s.activity == "" && s.changes == nil && s.question == nil)
	look.Reveal(a.stop, s.stoppable)
	look.Reveal(a.deny, s.question != nil)
	look.Reveal(a.approve, s.question != nil)
	look.Reveal(a.always, s.question != nil && s.question.Always != "")
	look.Reveal(a.code, s.question != nil && len(s.question.Drafts) > 0)
	look.Reveal(a.repair, s.repair != "")
	look.Reveal(a.undo, s.undoable)
	look.Reveal(a.setUp, s.setup.offered)
	look.Reveal(a.install, s.setup.plan != nil)
	look.Reveal(a.later, s.setup.plan != nil)

	subject := ""
	switch {
	case s.question != nil:
		subject = "question " + s.question.ID
	case s.undoable:
		subject = "run " + s.runID
	case s.setup.plan != nil:
		subject = "setup " + s.setup.plan.Question
	}
	if subject != a.subject {
		a.subject = subject
		a.rearm()
	}

	a.activity, a.empty = s.activity, s.goal == "" && s.question == nil
	if s.question != nil {
		a.activity = ""
	}
	a.showStatus()
	a.Refresh()
}

// showStatus says what is going on, or else which chords work now.
func (a *actionBar) showStatus() {
	_, modifier := chordModifier()
	var hints []string
	if a.empty {
		hints = append(hints, "Try “sort ~/Downloads by type”")
	}
	for _, b := range []*button{a.install, a.later, a.approve, a.deny, a.code, a.repair, a.undo, a.copy} {
		if b.Visible() && !b.Disabled() {
			hints = append(hints, modifier+string(b.letter)+" "+strings.ToLower(b.Text))
		}
	}
	look.Set(a.status, cmp.Or(oneLine(a.activity, 200), strings.Join(append(hints, "Esc hide"), "   ·   ")))
}

// rearm disables the buttons that change files, for a moment.
func (a *actionBar) rearm() {
	a.turn++
	turn := a.turn
	guarded := []*button{a.deny, a.always, a.approve, a.undo, a.install}
	for _, b := range guarded {
		b.Disable()
	}
	a.showStatus()
	a.thread.after(a.delay, func() {
		if turn != a.turn {
			return
		}
		for _, b := range guarded {
			b.Enable()
		}
		a.showStatus()
	})
}

// chord presses the button that a shortcut names, and says whether it named one.
// A held chord presses once, so it can't approve the next question too.
func (a *actionBar) chord(shortcut fyne.Shortcut, repeat bool) bool {
	chord, ok := shortcut.(*desktop.CustomShortcut)
	if modifier, _ := chordModifier(); !ok || chord.Modifier != modifier {
		return false
	}
	for _, b := range a.buttons {
		if b.letter == chord.KeyName && b.Visible() {
			if !repeat && !b.Disabled() {
				b.OnTapped()
			}
			return true
		}
	}
	return false
}
