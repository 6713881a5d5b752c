package desktop

import (
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"delta/ui/desktop/look"
)

const (
	popupWidth     = 680
	popupMaxHeight = 600
	margin         = 12
)

// popup is the window that takes a goal. It is as tall as what it shows.
type popup struct {
	window  fyne.Window
	session *session
	// notices say what is wrong with the app itself, such as a taken hotkey.
	notices []string

	box     *goalBox
	words   *transcript
	scroll  *container.Scroll
	changes *changeList
	actions *actionBar
	// The parts of the window, back to front and top to bottom.
	head, foot, frame fyne.CanvasObject
	content           *fyne.Container

	placed, visible bool
}

func newPopup(app fyne.App, window fyne.Window, s *session, armAfter time.Duration) *popup {
	p := &popup{window: window, session: s, box: newGoalBox(), words: newTranscript()}
	p.changes = newChangeList(p.fit)
	p.actions = newActionBar(s, app.Clipboard(), armAfter)
	p.scroll = container.NewVScroll(p.words.Container)
	p.box.OnSubmitted, p.box.onKey, p.box.onChord = p.submit, p.key, p.actions.chord
	p.box.claim(window.Canvas())

	logo := canvas.NewImageFromResource(app.Icon())
	logo.FillMode = canvas.ImageFillContain
	logo.SetMinSize(fyne.NewSquareSize(36))
	p.head = look.Inset(margin, margin, container.NewBorder(nil, nil, look.Inset(0, 5, logo), nil,
		look.Inset(0, 4, container.NewThemeOverride(p.box, look.Large()))))
	p.foot = container.NewStack(look.NewPanel(theme.ColorNameHeaderBackground, theme.ColorNameSeparator, 0),
		look.Inset(8, margin, p.actions.Container))
	p.frame = look.NewPanel("", theme.ColorNameInputBorder, 0)
	p.content = container.New(p, p.head, p.scroll, p.changes.Container, p.foot, p.frame)

	window.SetTitle("Delta")
	window.SetPadded(false)
	window.SetContent(p.content)
	window.SetCloseIntercept(p.hide)
	s.changed = p.redraw
	p.redraw()
	return p
}

// show raises the popup and gives it the keyboard.
func (p *popup) show() {
	if !p.placed {
		// Centred at its tallest, it can grow downwards without leaving the screen.
		p.window.Resize(fyne.NewSize(popupWidth, popupMaxHeight))
		p.window.CenterOnScreen()
	}
	if !p.visible {
		p.actions.rearm()
		p.session.checkModel()
		// The model loads while the owner types. If it can't, the goal says why.
		p.session.thread.workers.Go(func() { _ = p.session.core.Warm(p.session.thread.ctx) })
	}
	p.window.Show()
	p.placed, p.visible = true, true
	p.fit()
	p.window.RequestFocus()
	p.window.Canvas().Focus(p.box)
}

// hide leaves a goal running, and a question waiting.
func (p *popup) hide() {
	p.visible = false
	p.window.Hide()
}

// warn shows a fault of the app itself.
func (p *popup) warn(notice string) {
	p.notices = append(p.notices, notice)
	p.redraw()
	p.show()
}

func (p *popup) submit(goal string) {
	if goal = strings.TrimSpace(goal); goal != "" && p.session.ask(goal) {
		p.box.SetText("")
	}
}

func (p *popup) key(key *fyne.KeyEvent) bool {
	rows := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -rowsShown, fyne.KeyPageDown: rowsShown}[key.Name]
	switch {
	case key.Name == fyne.KeyEscape:
		p.hide()
	case rows == 0:
		return false
	case p.changes.Visible():
		p.changes.step(rows)
	default:
		p.scroll.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, float32(-rows*2*rowHeight))})
	}
	return true
}

func (p *popup) redraw() {
	s := p.session.state
	s.setup.offered = p.session.offersSetup()
	atEnd := p.scroll.Offset.Y+p.scroll.Size().Height >= p.words.Size().Height-rowHeight
	newQuestion := s.question != nil && s.listed() != p.changes.shown
	p.words.show(s, p.notices)
	p.changes.show(s.listed())
	p.actions.show(s)
	p.fit()
	switch {
	case newQuestion:
		// A long question is read from its start.
		p.scroll.ScrollToOffset(fyne.NewPos(0, min(p.words.title.Position().Y, p.words.Size().Height-p.scroll.Size().Height)))
	case atEnd:
		p.scroll.ScrollToBottom()
	}
}

// fit makes the window as tall as its content.
func (p *popup) fit() {
	if !p.placed {
		return
	}
	size := p.window.Canvas().Size()
	inner := size.Width - 2*margin
	height := p.head.MinSize().Height + look.Height(p.words.Container, inner) + p.changes.height(inner) + p.foot.MinSize().Height
	if p.words.Visible() {
		height += margin
	}
	if height = float32(int(min(height, popupMaxHeight))); int(height) != int(size.Height) {
		p.window.Resize(fyne.NewSize(size.Width, height))
	}
	p.Layout(nil, p.content.Size())
	canvas.Refresh(p.content)
}

// MinSize is constant, because Fyne would not let the window shrink below an earlier one.
func (p *popup) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(popupWidth, 80) }

// Layout gives the list the height that it asks for, up to half, and the words the rest.
func (p *popup) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	place := func(object fyne.CanvasObject, side, top, height float32) {
		object.Move(fyne.NewPos(side, top))
		object.Resize(fyne.NewSize(size.Width-2*side, height))
	}
	inner := size.Width - 2*margin
	head, foot := p.head.MinSize().Height, p.foot.MinSize().Height
	room := max(0, size.Height-head-foot-margin)
	words := min(look.Height(p.words.Container, inner), max(room/2, room-p.changes.height(inner)+1))
	place(p.frame, 0, 0, size.Height)
	place(p.head, 0, 0, head)
	place(p.scroll, margin, head-4, words)
	place(p.changes.Container, margin, head+words, max(0, room-words))
	place(p.foot, 0, size.Height-foot, foot)
	p.changes.Layout.Layout(p.changes.Objects, p.changes.Size())
	p.words.Layout.Layout(p.words.Objects, p.words.Size())
}
