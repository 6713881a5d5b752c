package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"delta/core/sandbox/dialect/pyfmt"
	"delta/core/sandbox/dialect/stdlib"
)

// methodTable holds, by type and name, Python's methods that Starlark lacks or has with another meaning.
type methodTable map[string]map[string]stdlib.Func

func pythonMethods() methodTable {
	return methodTable{
		"string": {
			"format": func(c call) (value, error) { return asString(pyfmt.Template(pyfmt.Str(c.Self), c.Args, c.Kwargs)) },
			"zfill":  justify, "ljust": justify, "rjust": justify, "center": justify,
			"lower": recase, "upper": recase, "casefold": recase, "title": recase, "capitalize": recase,
			"split": split, "rsplit": split, "splitlines": splitLines, "strip": strip, "lstrip": strip, "rstrip": strip,
			"isnumeric": every(unicode.IsNumber), "isdecimal": every(unicode.IsDigit),
			"isascii": func(c call) (value, error) { return starlark.Bool(isASCII(pyfmt.Str(c.Self))), c.Unpack() },
			"join": func(c call) (value, error) {
				if len(c.Args) == 1 {
					c.Args = starlark.Tuple{stdlib.Iterable(c.Args[0])}
				}
				return callMethod(c)
			},
		},
		"list": {"sort": reorder, "reverse": reorder, "copy": clone, "count": count},
		"tuple": {"count": count, "index": func(c call) (value, error) {
			c.Self = starlark.NewList(c.Self.(starlark.Tuple))
			return callMethod(c)
		}},
		"dict": {"copy": clone, "popitem": popLast},
		"set":  {"copy": clone},
	}
}

func (t methodTable) has(name string) bool {
	for _, methods := range t {
		if methods[name] != nil {
			return true
		}
	}
	return name == "isdigit" // for filter(str.isdigit, text)
}

func (t methodTable) wrap(v value) value {
	if b, ok := v.(*starlark.Builtin); t[v.Type()] != nil || (ok && b.Name() == "str") {
		return withMethods{v, t}
	}
	return v
}

// withMethods lives only until one attribute is taken from it.
type withMethods struct {
	starlark.Value
	table methodTable
}

func (w withMethods) AttrNames() []string { return nil }

func (w withMethods) Attr(name string) (value, error) {
	if f := w.table[w.Type()][name]; f != nil {
		return f.Builtin(name).BindReceiver(w.Value), nil
	}
	if _, isStr := w.Value.(*starlark.Builtin); isStr {
		return stdlib.Func(w.table.unbound).Builtin(name), nil
	}
	if holder, ok := w.Value.(starlark.HasAttrs); ok {
		return holder.Attr(name)
	}
	return nil, nil
}

// unbound is str.lower and its like.
func (t methodTable) unbound(c call) (value, error) {
	if len(c.Args) == 0 || c.Args[0].Type() != "string" {
		return nil, fmt.Errorf("str.%s needs a string", c.Name)
	}
	c.Self, c.Args = withMethods{c.Args[0], t}, c.Args[1:]
	return callMethod(c)
}

// callMethod calls the method that c.Self itself has.
func callMethod(c call) (value, error) {
	method, err := c.Self.(starlark.HasAttrs).Attr(c.Name)
	if method == nil {
		return nil, errors.Join(err, fmt.Errorf("%s has no .%s method", c.Self.Type(), c.Name))
	}
	return starlark.Call(c.Thread, method, c.Args, c.Kwargs)
}

func justify(c call) (value, error) {
	s, width, fill := pyfmt.Str(c.Self), 0, " "
	if err := c.Unpack("width", &width, "fillchar?", &fill); err != nil {
		return nil, err
	} else if utf8.RuneCountInString(fill) != 1 || width > 1e7 {
		return nil, fmt.Errorf("%s: the fill must be one character, and the width at most 10,000,000", c.Name)
	}
	gap := max(0, width-utf8.RuneCountInString(s))
	sign, before := "", gap
	switch c.Name {
	case "zfill":
		if fill = "0"; s != "" && (s[0] == '-' || s[0] == '+') {
			sign, s = s[:1], s[1:]
		}
	case "ljust":
		before = 0
	case "center":
		before = gap/2 + gap&width&1
	}
	return starlark.String(sign + strings.Repeat(fill, before) + s + strings.Repeat(fill, gap-before)), nil
}

// recase keeps bytes that are not UTF-8, which Starlark's methods would replace.
func recase(c call) (value, error) {
	s := pyfmt.Str(c.Self)
	if err := c.Unpack(); err != nil {
		return nil, err
	}
	switch c.Name {
	case "lower":
		return starlark.String(lower(s)), nil
	case "upper":
		return starlark.String(cases.Upper(language.Und).String(s)), nil
	case "casefold":
		return starlark.String(cases.Fold().String(s)), nil
	}
	var out strings.Builder
	startsWord := true
	for character := range strings.SplitSeq(s, "") {
		r, _ := utf8.DecodeRuneInString(character)
		if startsWord {
			out.WriteString(cases.Title(language.Und).String(character))
		} else {
			out.WriteString(lower(character))
		}
		startsWord = c.Name == "title" && !unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lt)
	}
	return starlark.String(out.String()), nil
}

func lower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

func every(test func(rune) bool) stdlib.Func {
	return func(c call) (value, error) {
		s := pyfmt.Str(c.Self)
		return starlark.Bool(s != "" && strings.TrimFunc(s, test) == ""), c.Unpack()
	}
}

func split(c call) (value, error) {
	var separator value = starlark.None
	limit := -1
	if err := c.Unpack("sep?", &separator, "maxsplit?", &limit); err != nil {
		return nil, err
	}
	if mark, _ := starlark.AsString(separator); c.Name == "rsplit" && mark != "" {
		return splitFromRight(pyfmt.Str(c.Self), mark, limit), nil
	}
	c.Args, c.Kwargs = starlark.Tuple{separator, starlark.MakeInt(limit)}, nil
	return callMethod(c)
}

// splitFromRight differs from Starlark's rsplit where separators overlap.
func splitFromRight(s, separator string, limit int) value {
	var parts []string
	for at := strings.LastIndex(s, separator); at >= 0 && len(parts) != limit; at = strings.LastIndex(s, separator) {
		parts, s = append(parts, s[at+len(separator):]), s[:at]
	}
	parts = append(parts, s)
	slices.Reverse(parts)
	return stdlib.List(parts)
}

func strip(c call) (value, error) {
	if len(c.Args) == 1 && c.Args[0] == starlark.String("") {
		return c.Self, nil
	} else if len(c.Args) == 1 && c.Args[0] == starlark.None {
		c.Args = nil
	}
	return callMethod(c)
}

func splitLines(c call) (value, error) {
	var keep bool
	err := c.Unpack("keepends?", &keep)
	var lines []string
	for s := pyfmt.Str(c.Self); s != ""; {
		end := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			end = len(s)
		}
		_, size := utf8.DecodeRuneInString(s[end:])
		if strings.HasPrefix(s[end:], "\r\n") {
			size = 2
		}
		if keep {
			end, size = end+size, 0
		}
		lines, s = append(lines, s[:end]), s[end+size:]
	}
	return stdlib.List(lines), err
}

// reorder is sort and reverse, which change the list.
func reorder(c call) (value, error) {
	if len(c.Args) > 0 {
		return nil, fmt.Errorf("%s takes no positional arguments; write items.sort(key=f, reverse=True)", c.Name)
	}
	list := c.Self.(*starlark.List)
	c.Name, c.Args = map[string]string{"sort": "sorted", "reverse": "reversed"}[c.Name], starlark.Tuple{list}
	ordered, err := overItems(c)
	for i := 0; err == nil && i < min(list.Len(), starlark.Len(ordered)); i++ {
		err = list.SetIndex(i, ordered.(*starlark.List).Index(i))
	}
	return starlark.None, err
}

func clone(c call) (value, error) {
	if err := c.Unpack(); err != nil {
		return nil, err
	}
	return universal(call{Thread: c.Thread, Name: c.Self.Type(), Args: starlark.Tuple{c.Self}})
}

func count(c call) (value, error) {
	return ofOne(func(wanted value) (value, error) {
		items, err := stdlib.Items(c.Self)
		return starlark.MakeInt(len(slices.DeleteFunc(items, func(item value) bool {
			same, _ := starlark.Compare(syntax.EQL, item, wanted)
			return !same
		}))), err
	})(c)
}

func popLast(c call) (value, error) {
	dict, ok := c.Self.(*starlark.Dict)
	if !ok || dict.Len() == 0 {
		return callMethod(c)
	}
	key := dict.Keys()[dict.Len()-1]
	v, _, err := dict.Delete(key)
	return starlark.Tuple{key, v}, err
}
