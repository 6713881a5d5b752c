//go:build linux || openbsd

package hotkey

import (
	"fmt"

	"golang.design/x/hotkey"

	"delta/ui/desktop/hotkey/display"
	"delta/ui/desktop/keys"
)

func nativeModifiers() map[keys.Modifier]hotkey.Modifier {
	return map[keys.Modifier]hotkey.Modifier{
		keys.Ctrl: hotkey.ModCtrl, keys.Alt: hotkey.Mod1, keys.Shift: hotkey.ModShift, keys.Super: hotkey.Mod4,
	}
}

// nativeKey passes the keysym itself, because the library's constants for digits are off by one.
func nativeKey(combo keys.Combo) (hotkey.Key, error) {
	// A missing key has code 0, and grabbing that grabs every key.
	if !display.HasKey(combo.Keysym()) {
		return 0, fmt.Errorf("this keyboard layout has no %s key", combo.Key)
	}
	return hotkey.Key(combo.Keysym()), nil
}
