package look

import (
	"image/color"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Text is a wrapping label. It shows its text as it is: unlike Fyne's Markdown,
// it never loads an image.
func Text(size fyne.ThemeSizeName, importance widget.Importance) *widget.Label {
	return &widget.Label{Wrapping: fyne.TextWrapWord, SizeName: size, Importance: importance}
}

// Set gives a label its text, and hides it when there is none.
func Set(label *widget.Label, text string) {
	if text = strings.Join(Pieces(text), "\n"); label.Text != text {
		label.SetText(text)
	}
	Reveal(label, text != "")
}

// Reveal shows or hides an object.
func Reveal(object fyne.CanvasObject, shown bool) {
	if shown && !object.Visible() {
		object.Show()
	} else if !shown && object.Visible() {
		object.Hide()
	}
}

// Lines stacks labels more closely than their own padding allows.
func Lines(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(-10), objects...)
}

// Inset puts a margin around an object.
func Inset(vertical, horizontal float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), object)
}

// Height returns how tall wrapping content is at a width.
func Height(object fyne.CanvasObject, width float32) float32 {
	if !object.Visible() {
		return 0
	}
	object.Resize(fyne.NewSize(width, object.MinSize().Height))
	return object.MinSize().Height
}

// Panel is a rectangle in colours of the theme, which it follows. An empty name is no colour.
type Panel struct {
	widget.BaseWidget
	fill, stroke fyne.ThemeColorName
	shape        canvas.Rectangle
}

func NewPanel(fill, stroke fyne.ThemeColorName, radius float32) *Panel {
	p := &Panel{fill: fill, stroke: stroke}
	p.shape.CornerRadius, p.shape.StrokeWidth = radius, 1
	p.ExtendBaseWidget(p)
	return p
}

func (p *Panel) CreateRenderer() fyne.WidgetRenderer {
	r := panelRenderer{WidgetRenderer: widget.NewSimpleRenderer(&p.shape), panel: p}
	r.Refresh()
	return r
}

type panelRenderer struct {
	fyne.WidgetRenderer
	panel *Panel
}

func (r panelRenderer) Refresh() {
	named := func(name fyne.ThemeColorName) color.Color {
		if name == "" {
			return color.Transparent
		}
		return theme.Color(name)
	}
	r.panel.shape.FillColor, r.panel.shape.StrokeColor = named(r.panel.fill), named(r.panel.stroke)
	r.WidgetRenderer.Refresh()
}
