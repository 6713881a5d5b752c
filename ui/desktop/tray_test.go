package desktop

import (
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"delta/app/client"
)

type fakeHost struct {
	menu *fyne.Menu
	icon fyne.Resource
}

func (h *fakeHost) SetSystemTrayMenu(menu *fyne.Menu)    { h.menu = menu }
func (h *fakeHost) SetSystemTrayIcon(icon fyne.Resource) { h.icon = icon }

func (h *fakeHost) labels() (labels []string) {
	for _, item := range h.menu.Items {
		if !item.IsSeparator {
			labels = append(labels, item.Label)
		}
	}
	return labels
}

func TestTrayMenu(t *testing.T) {
	b, host := newScene(t), &fakeHost{}
	tray := &tray{host: host, idle: theme.HomeIcon(), waiting: theme.WarningIcon(), popup: b.popup}
	tray.show(standing{})
	if want := []string{"Ask Delta…", "Nothing to undo", "Quit"}; !slices.Equal(host.labels(), want) || host.icon != tray.idle {
		t.Errorf("the idle menu is %q", host.labels())
	}

	now := standing{questions: []client.Question{*parked(2).Question}, last: &client.Run{ID: "r0", Summary: "Write\na file"}}
	tray.show(now)
	if want := []string{"Ask Delta…", "Review: Move 2 files", "Undo: Write a file", "Quit"}; !slices.Equal(host.labels(), want) || host.icon != tray.waiting {
		t.Errorf("the menu is %q", host.labels())
	}
	menu := host.menu
	if tray.show(now); host.menu != menu {
		t.Error("an unchanged menu was replaced")
	}

	menu.Items[2].Action()
	b.finish(b.expect("approval q1"), parked(2))
	b.shows("sort", "/d/1.txt", "[Approve]")
	menu.Items[3].Action()
	b.expect("undo r0")
}
