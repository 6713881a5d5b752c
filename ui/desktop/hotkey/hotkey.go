// Package hotkey grabs a key for the whole desktop.
//
// Linking it makes a program need a display from its first instruction, so only
// delta-desktop does. What can be tested without one is in package keys.
package hotkey

import (
	"context"
	"fmt"

	"golang.design/x/hotkey"

	"delta/ui/desktop/keys"
)

// Listen calls pressed for each press of combo, and for each repeat while it is
// held, until ctx ends. It returns at once if the key can't be had.
func Listen(ctx context.Context, combo keys.Combo, pressed func()) error {
	key, err := nativeKey(combo)
	if err != nil {
		return err
	}
	var modifiers []hotkey.Modifier
	for _, modifier := range combo.Modifiers {
		modifiers = append(modifiers, nativeModifiers()[modifier])
	}
	grab := hotkey.New(modifiers, key)
	if grab.Register() != nil {
		return fmt.Errorf("another program has taken %s", combo)
	}
	for {
		select {
		case <-grab.Keydown():
			pressed()
		case <-grab.Keyup(): // unread, these would queue without bound
		case <-ctx.Done():
			return grab.Unregister()
		}
	}
}
