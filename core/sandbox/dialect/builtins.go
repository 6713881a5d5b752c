package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"delta/core/sandbox/dialect/pyfmt"
	"delta/core/sandbox/dialect/pyparse"
	"delta/core/sandbox/dialect/stdlib"
)

// builtins are Python's that Starlark lacks, or has with another meaning.
func builtins() map[string]stdlib.Func {
	return map[string]stdlib.Func{
		"sum": stdlib.Sum, "round": stdlib.Round, "format": stdlib.Format,
		"list": overItems, "tuple": overItems, "set": overItems, "reversed": overItems, "zip": overItems, "sorted": overItems,
		"dict": universal, "enumerate": enumerate, "min": extreme, "max": extreme, "any": quantify, "all": quantify,
		"int": parseNumber, "float": parseNumber, "print": say, "fail": say,
		"next": next, "map": mapItems, "filter": filter, "isinstance": isInstance,
		"str":  ofOne(func(v value) (value, error) { return starlark.String(pyfmt.Str(v)), nil }),
		"repr": ofOne(func(v value) (value, error) { return starlark.String(pyfmt.Repr(v)), nil }),
		"hex":  ofOne(func(v value) (value, error) { return asString(pyfmt.Format(v, "#x")) }),
		"callable": ofOne(func(v value) (value, error) {
			_, ok := v.(starlark.Callable)
			return starlark.Bool(ok), nil
		}),
		"iter": ofOne(func(v value) (value, error) {
			if it, ok := v.(*stdlib.Iterator); ok {
				return it, nil
			}
			items, err := stdlib.Items(v)
			return stdlib.NewIterator(items), err
		}),
		"pow": ofTwo(power),
		"divmod": ofTwo(func(x, y value) (value, error) {
			quotient, err := starlark.Binary(syntax.SLASHSLASH, x, y)
			if err != nil {
				return nil, err
			}
			remainder, err := starlark.Binary(syntax.PERCENT, x, y)
			return starlark.Tuple{quotient, remainder}, err
		}),
	}
}

func ofOne(f func(value) (value, error)) stdlib.Func {
	return func(c call) (value, error) {
		var x value
		if err := c.Unpack("x", &x); err != nil {
			return nil, err
		}
		return f(x)
	}
}

func ofTwo(f func(x, y value) (value, error)) stdlib.Func {
	return func(c call) (value, error) {
		var x, y value
		if err := c.Unpack("x", &x, "y", &y); err != nil {
			return nil, err
		}
		return f(x, y)
	}
}

// universal calls Starlark's own function of the same name.
func universal(c call) (value, error) {
	return starlark.Universe[c.Name].(*starlark.Builtin).CallInternal(c.Thread, c.Args, c.Kwargs)
}

// keyword takes one keyword argument out of the call. It is nil if there is none.
func keyword(c *call, name string) value {
	for i, pair := range c.Kwargs {
		if pair[0] == starlark.String(name) {
			c.Kwargs = slices.Concat(c.Kwargs[:i], c.Kwargs[i+1:])
			return pair[1]
		}
	}
	return nil
}

func overItems(c call) (value, error) {
	c.Args = slices.Clone(c.Args)
	for i, arg := range c.Args {
		c.Args[i] = stdlib.Iterable(arg)
	}
	if key := keyword(&c, "key"); key != nil && key != starlark.None {
		c.Kwargs = append(c.Kwargs, starlark.Tuple{starlark.String("key"), key})
	}
	return universal(c)
}

func enumerate(c call) (value, error) {
	if start := keyword(&c, "start"); start != nil {
		c.Args = append(slices.Clone(c.Args), start)
	}
	return overItems(c)
}

func extreme(c call) (value, error) {
	if len(c.Args) != 1 {
		return universal(c)
	}
	items, err := stdlib.Items(c.Args[0])
	if fallback := keyword(&c, "default"); err != nil || (len(items) == 0 && fallback != nil) {
		return fallback, err
	}
	c.Args = starlark.Tuple{starlark.Tuple(items)}
	return overItems(c)
}

func parseNumber(c call) (value, error) {
	if len(c.Args) > 0 {
		if s, ok := c.Args[0].(starlark.String); ok {
			c.Args = append(starlark.Tuple{starlark.String(strings.TrimSpace(string(s)))}, c.Args[1:]...)
		}
	}
	return universal(c)
}

// say is print and fail. Each print is a line, whatever its end.
func say(c call) (value, error) {
	keyword(&c, "flush")
	if end := keyword(&c, "end"); end != nil && end != starlark.String("\n") {
		return nil, errors.New(`print always ends the line; collect the parts and print("".join(parts))`)
	}
	c.Args = slices.Clone(c.Args)
	for i, arg := range c.Args {
		c.Args[i] = starlark.String(pyfmt.Str(arg))
	}
	return universal(c)
}

// generator is a generator expression given straight to any, all or next.
type generator struct {
	starlark.Value
	items, expand value
}

// first returns the first item that is wanted, or nil, and evaluates none after it.
func first(thread *starlark.Thread, from value, wanted func(value) bool) (value, error) {
	g, lazy := from.(generator)
	if lazy {
		from = g.items
	}
	items, ok := stdlib.Iterable(from).(starlark.Iterable)
	if !ok {
		return nil, fmt.Errorf("%s value is not iterable", from.Type())
	}
	for item := range starlark.Elements(items) {
		if !lazy {
			if wanted(item) {
				return item, nil
			}
			continue
		}
		expanded, err := starlark.Call(thread, g.expand, starlark.Tuple{item}, nil)
		if err == nil {
			item, err = first(thread, expanded, wanted)
		}
		if err != nil || item != nil {
			return item, err
		}
	}
	return nil, nil
}

func quantify(c call) (value, error) {
	return ofOne(func(items value) (value, error) {
		decisive := starlark.Bool(c.Name == "any")
		found, err := first(c.Thread, items, func(v value) bool { return v.Truth() == decisive })
		return starlark.Bool(decisive == (found != nil)), err
	})(c)
}

func next(c call) (value, error) {
	var items, fallback value
	if err := c.Unpack("iterator", &items, "default?", &fallback); err != nil {
		return nil, err
	}
	if _, lazy := items.(generator); !lazy && items.Type() != "iterator" {
		return nil, fmt.Errorf("next: a %s is not an iterator; write next(iter(x))", items.Type())
	}
	found, err := first(c.Thread, items, func(value) bool { return true })
	if found != nil || err != nil {
		return found, err
	} else if fallback == nil {
		return nil, errors.New("next: there are no more items; give a default, as in next(items, None)")
	}
	return fallback, nil
}

func mapItems(c call) (value, error) {
	if len(c.Args) < 2 || len(c.Kwargs) > 0 {
		return nil, errors.New("map: call it as map(function, items)")
	}
	rows, err := overItems(call{Thread: c.Thread, Name: "zip", Args: c.Args[1:]})
	if err != nil {
		return nil, err
	}
	items, err := stdlib.Items(rows)
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = starlark.Call(c.Thread, c.Args[0], items[i].(starlark.Tuple), nil)
	}
	return stdlib.NewIterator(items), err
}

func filter(c call) (value, error) {
	return ofTwo(func(test, from value) (value, error) {
		items, err := stdlib.Items(from)
		var kept []value
		for _, item := range items {
			verdict := item
			if test != starlark.None {
				if verdict, err = starlark.Call(c.Thread, test, starlark.Tuple{item}, nil); err != nil {
					return nil, err
				}
			}
			if verdict.Truth() {
				kept = append(kept, item)
			}
		}
		return stdlib.NewIterator(kept), err
	})(c)
}

func isInstance(c call) (value, error) {
	return ofTwo(func(v, types value) (value, error) {
		all, ok := types.(starlark.Tuple)
		if !ok {
			all = starlark.Tuple{types}
		}
		wider := map[string]string{"bool": "int", "record": "dict"}[v.Type()]
		for _, t := range all {
			b, ok := t.(*starlark.Builtin)
			if !ok || pyparse.TypeName(b.Name()) == "" {
				return nil, errors.New("isinstance: the type must be str, int, float, bool, list, dict, set, tuple or bytes; for None, write x is None")
			}
			if name := pyparse.TypeName(b.Name()); name == v.Type() || name == wider {
				return starlark.True, nil
			}
		}
		return starlark.False, nil
	})(c)
}
