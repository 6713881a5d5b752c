package desktop

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"delta/ui/desktop/look"
)

const (
	rowHeight = 20
	rowsShown = 9
	verbWidth = 56
)

// changeList shows every row of a change set, making widgets only for those in view.
type changeList struct {
	*fyne.Container
	list *widget.List
	// detail holds the chosen row in full, since a row cuts a long line short.
	detail *widget.Label
	rows   []row
	shown  *changeSet
	chosen int
}

func newChangeList(resized func()) *changeList {
	l := &changeList{detail: look.Text(theme.SizeNameCaptionText, widget.MediumImportance)}
	l.detail.Wrapping = fyne.TextWrapBreak
	l.list = widget.NewList(
		func() int { return len(l.rows) },
		func() fyne.CanvasObject { return newRowView(l.list.Select) },
		func(i int, view fyne.CanvasObject) { view.(*rowView).show(i, l.rows[i]) },
	)
	l.list.HideSeparators = true
	l.list.OnSelected = func(i int) {
		l.chosen = i
		look.Set(l.detail, l.rows[i].line())
		resized()
	}
	box := container.NewStack(look.NewPanel(theme.ColorNameHeaderBackground, theme.ColorNameSeparator, 8), look.Inset(4, 4, l.list))
	l.Container = container.NewBorder(nil, l.detail, nil, nil, look.Inset(0, 8, box))
	l.Hide()
	return l
}

func (l *changeList) show(changes *changeSet) {
	if changes == l.shown {
		return
	}
	l.list.UnselectAll()
	l.shown, l.rows, l.chosen = changes, nil, -1
	if changes != nil {
		l.rows = changes.rows
	}
	look.Set(l.detail, "")
	look.Reveal(l.Container, len(l.rows) > 0)
	l.list.Refresh()
	l.list.ScrollToTop()
}

// step moves the choice by a number of rows.
func (l *changeList) step(rows int) {
	if len(l.rows) > 0 {
		l.list.Select(max(0, min(l.chosen+rows, len(l.rows)-1)))
	}
}

// height is what the list would like at a width. Choosing a row takes room from
// a long list, so that the buttons below it stay where they are.
func (l *changeList) height(width float32) float32 {
	if len(l.rows) == 0 {
		return 0
	}
	rows := func(n int) float32 { return float32(min(len(l.rows), n))*(rowHeight+theme.Padding()) + 6 }
	return max(rows(rowsShown), rows(4)+look.Height(l.detail, width)+theme.Padding())
}

// rowView takes its own taps, so that the list never takes the keyboard from the text box.
type rowView struct {
	widget.BaseWidget
	verb, line widget.Label
	index      int
	choose     func(int)
}

func newRowView(choose func(int)) *rowView {
	v := &rowView{choose: choose}
	v.verb.SizeName, v.line.SizeName = theme.SizeNameCaptionText, theme.SizeNameCaptionText
	v.line.Truncation = fyne.TextTruncateEllipsis
	v.ExtendBaseWidget(v)
	return v
}

func (v *rowView) show(index int, r row) {
	v.index = index
	v.verb.Text, v.verb.Importance = r.verb()
	v.line.Text, v.line.Importance, v.line.TextStyle.Monospace = r.line(), r.tone, r.diff
	v.verb.Refresh()
	v.line.Refresh()
}

func (v *rowView) Tapped(*fyne.PointEvent) { v.choose(v.index) }

func (v *rowView) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.New(rowLayout{}, &v.verb, &v.line))
}

// rowLayout sets two labels in columns, letting their padding overhang the row.
type rowLayout struct{}

func (rowLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(verbWidth, rowHeight) }

func (rowLayout) Layout(labels []fyne.CanvasObject, size fyne.Size) {
	height := labels[0].MinSize().Height
	top := (size.Height - height) / 2
	labels[0].Move(fyne.NewPos(0, top))
	labels[0].Resize(fyne.NewSize(verbWidth, height))
	labels[1].Move(fyne.NewPos(verbWidth, top))
	labels[1].Resize(fyne.NewSize(size.Width-verbWidth, height))
}
