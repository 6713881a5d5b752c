package pyfmt

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// spec is a parsed format specification. A precision of -1 means none.
type spec struct {
	fill, align, sign, group, verb string
	alternate, zero                bool
	width, precision               int
}

var specPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?(\d{0,7})([,_])?(?:\.(\d{1,7}))?([bcdeEfFgGnosxX%])?$`)
})

// Format is Python's format.
func Format(v starlark.Value, text string) (string, error) {
	if text == "" {
		return Str(v), nil
	}
	m := specPattern().FindStringSubmatch(text)
	if m == nil {
		return "", fmt.Errorf(`%q is not a format spec like ">10", "03d" or ",.2f"; for a date, use time.format(t, "%%Y-%%m-%%d")`, text)
	}
	s := spec{fill: m[1], align: m[2], sign: m[3], alternate: m[4] != "", zero: m[5] != "", group: m[7], verb: m[9]}
	s.width, _ = strconv.Atoi(m[6])
	s.precision, _ = strconv.Atoi(cmp.Or(m[8], "-1"))
	return s.apply(v)
}

// Number gives a bool as the int that Python takes it for, and anything else as it is.
func Number(v starlark.Value) starlark.Value {
	switch v {
	case starlark.True:
		return starlark.MakeInt(1)
	case starlark.False:
		return starlark.MakeInt(0)
	}
	return v
}

func (s spec) apply(v starlark.Value) (string, error) {
	if s.zero {
		s.fill = cmp.Or(s.fill, "0")
	}
	switch v := Number(v).(type) {
	case starlark.String:
		if (s.verb == "" || s.verb == "s") && s.sign+s.group == "" && s.align != "=" {
			return s.pad("", clip(string(v), s.precision), "<"), nil
		}
	case starlark.Int:
		if strings.ContainsAny(s.verb, "eEfFgG%") {
			return s.float(float64(v.Float())), nil
		}
		if s.verb != "s" && s.precision < 0 {
			return s.integer(v.BigInt()), nil
		}
	case starlark.Float:
		if s.verb == "" || strings.ContainsAny(s.verb, "eEfFgGn%") {
			return s.float(float64(v)), nil
		}
	}
	return "", fmt.Errorf("this format does not fit the %s %s; convert it first with str, int or float", v.Type(), clip(Repr(v), 40))
}

func clip(s string, characters int) string {
	for at := range s {
		if characters == 0 {
			return s[:at]
		}
		characters--
	}
	return s
}

func (s spec) integer(n *big.Int) string {
	base, prefix, every := 10, "", 3
	switch s.verb {
	case "c":
		return s.pad("", string(rune(n.Int64())), ">")
	case "b":
		base = 2
	case "o":
		base = 8
	case "x", "X":
		base = 16
	}
	if base != 10 {
		if every = 4; s.alternate {
			prefix = "0" + s.verb
		}
	}
	digits := new(big.Int).Abs(n).Text(base)
	if s.verb == "X" {
		digits = strings.ToUpper(digits)
	}
	digits = strings.Repeat("0", max(0, s.precision-len(digits))) + digits
	return s.number(n.Sign() < 0, prefix, digits, "", every)
}

func (s spec) float(f float64) string {
	size, precision, alternate := math.Abs(f), s.precision, ""
	if precision < 0 {
		precision = 6
	}
	if s.alternate {
		alternate = "#"
	}
	var text string
	switch verb := strings.ToLower(s.verb); {
	case math.IsInf(f, 0) || math.IsNaN(f) || (verb == "" && s.precision < 0):
		text = shortest(size)
	case verb == "%":
		text = fmt.Sprintf("%"+alternate+".*f%%", precision, size*100)
	case verb == "e" || verb == "f":
		text = fmt.Sprintf("%"+alternate+".*"+verb, precision, size)
	default:
		text = general(size, max(precision, 1), verb == "", s.alternate)
	}
	if s.verb != strings.ToLower(s.verb) {
		text = strings.ToUpper(text)
	}
	rest := strings.TrimLeft(text, "0123456789")
	return s.number(math.Signbit(f) && !math.IsNaN(f), "", text[:len(text)-len(rest)], rest, 3)
}

// general is the g format. With no verb at all, Python keeps a digit after the point.
func general(f float64, precision int, bare, keepZeros bool) string {
	digits, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision-1, 64), "e")
	exponent, _ := strconv.Atoi(power)
	power = "e" + power
	if exponent >= -4 && exponent < precision && (!bare || exponent < precision-1) {
		digits, power = strconv.FormatFloat(f, 'f', precision-1-exponent, 64), ""
	}
	if !keepZeros && strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if bare {
		return withPoint(digits + power)
	}
	return digits + power
}

func (s spec) number(negative bool, prefix, digits, rest string, every int) string {
	if negative {
		prefix = "-" + prefix
	} else if s.sign != "-" {
		prefix = s.sign + prefix
	}
	if s.zero {
		s.align = cmp.Or(s.align, "=")
	}
	if s.group != "" && digits != "" {
		count := len(digits)
		for s.fill == "0" && s.align == "=" && len(prefix)+count+(count-1)/every+len(rest) < s.width {
			count++
		}
		var grouped strings.Builder
		for i, digit := range strings.Repeat("0", count-len(digits)) + digits {
			if i > 0 && (count-i)%every == 0 {
				grouped.WriteString(s.group)
			}
			grouped.WriteRune(digit)
		}
		digits = grouped.String()
	}
	return s.pad(prefix, digits+rest, ">")
}

func (s spec) pad(prefix, body, align string) string {
	gap := max(0, s.width-utf8.RuneCountInString(prefix+body))
	fill := func(n int) string { return strings.Repeat(cmp.Or(s.fill, " "), n) }
	switch cmp.Or(s.align, align) {
	case "<":
		return prefix + body + fill(gap)
	case "^":
		return fill(gap/2) + prefix + body + fill(gap-gap/2)
	case "=":
		return prefix + fill(gap) + body
	}
	return fill(gap) + prefix + body
}
