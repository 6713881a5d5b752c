package stdlib

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"delta/core/sandbox/dialect/pyfmt"
)

// A byte that is not UTF-8 travels as this plus its value, as in Python's file names.
const strayByte = 0xdc00

func jsonModule() starlark.Value {
	return module("json", map[string]Func{"loads": loads, "decode": loads,
		"dumps":  jsonWriter{comma: ", ", colon: ": ", ascii: true}.call,
		"encode": jsonWriter{comma: ",", colon: ":", sorted: true}.call})
}

type jsonWriter struct {
	comma, colon, newline, indent string
	ascii, sorted                 bool
	fallback                      starlark.Callable
	thread                        *starlark.Thread
}

func (w jsonWriter) call(c Call) (starlark.Value, error) {
	var v, indent starlark.Value
	var separators starlark.Indexable
	if err := c.Unpack("obj", &v, "indent??", &indent, "sort_keys?", &w.sorted, "ensure_ascii?", &w.ascii, "separators??", &separators, "default??", &w.fallback); err != nil {
		return nil, err
	}
	if w.thread = c.Thread; indent != nil {
		w.comma, w.newline, w.indent = ",", "\n", pyfmt.Str(indent)
		if n, err := starlark.AsInt32(indent); err == nil {
			w.indent = strings.Repeat(" ", max(n, 0))
		}
	}
	if separators != nil && separators.Len() == 2 {
		w.comma, w.colon = pyfmt.Str(separators.Index(0)), pyfmt.Str(separators.Index(1))
	}
	s, err := w.value(v, 0)
	return starlark.String(s), err
}

func (w jsonWriter) value(v starlark.Value, depth int) (string, error) {
	if depth > 200 {
		return "", errors.New("json: the value contains itself, or is nested too deeply")
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return "null", nil
	case starlark.Bool, starlark.Int:
		return strings.ToLower(v.String()), nil
	case starlark.Float:
		return strings.NewReplacer("inf", "Infinity", "nan", "NaN").Replace(pyfmt.Repr(v)), nil
	case starlark.String:
		return w.quote(string(v)), nil
	case starlark.IterableMapping:
		return w.object(v.Items(), depth)
	case *starlark.List, starlark.Tuple:
		items, err := Items(v)
		parts := make([]string, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			parts[i], err = w.value(items[i], depth+1)
		}
		return "[" + w.lines(parts, depth) + "]", err
	}
	if w.fallback == nil {
		return "", fmt.Errorf("json: a %s can't be written as JSON; make it a list, dict or string first", v.Type())
	}
	v, err := starlark.Call(w.thread, w.fallback, starlark.Tuple{v}, nil)
	if err != nil {
		return "", err
	}
	return w.value(v, depth+1)
}

func (w jsonWriter) object(pairs []starlark.Tuple, depth int) (_ string, err error) {
	if w.sorted {
		slices.SortStableFunc(pairs, func(a, b starlark.Tuple) int {
			less, failed := starlark.Compare(syntax.LT, a[0], b[0])
			if failed != nil {
				err = failed
			} else if less {
				return -1
			}
			return 1
		})
	}
	parts := make([]string, len(pairs))
	for i, pair := range pairs {
		key, keyErr := w.value(pair[0], depth+1)
		value, valueErr := w.value(pair[1], depth+1)
		if err = errors.Join(err, keyErr, valueErr); err != nil {
			return "", err
		} else if key[0] == '[' {
			return "", errors.New("json: a key must be a string or a number")
		} else if key[0] != '"' {
			key = `"` + key + `"`
		}
		parts[i] = key + w.colon + value
	}
	return "{" + w.lines(parts, depth) + "}", nil
}

func (w jsonWriter) lines(parts []string, depth int) string {
	if len(parts) == 0 {
		return ""
	}
	outer := w.newline + strings.Repeat(w.indent, depth)
	return outer + w.indent + strings.Join(parts, w.comma+outer+w.indent) + outer
}

const jsonEscaped, jsonEscapes = "\"\\\b\f\n\r\t", `"\bfnrt`

func (w jsonWriter) quote(s string) string {
	out := []byte{'"'}
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch escape := strings.IndexByte(jsonEscaped, s[0]); {
		case escape >= 0:
			out = append(out, '\\', jsonEscapes[escape])
		case r == utf8.RuneError && size == 1:
			out = fmt.Appendf(out, `\u%04x`, strayByte+int(s[0]))
		case r < ' ' || (w.ascii && r > '~'):
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		default:
			out = append(out, s[:size]...)
		}
		s = s[size:]
	}
	return string(out) + `"`
}

func loads(c Call) (starlark.Value, error) {
	var source string
	var fallback starlark.Value
	if err := c.Unpack("text", &source, "default?", &fallback); err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(source), new(json.RawMessage)); err == nil {
		return (&jsonReader{source}).value(), nil
	} else if fallback == nil {
		return nil, fmt.Errorf("%s: %w; to go on after bad JSON, use %s(text, default=None)", c.Name, err, c.Name)
	}
	return fallback, nil
}

// jsonReader reads JSON that is known to be valid. The standard decoder would replace stray bytes.
type jsonReader struct{ rest string }

func (r *jsonReader) take(n int) (taken string) {
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

// value returns nil at the end of a list or an object.
func (r *jsonReader) value() starlark.Value {
	r.rest = strings.TrimLeft(r.rest, " \t\r\n,:")
	if number := r.take(len(r.rest) - len(strings.TrimLeft(r.rest, "+-.0123456789eE"))); number != "" {
		if n, ok := new(big.Int).SetString(number, 10); ok {
			return starlark.MakeBigInt(n)
		}
		f, _ := strconv.ParseFloat(number, 64) // too large is infinity, as in Python
		return starlark.Float(f)
	}
	switch r.take(1) {
	case "n":
		r.take(3)
		return starlark.None
	case "t":
		r.take(3)
		return starlark.True
	case "f":
		r.take(4)
		return starlark.False
	case `"`:
		return r.text()
	case "[":
		var items []starlark.Value
		for item := r.value(); item != nil; item = r.value() {
			items = append(items, item)
		}
		return starlark.NewList(items)
	case "{":
		dict := new(starlark.Dict)
		for key := r.value(); key != nil; key = r.value() {
			_ = dict.SetKey(key, r.value()) // fails only when frozen
		}
		return dict
	}
	return nil
}

func (r *jsonReader) text() starlark.String {
	unit := func() rune {
		n, _ := strconv.ParseUint(r.take(4), 16, 16)
		return rune(n)
	}
	var out []byte
	for {
		out = append(out, r.take(strings.IndexAny(r.rest, `"\`))...)
		if r.take(1) == `"` {
			return starlark.String(out)
		}
		if escape := r.take(1); escape != "u" {
			out = append(out, (jsonEscaped + "/")[strings.Index(jsonEscapes+"/", escape)])
			continue
		}
		switch code := unit(); {
		case code >= strayByte+0x80 && code <= strayByte+0xff:
			out = append(out, byte(code-strayByte))
		case utf16.IsSurrogate(code) && strings.HasPrefix(r.rest, `\u`):
			r.take(2)
			out = utf8.AppendRune(out, utf16.DecodeRune(code, unit()))
		default:
			out = utf8.AppendRune(out, code)
		}
	}
}
