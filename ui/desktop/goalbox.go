package desktop

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// goalBox is the text box. It keeps the keyboard at all times, so no typed key
// can land on a button, and offers the window each key before it takes it.
type goalBox struct {
	widget.Entry
	// onKey and onChord say whether they used the key.
	onKey   func(*fyne.KeyEvent) bool
	onChord func(shortcut fyne.Shortcut, repeat bool) bool
	// fresh is true from a key's press until a chord uses it. Repeats bring no KeyDown.
	fresh bool
}

func newGoalBox() *goalBox {
	b := &goalBox{}
	b.PlaceHolder = "Ask Delta to do something…"
	b.Wrapping, b.Scroll = fyne.TextWrap(fyne.TextTruncateClip), fyne.ScrollHorizontalOnly
	b.ExtendBaseWidget(b)
	return b
}

// claim sends the box what is typed after a click has left nothing in focus.
func (b *goalBox) claim(canvas fyne.Canvas) {
	canvas.SetOnTypedKey(func(key *fyne.KeyEvent) {
		canvas.Focus(b)
		b.TypedKey(key)
	})
	canvas.SetOnTypedRune(func(r rune) {
		canvas.Focus(b)
		b.TypedRune(r)
	})
	if keyboard, ok := canvas.(interface{ SetOnKeyDown(func(*fyne.KeyEvent)) }); ok {
		keyboard.SetOnKeyDown(func(key *fyne.KeyEvent) {
			canvas.Focus(b)
			b.KeyDown(key)
		})
	}
}

// AcceptsTab stops Tab from moving the focus to a button, which a space would then press.
func (b *goalBox) AcceptsTab() bool { return true }

func (b *goalBox) KeyDown(key *fyne.KeyEvent) {
	b.fresh = true
	b.Entry.KeyDown(key)
}

func (b *goalBox) TypedKey(key *fyne.KeyEvent) {
	if key.Name != fyne.KeyTab && !b.onKey(key) {
		b.Entry.TypedKey(key)
	}
}

func (b *goalBox) TypedShortcut(shortcut fyne.Shortcut) {
	repeat := !b.fresh
	b.fresh = false
	if !b.onChord(shortcut, repeat) {
		b.Entry.TypedShortcut(shortcut)
	}
}
