package dialect

import (
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"delta/core/sandbox/dialect/pyparse"
	"delta/core/sandbox/dialect/stdlib"
)

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// cutter wraps a string, and leaves anything else to the interpreter.
func cutter(wrap func(starlark.String) value) stdlib.Func {
	return func(c call) (value, error) {
		if s, ok := c.Args[0].(starlark.String); ok && (c.Name == pyparse.ByBytes || !isASCII(string(s))) {
			return wrap(s), nil
		}
		return c.Args[0], nil
	}
}

type text = starlark.String

// byChars counts characters. A byte that is not UTF-8 is one.
type byChars struct{ text }

func (s byChars) Len() int          { return utf8.RuneCountInString(string(s.text)) }
func (s byChars) Index(i int) value { return s.Slice(i, i+1, 1) }

func (s byChars) offset(characters int) int {
	for at := range string(s.text) {
		if characters--; characters < 0 {
			return at
		}
	}
	return len(s.text)
}

func (s byChars) Slice(start, end, step int) value { return cut(s.text, start, end, step, s.offset) }

func cut(s text, start, end, step int, offset func(int) int) value {
	if step < 0 {
		start, end = end+1, start+1
	}
	part := s[offset(start):offset(max(start, end))]
	if step == 1 {
		return part
	}
	chars := strings.Split(string(part), "")
	if step < 0 {
		slices.Reverse(chars)
	}
	var out strings.Builder
	for i := 0; i < len(chars); i += max(step, -step) {
		out.WriteString(chars[i])
	}
	return text(out.String())
}

// byBytes moves a cut that falls within a character back to its start.
type byBytes struct{ text }

func (s byBytes) Slice(start, end, step int) value { return cut(s.text, start, end, step, s.boundary) }

func (s byBytes) boundary(at int) int {
	for start := at - 1; start >= max(0, at-3); start-- {
		if _, size := utf8.DecodeRuneInString(string(s.text[start:])); start+size > at {
			return start
		}
	}
	return at
}
