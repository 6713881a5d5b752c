//go:build linux || openbsd

// Package display ends the program with one clear sentence when there is no X
// display, before the hotkey library's init can panic.
//
// Go initialises packages in the order of their paths, each as soon as its
// imports are ready. This path sorts before the library's, so it goes first as
// long as it imports nothing that the library doesn't.
package display

// #cgo LDFLAGS: -lX11
// #cgo openbsd CFLAGS: -I/usr/X11R6/include
// #cgo openbsd LDFLAGS: -L/usr/X11R6/lib
// #include <X11/Xlib.h>
import "C"

import (
	"fmt"
	"os"
)

func init() {
	C.XInitThreads() // it must be the first call to Xlib
	if display := C.XOpenDisplay(nil); display != nil {
		C.XCloseDisplay(display)
		return
	}
	cause := "DISPLAY is not set"
	if name := os.Getenv("DISPLAY"); name != "" {
		cause = fmt.Sprintf("display %q can't be opened", name)
	} else if os.Getenv("WAYLAND_DISPLAY") != "" {
		cause = "this Wayland session has no XWayland"
	}
	fmt.Fprintf(os.Stderr, "The tray app needs an X11 display, but %s; in a terminal, use `delta shell` or `delta start --headless`.\n", cause)
	os.Exit(1)
}

// HasKey says whether the keyboard layout has a key for keysym.
func HasKey(keysym uint32) bool {
	display := C.XOpenDisplay(nil)
	if display == nil {
		return false
	}
	defer C.XCloseDisplay(display)
	return C.XKeysymToKeycode(display, C.KeySym(keysym)) != 0
}
