package stdlib

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"delta/core/sandbox/dialect/pyfmt"
)

func patternMethods() []string {
	return []string{"search", "match", "fullmatch", "findall", "finditer", "sub", "subn", "split"}
}

// patterns keeps compiled patterns, since scripts name the same one for each file.
type patterns map[patternKey]*pattern

type patternKey struct {
	source string
	flags  int
}

func reModule() starlark.Value {
	cache := patterns{}
	functions := map[string]Func{"escape": escapePattern, "compile": func(c Call) (starlark.Value, error) {
		var source starlark.Value
		var flags int
		if err := c.Unpack("pattern", &source, "flags?", &flags); err != nil {
			return nil, err
		}
		return cache.get(source, flags)
	}}
	for _, name := range patternMethods() {
		functions[name] = cache.function(name)
	}
	m := module("re", functions)
	for names, flag := range map[string]int{"I IGNORECASE": ignoreCase, "M MULTILINE": multiline, "S DOTALL": dotAll, "U UNICODE": unicodeSet, "X VERBOSE": verbose, "A ASCII": asciiOnly} {
		for name := range strings.FieldsSeq(names) {
			m.Members[name] = starlark.MakeInt(flag)
		}
	}
	return m
}

func (cache patterns) get(v starlark.Value, flags int) (_ *pattern, err error) {
	if p, ok := v.(*pattern); ok && flags == 0 {
		return p, nil
	}
	source, ok := starlark.AsString(v)
	if !ok {
		return nil, fmt.Errorf("re: the pattern must be a string, not %s", v.Type())
	}
	key := patternKey{source, flags}
	if cache[key] == nil {
		if len(cache) > 512 {
			clear(cache)
		}
		cache[key], err = compile(source, flags)
	}
	return cache[key], err
}

// function is re.NAME, and the method of that name too.
func (cache patterns) function(name string) Func {
	return func(c Call) (starlark.Value, error) {
		source, replacement := c.Self, starlark.Value(nil)
		var text string
		var limit, flags int
		params := []any{"string", &text}
		switch name {
		case "sub", "subn":
			params = []any{"repl", &replacement, "string", &text, "count?", &limit}
		case "split":
			params = append(params, "maxsplit?", &limit)
		}
		if source == nil {
			params = slices.Concat([]any{"pattern", &source}, params, []any{"flags?", &flags})
		}
		if err := c.Unpack(params...); err != nil {
			return nil, err
		}
		p, err := cache.get(source, flags)
		if err != nil {
			return nil, err
		}
		s := &search{pattern: p, text: text, anchored: strings.HasSuffix(name, "match"), whole: name == "fullmatch"}
		switch name {
		case "sub", "subn":
			matches := s.all(limit)
			replaced, err := replace(c.Thread, text, matches, replacement)
			if name == "subn" {
				return starlark.Tuple{replaced, starlark.MakeInt(len(matches))}, err
			}
			return replaced, err
		case "split":
			return split(text, s.all(limit)), nil
		case "findall", "finditer":
			return listMatches(s.all(0), name == "findall"), nil
		}
		if matches := s.all(1); matches != nil {
			return matches[0], nil
		}
		return starlark.None, nil
	}
}

func (s *search) all(limit int) (matches []*match) {
	for at, empty := 0, false; limit == 0 || len(matches) < limit; {
		spans := s.find(at, empty)
		if spans == nil {
			break
		}
		matches = append(matches, &match{names: s.names, text: s.text, spans: spans})
		at, empty = spans[1], spans[0] == spans[1]
	}
	return matches
}

func listMatches(matches []*match, asText bool) starlark.Value {
	items := make([]starlark.Value, len(matches))
	for i, m := range matches {
		switch {
		case !asText:
			items[i] = m
		case len(m.names) <= 2:
			items[i] = m.group(len(m.names)-1, starlark.String(""))
		default:
			items[i] = m.groups(starlark.String(""))
		}
	}
	if !asText {
		return NewIterator(items)
	}
	return starlark.NewList(items)
}

func split(text string, matches []*match) starlark.Value {
	var parts []starlark.Value
	at := 0
	for _, m := range matches {
		parts = append(append(parts, starlark.String(text[at:m.spans[0]])), m.groups(starlark.None)...)
		at = m.spans[1]
	}
	return starlark.NewList(append(parts, starlark.String(text[at:])))
}

func replace(thread *starlark.Thread, text string, matches []*match, replacement starlark.Value) (starlark.String, error) {
	var out strings.Builder
	at := 0
	for _, m := range matches {
		var piece starlark.Value
		var err error
		if template, ok := starlark.AsString(replacement); ok {
			piece, err = m.expand(template)
		} else {
			piece, err = starlark.Call(thread, replacement, starlark.Tuple{m}, nil)
		}
		if err != nil {
			return "", err
		}
		s, ok := starlark.AsString(piece)
		if !ok && piece != starlark.None {
			return "", fmt.Errorf("re.sub: the function must return a string, not %s", piece.Type())
		}
		out.WriteString(text[at:m.spans[0]] + s)
		at = m.spans[1]
	}
	return starlark.String(out.String() + text[at:]), nil
}

func escapePattern(c Call) (starlark.Value, error) {
	var text string
	err := c.Unpack("pattern", &text)
	var out []byte
	for _, b := range []byte(text) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", b) >= 0 {
			out = append(out, '\\')
		}
		out = append(out, b)
	}
	return starlark.String(out), err
}

func (p *pattern) String() string      { return "re.compile(" + pyfmt.Repr(starlark.String(p.source)) + ")" }
func (p *pattern) Type() string        { return "re.Pattern" }
func (p *pattern) AttrNames() []string { return append(patternMethods(), "pattern", "groups") }

func (p *pattern) Attr(name string) (starlark.Value, error) {
	switch {
	case name == "pattern":
		return starlark.String(p.source), nil
	case name == "groups":
		return starlark.MakeInt(len(p.names) - 1), nil
	case slices.Contains(patternMethods(), name):
		return patterns(nil).function(name).Builtin(name).BindReceiver(p), nil
	}
	return nil, nil
}

type match struct {
	opaque
	names []string
	text  string
	spans []int
}

func (m *match) String() string { return "<re.Match " + pyfmt.Repr(m.group(0, nil)) + ">" }
func (m *match) Type() string   { return "re.Match" }

func (m *match) group(i int, unmatched starlark.Value) starlark.Value {
	if m.spans[2*i] < 0 {
		return unmatched
	}
	return starlark.String(m.text[m.spans[2*i]:m.spans[2*i+1]])
}

func (m *match) groups(unmatched starlark.Value) starlark.Tuple {
	all := make(starlark.Tuple, len(m.names)-1)
	for i := range all {
		all[i] = m.group(i+1, unmatched)
	}
	return all
}

func (m *match) index(key starlark.Value) (int, error) {
	i, err := starlark.AsInt32(key)
	if name, _ := starlark.AsString(key); name != "" {
		i, err = slices.Index(m.names, name), nil
	}
	if err != nil || i < 0 || i >= len(m.names) {
		return 0, fmt.Errorf("re: the pattern has no group %s", key)
	}
	return i, nil
}

func (m *match) Get(key starlark.Value) (starlark.Value, bool, error) {
	i, err := m.index(key)
	return m.group(i, starlark.None), err == nil, err
}

func (m *match) expand(template string) (starlark.Value, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(template, `\`)
		if out.WriteString(before); !found {
			return starlark.String(out.String()), nil
		}
		digits := min(2, len(rest)-len(strings.TrimLeft(rest, "0123456789")))
		name := rest[:digits]
		switch template = rest[digits:]; {
		case strings.HasPrefix(rest, "g<") && strings.Contains(rest, ">"):
			name, template, _ = strings.Cut(rest[2:], ">")
		case digits > 0 && rest[0] != '0':
		case rest != "" && strings.ContainsAny(rest[:1], `\abfnrtv`):
			out.WriteByte("\\\a\b\f\n\r\t\v"[strings.Index(`\abfnrtv`, rest[:1])])
			template = rest[1:]
			continue
		case rest == "" || digits > 0 || (rest[0]|0x20 >= 'a' && rest[0]|0x20 <= 'z'):
			return nil, fmt.Errorf(`re.sub: bad escape \%.1s in the replacement; a group is \1 or \g<name>`, rest)
		default:
			out.WriteByte('\\')
			continue
		}
		var key starlark.Value = starlark.String(name)
		if n, err := strconv.Atoi(name); err == nil {
			key = starlark.MakeInt(n)
		}
		i, err := m.index(key)
		if err != nil {
			return nil, err
		}
		out.WriteString(pyfmt.Str(m.group(i, starlark.String(""))))
	}
}

func (m *match) methods() map[string]Func {
	span := func(pick func(start, end starlark.Value) starlark.Value) Func {
		return func(c Call) (starlark.Value, error) {
			var key starlark.Value = starlark.MakeInt(0)
			if err := c.Unpack("group?", &key); err != nil {
				return nil, err
			}
			i, err := m.index(key)
			return pick(starlark.MakeInt(m.spans[2*i]), starlark.MakeInt(m.spans[2*i+1])), err
		}
	}
	return map[string]Func{
		"group": m.pick,
		"start": span(func(start, _ starlark.Value) starlark.Value { return start }),
		"end":   span(func(_, end starlark.Value) starlark.Value { return end }),
		"span":  span(func(start, end starlark.Value) starlark.Value { return starlark.Tuple{start, end} }),
		"groups": func(c Call) (starlark.Value, error) {
			var unmatched starlark.Value = starlark.None
			err := c.Unpack("default?", &unmatched)
			return m.groups(unmatched), err
		},
		"groupdict": func(c Call) (starlark.Value, error) {
			var unmatched starlark.Value = starlark.None
			err := c.Unpack("default?", &unmatched)
			dict := new(starlark.Dict)
			for i, name := range m.names {
				if name != "" {
					_ = dict.SetKey(starlark.String(name), m.group(i, unmatched)) // fails only when frozen
				}
			}
			return dict, err
		},
		"expand": func(c Call) (starlark.Value, error) {
			var template string
			if err := c.Unpack("template", &template); err != nil {
				return nil, err
			}
			return m.expand(template)
		},
	}
}

func (m *match) pick(c Call) (_ starlark.Value, err error) {
	picked := starlark.Tuple{m.group(0, nil)}
	for _, key := range c.Args {
		group, _, err := m.Get(key)
		if err != nil {
			return nil, err
		}
		picked = append(picked, group)
	}
	if len(picked) <= 2 {
		return picked[len(picked)-1], nil
	}
	return picked[1:], nil
}

func (m *match) AttrNames() []string { return append(slices.Sorted(maps.Keys(m.methods())), "string") }

func (m *match) Attr(name string) (starlark.Value, error) {
	if name == "string" {
		return starlark.String(m.text), nil
	} else if f := m.methods()[name]; f != nil {
		return f.Builtin(name), nil
	}
	return nil, nil
}
