package pyfmt

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
)

// Percent is Python's text % values.
func Percent(text string, values starlark.Value) (string, error) {
	args, ok := values.(starlark.Tuple)
	if !ok {
		args = starlark.Tuple{values}
	}
	p := percent{rest: text, args: args}
	p.mapping, _ = values.(starlark.Mapping)
	var out strings.Builder
	for {
		before, after, found := strings.Cut(p.rest, "%")
		out.WriteString(before)
		if p.rest = after; !found {
			break
		}
		field, err := p.field()
		if err != nil {
			return "", err
		}
		out.WriteString(field)
	}
	if len(p.args) > 0 && p.mapping == nil {
		return "", errors.New("too many arguments for format string")
	}
	return out.String(), nil
}

type percent struct {
	rest    string
	args    starlark.Tuple
	mapping starlark.Mapping
	short   bool
}

func (p *percent) span(set string) string {
	rest := strings.TrimLeft(p.rest, set)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}

func (p *percent) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *percent) next() (v starlark.Value) {
	if len(p.args) == 0 {
		p.short = true
		return starlark.None
	}
	v, p.args = p.args[0], p.args[1:]
	return v
}

func (p *percent) count() (n int) {
	if p.skip("*") {
		n, _ = starlark.AsInt32(p.next())
	} else if digits := p.span("0123456789"); digits != "" {
		n, _ = strconv.Atoi(digits)
	}
	return n
}

func (p *percent) field() (string, error) {
	if p.skip("%") {
		return "%", nil
	}
	var v starlark.Value
	if p.mapping != nil && p.skip("(") {
		var key string
		key, p.rest, _ = strings.Cut(p.rest, ")")
		var found bool
		if v, found, _ = p.mapping.Get(starlark.String(key)); !found {
			return "", fmt.Errorf("key %q not in dict", key)
		}
	}
	flags := p.span("-+ #0")
	s := spec{width: p.count(), precision: -1, alternate: strings.Contains(flags, "#"), zero: strings.Contains(flags, "0")}
	if p.skip(".") {
		s.precision = p.count()
	}
	if strings.Contains(flags, "-") || s.width < 0 {
		s.align, s.zero, s.width = "<", false, max(s.width, -s.width)
	}
	for _, sign := range []string{" ", "+"} {
		if strings.Contains(flags, sign) {
			s.sign = sign
		}
	}
	if p.span("hlL"); p.rest == "" || !strings.ContainsAny(p.rest[:1], "srdiuoxXeEfFgGc") || max(s.width, s.precision) > 1e7 {
		return "", errors.New(`a % in a format must be like %s, %02d or %.1f; write %% for the sign itself`)
	}
	if s.verb, p.rest = p.rest[:1], p.rest[1:]; v == nil {
		v = p.next()
	}
	if p.short {
		return "", errors.New("not enough arguments for format string")
	}
	return s.percent(v)
}

func (s spec) percent(v starlark.Value) (string, error) {
	_, isText := v.(starlark.String)
	switch {
	case s.verb == "s" || (s.verb == "c" && isText):
		return s.pad("", clip(Str(v), s.precision), ">"), nil
	case s.verb == "r":
		return s.pad("", clip(Repr(v), s.precision), ">"), nil
	case strings.ContainsAny(s.verb, "diuoxXc"):
		n, err := starlark.NumberToInt(Number(v))
		if err != nil {
			return "", fmt.Errorf("%%%s needs a number, not %s; use %%s", s.verb, v.Type())
		}
		if s.zero {
			s.fill = "0"
		}
		return s.integer(n.BigInt()), nil
	}
	return s.apply(v)
}

// Field formats one replacement field. conversion is what follows its "!", if anything.
func Field(v starlark.Value, conversion, spec string) (string, error) {
	switch conversion {
	case "":
	case "s":
		v = starlark.String(Str(v))
	case "r":
		v = starlark.String(Repr(v))
	default:
		return "", fmt.Errorf("there is no !%s; use !r or !s", conversion)
	}
	return Format(v, spec)
}

// Template is Python's text.format(*args, **kwargs).
func Template(text string, args starlark.Tuple, kwargs []starlark.Tuple) (string, error) {
	return (&template{args: args, kwargs: kwargs}).expand(text, 0)
}

type template struct {
	args     starlark.Tuple
	kwargs   []starlark.Tuple
	next     int
	numbered bool
}

func (t *template) expand(text string, depth int) (string, error) {
	var out strings.Builder
	for {
		at := strings.IndexAny(text, "{}")
		if at < 0 {
			return out.String() + text, nil
		}
		out.WriteString(text[:at])
		if text = text[at:]; len(text) > 1 && text[0] == text[1] {
			out.WriteByte(text[0])
			text = text[2:]
			continue
		}
		end := closingBrace(text)
		if end < 0 || depth > 1 {
			return "", errors.New("format: a brace has no partner; write {{ or }} for the brace itself")
		}
		name, spec, _ := strings.Cut(text[1:end], ":")
		name, conversion, _ := strings.Cut(name, "!")
		v, err := t.lookUp(name)
		if err == nil {
			spec, err = t.expand(spec, depth+1)
		}
		if err == nil {
			spec, err = Field(v, conversion, spec)
		}
		if err != nil {
			return "", err
		}
		out.WriteString(spec)
		text = text[end+1:]
	}
}

func closingBrace(text string) int {
	open := 0
	for i := 0; i < len(text) && text[0] == '{'; i++ {
		switch text[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return i
			}
		}
	}
	return -1
}

func (t *template) lookUp(name string) (starlark.Value, error) {
	if strings.ContainsAny(name, ".[") {
		return nil, fmt.Errorf(`format: {%s} can't look inside a value; use an f-string, as in f"{f.name}"`, name)
	}
	index, err := strconv.Atoi(name)
	if name == "" {
		index, err = t.next, nil
		t.next++
	} else if err == nil {
		t.numbered = true
	}
	if t.numbered && t.next > 0 {
		return nil, errors.New("format: number all of the fields or none")
	}
	if err == nil && index >= 0 && index < len(t.args) {
		return t.args[index], nil
	}
	for _, pair := range t.kwargs {
		if pair[0] == starlark.String(name) {
			return pair[1], nil
		}
	}
	return nil, fmt.Errorf("format: no argument for {%s}", name)
}
