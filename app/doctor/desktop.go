package doctor

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"

	"delta/app/api"
	"delta/app/client"
	"delta/core/text"
)

const desktopPatience = 20 * time.Second

// The desktop's checks only warn, since Delta works in a terminal without any of it.

func checkDisplay(ctx context.Context) api.Check {
	display, wayland := os.Getenv("DISPLAY"), os.Getenv("WAYLAND_DISPLAY") != ""
	app := client.TrayApp()
	switch {
	case app != "":
	case display != "" || runtime.GOOS == "darwin":
		return warn("there is no delta-desktop beside delta, so there is no popup", "run `make build`, and keep both programs in one folder")
	case wayland:
		return warn("this Wayland session has no XWayland, so there is no popup", "install XWayland, or use `delta shell`")
	default:
		return warn("DISPLAY is not set, so there is no popup", "run Delta in a desktop session, or use `delta shell`")
	}
	ctx, cancel := context.WithTimeout(ctx, desktopPatience)
	defer cancel()
	// The tray app opens the display before it reads its arguments.
	if said, err := exec.CommandContext(ctx, app, "--version").CombinedOutput(); err != nil {
		cause, _, _ := strings.Cut(cmp.Or(strings.TrimSpace(string(said)), err.Error()), "\n")
		cause, _, _ = strings.Cut(cause, "; ")
		return warn(text.Clip(cause, 300), "check DISPLAY, XAUTHORITY and the X11 and OpenGL libraries, or use `delta shell`")
	}
	if wayland {
		return warn("the popup can open, but Wayland keeps the hotkey from Delta in most windows", "bind a key to `delta popup` in your desktop's keyboard settings")
	}
	return ok("the tray app can open the display %s", display)
}

func checkTray(ctx context.Context) api.Check {
	if runtime.GOOS == "darwin" {
		return skip("macOS always has a menu bar")
	}
	ctx, cancel := context.WithTimeout(ctx, desktopPatience)
	defer cancel()
	noBus := warn("there is no session bus, so there is no tray icon", "run Delta in a desktop session, which sets DBUS_SESSION_BUS_ADDRESS")
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return noBus
	}
	defer bus.Close()
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		return noBus
	}
	const watcher = "org.kde.StatusNotifierWatcher"
	var hosted bool
	err = bus.Object(watcher, "/StatusNotifierWatcher").
		CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, watcher, "IsStatusNotifierHostRegistered").Store(&hosted)
	if err != nil || !hosted {
		return warn("nothing on this desktop shows tray icons, so Delta opens as a window",
			"on GNOME, turn on the AppIndicator extension; elsewhere, add a tray to the panel")
	}
	return ok("a StatusNotifier host is on the session bus")
}

// checkMicrophone looks for ALSA's capture devices in dir, and opens none.
func checkMicrophone(dir string) api.Check {
	if runtime.GOOS != "linux" {
		return skip("capture devices are only looked for on Linux")
	}
	devices, _ := filepath.Glob(filepath.Join(dir, "pcmC*D*c")) // the pattern is sound
	if len(devices) == 0 {
		return warn("no sound card has a capture device; only voice needs one", "plug in a microphone, and see that `arecord -l` lists it")
	}
	for _, device := range devices {
		if unix.Access(device, unix.R_OK|unix.W_OK) == nil {
			return ok("%s can record", device)
		}
	}
	return warn("you may not open "+devices[0]+"; only voice needs it", "log in at the machine itself, or join the audio group")
}
