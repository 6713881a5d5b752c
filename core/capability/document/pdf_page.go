package document

import (
	"bytes"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// Gaps, as shares of the font's size.
const (
	wordGap = 0.14
	lineGap = 0.6
)

// matrix is a PDF's [a b c d e f].
type matrix [6]float64

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) times(n matrix) matrix {
	return matrix{m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5]}
}

// pen is the part of the graphics state that places text.
type pen struct {
	space                                          matrix
	font                                           *font
	size, charSpacing, wordSpacing, scale, leading float64
}

// renderer writes a PDF's glyphs in the order they are drawn, and finds the gaps between them.
type renderer struct {
	out *writer
	// fonts are kept by their reference.
	fonts map[string]*font

	pen
	line, cursor matrix
	// endX and endY are where the last glyph ended.
	endX, endY float64

	// damaged counts pages, and unmapped counts glyphs.
	damaged, unmapped int
}

func (r *renderer) page(contents, resources pdf.Value) {
	r.pen = pen{space: shift(0, 0), scale: 1}
	if guarded(func() error {
		r.draw(streamBytes(contents), resources, 0)
		return nil
	}) != nil {
		r.damaged++
	}
	r.out.separate("\n")
}

func (r *renderer) draw(content []byte, resources pdf.Value, depth int) {
	var saved []pen
	fonts, forms := resources.Key("Font"), resources.Key("XObject")
	listed := fonts.String()
	for op, args := range operations(content) {
		var n matrix
		for i := range min(len(args), len(n)) {
			n[i] = args[i].number
		}
		switch {
		case r.out.full:
			return
		case op == "q":
			saved = append(saved, r.pen)
		case op == "Q" && len(saved) > 0:
			r.pen, saved = saved[len(saved)-1], saved[:len(saved)-1]
		case op == "Tf" && len(args) == 2:
			r.font, r.size = r.fontNamed(fonts, listed, args[0].text), n[1]
		case op == "Do" && len(args) == 1:
			r.form(forms.Key(args[0].text), resources, depth+1)
		case op == "Tj", op == "TJ", op == "'", op == `"`:
			r.place(op, n)
			r.show(args, op == "TJ")
		default:
			r.place(op, n)
		}
	}
}

// fontNamed knows a font by its reference in the listed dictionary, since following one is slow.
func (r *renderer) fontNamed(fonts pdf.Value, listed, name string) *font {
	_, after, _ := strings.Cut(listed, "/"+name+" ")
	key, _, _ := strings.Cut(after, "R")
	if key == "" || strings.Trim(key, "0123456789 ") != "" {
		key = name + listed
	}
	if r.fonts[key] == nil {
		r.fonts[key] = newFont(fonts.Key(name))
	}
	return r.fonts[key]
}

func (r *renderer) form(form, resources pdf.Value, depth int) {
	if form.Key("Subtype").Name() != "Form" {
		return
	} else if depth > maxDepth {
		panic(errDamaged)
	}
	if own := form.Key("Resources"); !own.IsNull() {
		resources = own
	}
	outer := r.pen
	if numbers := form.Key("Matrix"); numbers.Len() == len(matrix{}) {
		var m matrix
		for i := range m {
			m[i] = numbers.Index(i).Float64()
		}
		r.space = m.times(r.space)
	}
	r.draw(streamBytes(form), resources, depth)
	r.pen = outer
}

func (r *renderer) place(op string, n matrix) {
	startLine := func(m matrix) { r.line, r.cursor = m, m }
	switch op {
	case "cm":
		r.space = n.times(r.space)
	case "BT":
		startLine(shift(0, 0))
	case "Tm":
		startLine(n)
	case "TD":
		r.leading = -n[1]
		fallthrough
	case "Td":
		startLine(shift(n[0], n[1]).times(r.line))
	case `"`:
		r.wordSpacing, r.charSpacing = n[0], n[1]
		fallthrough
	case "T*", "'":
		startLine(shift(0, -r.leading).times(r.line))
	case "TL":
		r.leading = n[0]
	case "Tc":
		r.charSpacing = n[0]
	case "Tw":
		r.wordSpacing = n[0]
	case "Tz":
		r.scale = n[0] / 100
	}
}

func (r *renderer) advance(by float64) { r.cursor = shift(by*r.scale, 0).times(r.cursor) }

func (r *renderer) show(args []operand, kerned bool) {
	for _, arg := range args {
		if kerned && arg.kind == isNumber {
			r.advance(-arg.number / 1000 * r.size)
		}
		for raw := arg.text; r.font != nil && len(raw) >= r.font.codeSize; raw = raw[r.font.codeSize:] {
			code := raw[:r.font.codeSize]
			letters, width := r.font.glyph(codeOf(code))
			r.put(letters)
			r.advance(width * r.size)
			end := r.cursor.times(r.space)
			r.endX, r.endY = end[4], end[5]
			if r.advance(r.charSpacing); code == " " {
				r.advance(r.wordSpacing)
			}
		}
	}
}

// put writes a glyph, after the gap that lies between it and the last one.
func (r *renderer) put(letters string) {
	at := r.cursor.times(r.space)
	dx, dy := at[4]-r.endX, at[5]-r.endY
	unit := (at[0]*at[0] + at[1]*at[1]) * r.size * r.font.em
	along, across := (dx*at[0]+dy*at[1])/unit, (dy*at[0]-dx*at[1])/unit
	switch {
	case math.Abs(across) > lineGap:
		r.breakLine(letters)
	case along > wordGap, along < -2:
		r.out.separate(" ")
	}
	switch letters {
	case "":
		r.unmapped++
	case " ":
		r.out.separate(" ")
	default:
		r.out.write(letters)
	}
}

// breakLine joins a word that a hyphen split, so that a search finds it.
func (r *renderer) breakLine(next string) {
	stem, split := bytes.CutSuffix(r.out.text, []byte("-"))
	before, _ := utf8.DecodeLastRune(stem)
	after, _ := utf8.DecodeRuneInString(next)
	if split && unicode.IsLower(before) && unicode.IsLower(after) {
		r.out.text = stem
	} else {
		r.out.separate("\n")
	}
}
