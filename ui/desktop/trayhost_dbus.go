//go:build !darwin && !windows

package desktop

import (
	"context"
	"time"

	"github.com/godbus/dbus/v5"
)

// findTray says whether an icon can be offered, which takes a session bus, and
// whether something is there to show it now.
func findTray(ctx context.Context) (possible, present bool) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return false, false
	}
	defer bus.Close()
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		return false, false
	}
	const watcher = "org.kde.StatusNotifierWatcher"
	err = bus.Object(watcher, "/StatusNotifierWatcher").
		CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, watcher, "IsStatusNotifierHostRegistered").Store(&present)
	return true, err == nil && present
}
