package dialect

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"delta/core/sandbox/dialect/pyfmt"
	"delta/core/sandbox/dialect/pyparse"
	"delta/core/sandbox/dialect/stdlib"
)

type (
	call  = stdlib.Call
	value = starlark.Value
)

// helpers are called only by the parser's trees, so their arguments are known to be there.
func helpers() map[string]stdlib.Func {
	methods := pythonMethods()
	return map[string]stdlib.Func{
		pyparse.Concat: func(c call) (value, error) { return starlark.String(concat(c.Args[0])), nil },
		pyparse.Field: func(c call) (value, error) {
			return asString(pyfmt.Field(c.Args[0], pyfmt.Str(c.Args[1]), concat(c.Args[2])))
		},
		pyparse.Modulo: func(c call) (value, error) {
			if template, ok := c.Args[0].(starlark.String); ok {
				return asString(pyfmt.Percent(string(template), c.Args[1]))
			}
			return starlark.Binary(syntax.PERCENT, c.Args[0], c.Args[1])
		},
		pyparse.Power:     func(c call) (value, error) { return power(c.Args[0], c.Args[1]) },
		pyparse.Iterable:  func(c call) (value, error) { return stdlib.Iterable(c.Args[0]), nil },
		pyparse.Methods:   func(c call) (value, error) { return methods.wrap(c.Args[0]), nil },
		pyparse.ByChars:   cutter(func(s starlark.String) value { return byChars{s} }),
		pyparse.ByBytes:   cutter(func(s starlark.String) value { return byBytes{s} }),
		pyparse.Generator: func(c call) (value, error) { return generator{starlark.None, c.Args[0], c.Args[1]}, nil },
		pyparse.Delete: func(c call) (value, error) {
			if kind := c.Args[0].Type(); kind != "list" && kind != "dict" && kind != "record" {
				return nil, fmt.Errorf("del needs a list or a dict, not %s", kind)
			}
			return callMethod(call{Thread: c.Thread, Self: c.Args[0], Name: "pop", Args: c.Args[1:]})
		},
		pyparse.Spread: spread,
	}
}

func asString(s string, err error) (value, error) { return starlark.String(s), err }

func concat(parts value) string {
	var out strings.Builder
	for part := range parts.(*starlark.List).Elements() {
		out.WriteString(pyfmt.Str(part))
	}
	return out.String()
}

func power(x, y value) (value, error) {
	x, y = pyfmt.Number(x), pyfmt.Number(y)
	base, baseIsInt := x.(starlark.Int)
	if exponent, ok := y.(starlark.Int); ok && baseIsInt && exponent.Sign() >= 0 {
		if float64(base.BigInt().BitLen()-1)*float64(exponent.Float()) > 1<<20 {
			return nil, errors.New("the result of ** is too large")
		}
		return starlark.MakeBigInt(new(big.Int).Exp(base.BigInt(), exponent.BigInt(), nil)), nil
	}
	a, aOK := starlark.AsFloat(x)
	b, bOK := starlark.AsFloat(y)
	result := math.Pow(a, b)
	if !aOK || !bOK || math.IsNaN(result) || math.IsInf(result, 0) {
		return nil, fmt.Errorf("%s ** %s is not a real number", x, y)
	}
	return starlark.Float(result), nil
}

func spread(c call) (value, error) {
	items, err := stdlib.Items(c.Args[0])
	before, _ := starlark.AsInt32(c.Args[1])
	after, _ := starlark.AsInt32(c.Args[2])
	if err != nil {
		return nil, err
	} else if len(items) < before+after {
		return nil, fmt.Errorf("too few values to unpack (got %d, want at least %d)", len(items), before+after)
	}
	middle := starlark.NewList(slices.Clone(items[before : len(items)-after]))
	return starlark.Tuple(slices.Replace(items, before, len(items)-after, value(middle))), nil
}

// variables sets predeclared names, which the interpreter looks up at each use.
type variables struct {
	starlark.Value
	names starlark.StringDict
}

func (v variables) Get(key value) (value, bool, error) {
	if found := v.names[pyfmt.Str(key)]; found != nil {
		return found, true, nil
	}
	return nil, false, fmt.Errorf("global variable %s referenced before assignment", pyfmt.Str(key))
}

func (v variables) SetKey(key, to value) error {
	v.names[pyfmt.Str(key)] = to
	return nil
}
