package keys

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		typed, want string
		keysym      uint32 // from X11's keysymdef.h
	}{
		{"Ctrl+Shift+D", "Ctrl+Shift+D", 0x64},
		{" shift + CONTROL + d ", "Ctrl+Shift+D", 0x64},
		{"<Super>space", "Super+Space", 0x20},
		{"cmd-option-f", "Alt+Super+F", 0x66},
		{"Alt+1", "Alt+1", 0x31},
		{"Alt+0", "Alt+0", 0x30},
		{"f1", "F1", 0xffbe},
		{"Shift+F12", "Shift+F12", 0xffc9},
	} {
		combo, err := Parse(c.typed)
		if err != nil || combo.String() != c.want || combo.Keysym() != c.keysym {
			t.Errorf("Parse(%q) = %v, %v; want %s with keysym %#x", c.typed, combo, err, c.want, c.keysym)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for typed, want := range map[string]string{
		"":           "names no key",
		"Ctrl+Shift": "names no key",
		"Crtl+D":     `"Crtl" is not`,
		"Ctrl+F13":   `"F13" is not`,
		"Ctrl+A+B":   "two keys",
		"F":          "needed for typing",
		"Shift+D":    "needed for typing",
	} {
		if _, err := Parse(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, want %q", typed, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Ctrl+Shift+D")
	f.Add("<super> f10")
	f.Fuzz(func(t *testing.T, typed string) {
		combo, err := Parse(typed)
		if err != nil {
			return
		}
		if again, err := Parse(combo.String()); err != nil || again.String() != combo.String() || combo.Keysym() == 0 {
			t.Fatalf("%q reads as %v, and that as %v, %v", typed, combo, again, err)
		}
	})
}
