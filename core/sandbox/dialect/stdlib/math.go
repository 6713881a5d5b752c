package stdlib

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	starmath "go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"delta/core/sandbox/dialect/pyfmt"
)

func mathModule() starlark.Value {
	m := module("math", map[string]Func{
		"log2":     ofFloat(func(x float64) starlark.Value { return starlark.Float(math.Log2(x)) }),
		"log10":    ofFloat(log10),
		"isnan":    ofFloat(func(x float64) starlark.Value { return starlark.Bool(math.IsNaN(x)) }),
		"isinf":    ofFloat(func(x float64) starlark.Value { return starlark.Bool(math.IsInf(x, 0)) }),
		"isfinite": ofFloat(func(x float64) starlark.Value { return starlark.Bool(!math.IsInf(x, 0) && !math.IsNaN(x)) }),
		"trunc": func(c Call) (starlark.Value, error) {
			var x starlark.Value
			if err := c.Unpack("x", &x); err != nil {
				return nil, err
			}
			return starlark.NumberToInt(x)
		},
	})
	for name, member := range starmath.Module.Members {
		if name != "round" && name != "mod" { // not Python's
			m.Members[name] = member
		}
	}
	m.Members["fmod"] = starmath.Module.Members["mod"]
	for _, name := range []string{"sqrt", "log", "log2", "log10", "asin", "acos", "pow"} {
		m.Members[name] = withinDomain(m.Members[name]).Builtin("math." + name)
	}
	m.Members["inf"], m.Members["nan"], m.Members["tau"] = starlark.Float(math.Inf(1)), starlark.Float(math.NaN()), starlark.Float(2*math.Pi)
	return m
}

// log10 is exact at powers of ten, where a count of digits depends on it.
func log10(x float64) starlark.Value {
	log := math.Log10(x)
	if whole := math.Round(log); x > 0 && math.Pow10(int(whole)) == x {
		log = whole
	}
	return starlark.Float(log)
}

func ofFloat(f func(float64) starlark.Value) Func {
	return func(c Call) (starlark.Value, error) {
		var v starlark.Value
		if err := c.Unpack("x", &v); err != nil {
			return nil, err
		}
		x, ok := starlark.AsFloat(v)
		if !ok {
			return nil, fmt.Errorf("%s: got %s, want a number", c.Name, v.Type())
		}
		return f(x), nil
	}
}

func withinDomain(f starlark.Value) Func {
	return func(c Call) (starlark.Value, error) {
		v, err := starlark.Call(c.Thread, f, c.Args, c.Kwargs)
		if x, ok := v.(starlark.Float); ok && (math.IsNaN(float64(x)) || math.IsInf(float64(x), 0)) {
			return nil, fmt.Errorf("%s: math domain error for %s", c.Name, c.Args)
		}
		return v, err
	}
}

// Sum is Python's sum.
func Sum(c Call) (starlark.Value, error) {
	var all, total starlark.Value = nil, starlark.MakeInt(0)
	if err := c.Unpack("iterable", &all, "start?", &total); err != nil {
		return nil, err
	}
	items, err := Items(all)
	for i := 0; i < len(items) && err == nil; i++ {
		total, err = starlark.Binary(syntax.PLUS, total, pyfmt.Number(items[i]))
	}
	return total, err
}

// Round is Python's round, which takes a half to the even side.
func Round(c Call) (starlark.Value, error) {
	var v, places starlark.Value = nil, starlark.None
	if err := c.Unpack("number", &v, "ndigits?", &places); err != nil {
		return nil, err
	}
	v = pyfmt.Number(v)
	x, ok := starlark.AsFloat(v)
	n, isInt := v.(starlark.Int)
	digits, err := starlark.AsInt32(places)
	switch {
	case !ok || (err != nil && places != starlark.None):
		return nil, fmt.Errorf("round: got %s and %s, want a number and an int", v.Type(), places.Type())
	case isInt && digits >= 0:
		return v, nil
	case places == starlark.None:
		return starlark.NumberToInt(starlark.Float(math.RoundToEven(x)))
	case isInt:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(-digits, 400))), nil)
		units, rest := new(big.Int).DivMod(n.BigInt(), unit, new(big.Int))
		if side := rest.Lsh(rest, 1).Cmp(unit); side > 0 || (side == 0 && units.Bit(0) == 1) {
			units.Add(units, big.NewInt(1))
		}
		return starlark.MakeBigInt(units.Mul(units, unit)), nil
	case digits < 0:
		unit := math.Pow10(min(-digits, 308))
		return starlark.Float(math.RoundToEven(x/unit) * unit), nil
	}
	x, err = strconv.ParseFloat(strconv.FormatFloat(x, 'f', min(digits, 400), 64), 64)
	return starlark.Float(x), err
}

// Format is Python's format.
func Format(c Call) (starlark.Value, error) {
	var v starlark.Value
	var spec string
	if err := c.Unpack("value", &v, "spec?", &spec); err != nil {
		return nil, err
	}
	s, err := pyfmt.Format(v, spec)
	return starlark.String(s), err
}
