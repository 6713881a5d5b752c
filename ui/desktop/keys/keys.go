// Package keys reads key combinations such as "Ctrl+Shift+D". It needs no display.
package keys

import (
	"fmt"
	"slices"
	"strings"
)

// Modifier is a key that is held down. Super is Command on macOS.
type Modifier string

const (
	Ctrl  Modifier = "Ctrl"
	Alt   Modifier = "Alt"
	Shift Modifier = "Shift"
	Super Modifier = "Super"
)

// Combo is a key with its modifiers.
type Combo struct {
	// Modifiers are in the order Ctrl, Alt, Shift, Super.
	Modifiers []Modifier
	// Key is one of Names.
	Key string
}

// Names lists the keys that a Combo can end in: A to Z, 0 to 9, F1 to F12 and Space.
func Names() []string {
	names := strings.Split("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "")
	for n := 1; n <= 12; n++ {
		names = append(names, fmt.Sprint("F", n))
	}
	return append(names, "Space")
}

// Parse reads a combination in any case and order, joined by "+", "-" or spaces.
func Parse(s string) (Combo, error) {
	spellings := map[string]Modifier{
		"ctrl": Ctrl, "control": Ctrl, "alt": Alt, "option": Alt, "shift": Shift,
		"super": Super, "win": Super, "meta": Super, "cmd": Super, "command": Super,
	}
	var combo Combo
	held := map[Modifier]bool{}
	names := Names()
	for _, word := range strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("+-<> \t", r) }) {
		if modifier, ok := spellings[strings.ToLower(word)]; ok {
			held[modifier] = true
			continue
		}
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) })
		if i < 0 {
			return Combo{}, fmt.Errorf("%.40q is not a letter, a digit, Space or F1 to F12", word)
		}
		if combo.Key != "" {
			return Combo{}, fmt.Errorf("it names two keys, %s and %s", combo.Key, names[i])
		}
		combo.Key = names[i]
	}
	if combo.Key == "" {
		return Combo{}, fmt.Errorf("%.40q names no key", s)
	}
	combo.Modifiers = slices.DeleteFunc([]Modifier{Ctrl, Alt, Shift, Super}, func(m Modifier) bool { return !held[m] })
	if combo.function() == 0 && !held[Ctrl] && !held[Alt] && !held[Super] {
		return Combo{}, fmt.Errorf("%s without Ctrl, Alt or Super is needed for typing", combo)
	}
	return combo, nil
}

func (c Combo) String() string {
	var s strings.Builder
	for _, modifier := range c.Modifiers {
		s.WriteString(string(modifier) + "+")
	}
	return s.String() + c.Key
}

// Keysym is the key's number in X11.
func (c Combo) Keysym() uint32 {
	const f1 = 0xffbe
	if n := c.function(); n > 0 {
		return f1 + n - 1
	}
	if c.Key == "Space" {
		return ' '
	}
	return uint32(strings.ToLower(c.Key)[0])
}

// function returns 5 for F5, and 0 for a key that is not a function key.
func (c Combo) function() (n uint32) {
	_, _ = fmt.Sscanf(c.Key, "F%d", &n)
	return n
}
