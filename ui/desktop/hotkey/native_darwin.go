package hotkey

import (
	"slices"

	"golang.design/x/hotkey"

	"delta/ui/desktop/keys"
)

func nativeModifiers() map[keys.Modifier]hotkey.Modifier {
	return map[keys.Modifier]hotkey.Modifier{
		keys.Ctrl: hotkey.ModCtrl, keys.Alt: hotkey.ModOption, keys.Shift: hotkey.ModShift, keys.Super: hotkey.ModCmd,
	}
}

func nativeKey(combo keys.Combo) (hotkey.Key, error) {
	inOrderOfNames := []hotkey.Key{
		hotkey.KeyA, hotkey.KeyB, hotkey.KeyC, hotkey.KeyD, hotkey.KeyE, hotkey.KeyF, hotkey.KeyG,
		hotkey.KeyH, hotkey.KeyI, hotkey.KeyJ, hotkey.KeyK, hotkey.KeyL, hotkey.KeyM, hotkey.KeyN,
		hotkey.KeyO, hotkey.KeyP, hotkey.KeyQ, hotkey.KeyR, hotkey.KeyS, hotkey.KeyT, hotkey.KeyU,
		hotkey.KeyV, hotkey.KeyW, hotkey.KeyX, hotkey.KeyY, hotkey.KeyZ,
		hotkey.Key0, hotkey.Key1, hotkey.Key2, hotkey.Key3, hotkey.Key4,
		hotkey.Key5, hotkey.Key6, hotkey.Key7, hotkey.Key8, hotkey.Key9,
		hotkey.KeyF1, hotkey.KeyF2, hotkey.KeyF3, hotkey.KeyF4, hotkey.KeyF5, hotkey.KeyF6,
		hotkey.KeyF7, hotkey.KeyF8, hotkey.KeyF9, hotkey.KeyF10, hotkey.KeyF11, hotkey.KeyF12,
		hotkey.KeySpace,
	}
	return inOrderOfNames[slices.Index(keys.Names(), combo.Key)], nil
}
