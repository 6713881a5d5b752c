package desktop

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

const watcher = "org.kde.StatusNotifierWatcher"

func (r *Rig) busAddress() string { return "unix:path=" + filepath.Join(r.dir, "bus") }

func (r *Rig) startBus() {
	r.t.Helper()
	config := filepath.Join(r.dir, "bus.conf")
	err := os.WriteFile(config, fmt.Appendf(nil, `<busconfig><type>session</type><listen>%s</listen><policy context="default">
<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`, r.busAddress()), 0o600)
	if err != nil {
		r.t.Fatal(err)
	}
	r.Start(r.command("dbus-daemon", "--nofork", "--config-file="+config))
	r.Await("the session bus", func() bool {
		r.bus, err = dbus.Connect(r.busAddress())
		return err == nil
	})
	r.t.Cleanup(func() { r.bus.Close() })
}

func (r *Rig) askWatcher(property string, value any) bool {
	return r.bus.Object(watcher, "/StatusNotifierWatcher").Call("org.freedesktop.DBus.Properties.Get", 0, watcher, property).Store(value) == nil
}

// StartTray puts a StatusNotifier tray along the bottom of the screen.
func (r *Rig) StartTray() {
	r.t.Helper()
	need(r.t, "status-notifier-watcher", "gtk-sni-tray-standalone")
	var hosted bool
	r.Start(r.command("status-notifier-watcher"))
	// It takes its name before it can answer, so ask it something.
	r.Await("the tray's watcher", func() bool { return r.askWatcher("IsStatusNotifierHostRegistered", &hosted) })
	r.Start(r.command("gtk-sni-tray-standalone", "--bottom", "--beginning", "--size", "32"))
	r.Await("the tray", func() bool {
		return r.askWatcher("IsStatusNotifierHostRegistered", &hosted) && hosted && len(r.trayWindows()) > 0
	})
}

// AwaitIcon waits until a program has put an icon in the tray.
func (r *Rig) AwaitIcon() {
	r.t.Helper()
	r.Await("an icon in the tray", func() bool {
		var items []string
		return r.askWatcher("RegisteredStatusNotifierItems", &items) && len(items) > 0
	})
}

// trayWindows lists the tray and then, if it is open, its menu.
func (r *Rig) trayWindows() []string {
	ids, _ := r.try("xdotool", "search", "--onlyvisible", "--class", "gtk-sni-tray")
	return strings.Fields(ids)
}

// Menu opens the menu of the tray's first icon once it has an item that starts
// with label, and returns a function that clicks on that item.
func (r *Rig) Menu(app *Process, label string) (choose func()) {
	r.t.Helper()
	r.Await("the menu item "+label, func() bool {
		return slices.ContainsFunc(r.menuLabels(app), func(l string) bool { return strings.HasPrefix(l, label) })
	})
	bar := r.trayWindows()[0]
	var menu string
	r.Await("the tray's menu to open", func() bool {
		if menu = r.otherTrayWindow(bar); menu == "" {
			r.Click(bar, image.Pt(16, 16))
			time.Sleep(time.Second) // a second click would close a menu that is opening
		}
		return menu != ""
	})
	at := r.See(menu, label)
	return func() { r.Click(menu, at) }
}

func (r *Rig) otherTrayWindow(bar string) string {
	for _, id := range r.trayWindows() {
		if id != bar {
			return id
		}
	}
	return ""
}

func (r *Rig) menuLabels(app *Process) (labels []string) {
	type layout struct {
		ID         int32
		Properties map[string]dbus.Variant
		Children   []dbus.Variant
	}
	var revision uint32
	var root layout
	menu := r.bus.Object(fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", app.Process.Pid), "/StatusNotifierMenu")
	if menu.Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(&revision, &root) != nil {
		return nil
	}
	for _, child := range root.Children {
		var item layout
		if child.Store(&item) == nil {
			label, _ := item.Properties["label"].Value().(string)
			labels = append(labels, label)
		}
	}
	return labels
}
