// Package text makes strings that Delta did not write safe to store and show.
//
// File names are bytes, JSON is Unicode, and terminals obey control codes.
// Encode carries any name through JSON without loss; Line shows it without
// letting it pose as anything but one name.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const marker = string(utf8.RuneError)

// Encode returns s as valid UTF-8. Each byte that is not becomes U+FFFD and two
// hex digits, as do the bytes of U+FFFD itself, so that Decode is exact.
func Encode(s string) string {
	if utf8.ValidString(s) && !strings.Contains(s, marker) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, n := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError {
			for i := range n {
				fmt.Fprintf(&b, "%s%02x", marker, s[i])
			}
		} else {
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}

// Decode reverses Encode.
func Decode(s string) string {
	if !strings.Contains(s, marker) {
		return s
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(s, marker)
		b.WriteString(before)
		if !found {
			return b.String()
		}
		s = after
		if len(s) >= 2 {
			if v, err := strconv.ParseUint(s[:2], 16, 8); err == nil {
				b.WriteByte(byte(v))
				s = s[2:]
				continue
			}
		}
		b.WriteString(marker)
	}
}

// Line escapes whatever could end a line, move the cursor or reorder text.
func Line(s string) string { return escape(s, "") }

// Block is Line for prose: it keeps line feeds and tabs.
func Block(s string) string { return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t") }

// Name shows one file name or path. A name that holds anything that could be
// taken for part of the line around it is quoted.
func Name(s string) string {
	if s == Line(s) && s == strings.TrimSpace(s) && !strings.ContainsAny(s, `"→`) && !strings.Contains(s, "  ") {
		return s
	}
	return `"` + Line(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s)) + `"`
}

func escape(s, keep string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, n := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && n == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case unsafe(r) && !strings.ContainsRune(keep, r):
			quoted := strconv.QuoteRuneToASCII(r)
			b.WriteString(quoted[1 : len(quoted)-1])
		default:
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}

func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Count writes "1 file" or "1,200 files".
func Count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}

// Sentence gives a message, such as an error's, a capital and a full stop.
func Sentence(s string) string {
	s = strings.TrimSpace(s)
	if s == "" {
		return s
	}
	// A leading path or identifier keeps its spelling.
	first, _, _ := strings.Cut(s, " ")
	if r, n := utf8.DecodeRuneInString(s); r != utf8.RuneError && !strings.ContainsAny(first, "_./=") {
		s = string(unicode.ToUpper(r)) + s[n:]
	}
	if !strings.ContainsAny(s[len(s)-1:], ".!?") && !strings.Contains(s, "\n") {
		s += "."
	}
	return s
}

// Clip shortens s to at most limit bytes, on a character boundary.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}
