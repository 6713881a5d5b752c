package document

import (
	"cmp"
	"encoding/hex"
	"math"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding/charmap"
)

// font says which letters a code draws, and how wide they are at size 1.
type font struct {
	codeSize int
	letters  map[int]string
	widths   map[int]float64
	// usualWidth is for codes that state none.
	usualWidth float64
	// em is how large its letters are at size 1, which a bitmap font is free to choose.
	em float64
	// unicode says that the codes are Unicode already.
	unicode bool
}

const maxCode = 0xffff

func newFont(v pdf.Value) *font {
	f := &font{codeSize: 1, letters: map[int]string{}, widths: map[int]float64{}, usualWidth: 0.5, em: 1}
	if v.Key("Subtype").Name() == "Type0" {
		f.composite(v)
	} else {
		f.simple(v)
	}
	f.readMap(streamBytes(v.Key("ToUnicode")))
	plain := strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl", "\u00a0", " ", "\t", " ", "\u00ad", "-")
	for code, letters := range f.letters {
		f.letters[code] = strings.TrimFunc(plain.Replace(letters), unicode.IsControl)
	}
	return f
}

func (f *font) simple(v pdf.Value) {
	encoding, base := v.Key("Encoding"), charmap.Windows1252
	if cmp.Or(encoding.Name(), encoding.Key("BaseEncoding").Name()) == "MacRomanEncoding" {
		base = charmap.Macintosh
	}
	for code := ' '; code < 256; code++ {
		f.letters[int(code)] = string(base.DecodeByte(byte(code)))
	}
	// TeX's fonts keep their ligatures here, and often don't say so.
	for i, ligature := range []string{"ff", "fi", "fl", "ffi", "ffl"} {
		f.letters[11+i], f.letters[27+i] = ligature, ligature
	}
	if differences := encoding.Key("Differences"); differences.Len() > 0 {
		f.rename(differences, (&pdf.Font{V: v}).Encoder())
	}
	widths, first, scale := v.Key("Widths"), int(v.Key("FirstChar").Int64()), cmp.Or(v.Key("FontMatrix").Index(0).Float64(), 0.001)
	for i := range min(widths.Len(), 256) {
		f.widths[first+i] = widths.Index(i).Float64() * scale
	}
	if box := v.Key("FontBBox"); box.Len() == 4 {
		f.em = cmp.Or(math.Abs((box.Index(3).Float64()-box.Index(1).Float64())*scale), 1)
	}
	if strings.HasPrefix(v.Key("BaseFont").Name(), "Courier") {
		f.usualWidth = 0.6
	}
}

// rename applies an encoding's glyph names. The library knows the standard ones.
func (f *font) rename(differences pdf.Value, standard pdf.TextEncoding) {
	code := 0
	for i := range differences.Len() {
		item := differences.Index(i)
		if item.Kind() != pdf.Name {
			code = int(item.Int64())
			continue
		}
		name, _, _ := strings.Cut(item.Name(), ".")
		digits, isUni := strings.CutPrefix(name, "uni")
		if units, err := hex.DecodeString(digits); isUni && err == nil {
			f.letters[code] = fromUTF16(string(units), 0)
		} else if len(name) == 1 || strings.Contains(name, "_") {
			f.letters[code] = strings.ReplaceAll(name, "_", "")
		} else if letters := standard.Decode(string([]byte{byte(code)})); letters != string(rune(code)) || code >= ' ' {
			f.letters[code] = letters
		}
		code++
	}
}

func (f *font) composite(v pdf.Value) {
	inner, encoding := v.Key("DescendantFonts").Index(0), v.Key("Encoding").Name()
	f.codeSize, f.usualWidth = 2, cmp.Or(inner.Key("DW").Float64(), 1000)/1000
	if f.unicode = strings.Contains(encoding, "UCS2") || strings.Contains(encoding, "UTF16"); f.unicode {
		return // its widths go by another numbering
	}
	for widths, i := inner.Key("W"), 0; i+1 < widths.Len(); i += 2 {
		first, next := max(int(widths.Index(i).Int64()), 0), widths.Index(i+1)
		for j := range next.Len() {
			f.widths[first+j] = next.Index(j).Float64() / 1000
		}
		if next.Kind() != pdf.Array {
			width := widths.Index(i+2).Float64() / 1000
			for code := first; code <= min(int(next.Int64()), maxCode); code++ {
				f.widths[code] = width
			}
			i++
		}
	}
}

// readMap reads a ToUnicode map.
func (f *font) readMap(data []byte) {
	for op, args := range operations(data) {
		for ; op == "endbfchar" && len(args) >= 2; args = args[2:] {
			f.letters[codeOf(args[0].text)] = fromUTF16(args[1].text, 0)
		}
		for op == "endbfrange" && len(args) >= 3 {
			first, last, to := codeOf(args[0].text), codeOf(args[1].text), args[2]
			args = args[3:]
			for code := first; to.kind == isString && code <= last; code++ {
				f.letters[code] = fromUTF16(to.text, code-first)
			}
			for code := first; to.kind == '[' && len(args) > 0; code++ {
				item := args[0]
				if args = args[1:]; item.kind == ']' {
					break
				}
				f.letters[code] = fromUTF16(item.text, 0)
			}
		}
	}
}

func codeOf(raw string) (code int) {
	for i := range len(raw) {
		code = (code<<8 | int(raw[i])) & maxCode
	}
	return code
}

// fromUTF16 decodes big-endian UTF-16, with step added to its last unit.
func fromUTF16(raw string, step int) string {
	var units []uint16
	for i := 0; i < len(raw); i += 2 {
		units = append(units, uint16(codeOf(raw[i:min(i+2, len(raw))])))
	}
	if len(units) > 0 {
		units[len(units)-1] += uint16(step)
	}
	return string(utf16.Decode(units))
}

func (f *font) glyph(code int) (letters string, width float64) {
	letters, mapped := f.letters[code]
	if !mapped && f.unicode {
		letters = string(rune(code))
	}
	width, stated := f.widths[code]
	if !stated {
		width = f.usualWidth
	}
	return letters, width
}
