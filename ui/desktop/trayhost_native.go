//go:build darwin || windows

package desktop

import "context"

// findTray finds the tray that these systems always have.
func findTray(context.Context) (possible, present bool) { return true, true }
