// Package pyfmt turns Starlark values into text as Python would: str, repr,
// format, str.format and the % operator. Bytes that are not UTF-8 pass through.
package pyfmt

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// Str is Python's str.
func Str(v starlark.Value) string {
	if s, ok := v.(starlark.String); ok {
		return string(s)
	}
	return Repr(v)
}

// Repr is Python's repr.
func Repr(v starlark.Value) string { return repr(v, nil) }

func repr(v starlark.Value, within []starlark.Value) string {
	items := func(all starlark.Iterable) string {
		var parts []string
		for item := range starlark.Elements(all) {
			parts = append(parts, repr(item, within))
		}
		return strings.Join(parts, ", ")
	}
	switch v := v.(type) {
	case starlark.String:
		return quote(string(v))
	case starlark.Float:
		return shortest(float64(v))
	case starlark.Tuple:
		if len(v) == 1 {
			return "(" + items(v) + ",)"
		}
		return "(" + items(v) + ")"
	case *starlark.Set:
		if v.Len() == 0 {
			return "set()"
		}
		return "{" + items(v) + "}"
	case *starlark.List:
		if slices.Contains(within, starlark.Value(v)) {
			return "[...]"
		}
		within = append(within, v)
		return "[" + items(v) + "]"
	case *starlark.Dict:
		if slices.Contains(within, starlark.Value(v)) {
			return "{...}"
		}
		within = append(within, v)
		var parts []string
		for key, value := range v.Entries() {
			parts = append(parts, repr(key, within)+": "+repr(value, within))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return v.String()
}

func quote(s string) string {
	mark := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		mark = '"'
	}
	out := []byte{byte(mark)}
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			out = append(out, `\udc`+strconv.FormatInt(int64(s[0]), 16)...)
		case r == mark || r == '\\':
			out = append(out, '\\', byte(r))
		case unicode.IsPrint(r):
			out = append(out, s[:size]...)
		case r <= 0xff && r != '\n' && r != '\r' && r != '\t':
			out = append(out, `\x`+strconv.FormatInt(int64(r)+0x100, 16)[1:]...)
		default:
			out = append(out, strings.Trim(strconv.QuoteRuneToASCII(r), "'")...)
		}
		s = s[size:]
	}
	return string(append(out, byte(mark)))
}

func shortest(f float64) string {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 0):
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+"))
	case size >= 1e16 || (size != 0 && size < 1e-4):
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	return withPoint(strconv.FormatFloat(f, 'f', -1, 64))
}

func withPoint(digits string) string {
	if strings.ContainsAny(digits, ".e") {
		return digits
	}
	return digits + ".0"
}
