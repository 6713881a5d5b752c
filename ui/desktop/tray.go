package desktop

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"delta/app/client"
)

const (
	questionsInMenu = 5
	// runsSearched is how far back the menu looks for something to undo.
	runsSearched = 200
)

// trayHost is the part of Fyne's desktop app that shows an icon.
type trayHost interface {
	SetSystemTrayMenu(*fyne.Menu)
	SetSystemTrayIcon(fyne.Resource)
}

// standing is what waits for the owner, and what can be taken back.
type standing struct {
	questions []client.Question
	// last is the latest run whose changes still stand, or nil.
	last *client.Run
}

func fetchStanding(ctx context.Context, core Core) (standing, error) {
	questions, err := core.Approvals(ctx)
	if err != nil {
		return standing{}, err
	}
	runs, err := core.History(ctx, runsSearched)
	now := standing{questions: questions}
	if i := slices.IndexFunc(runs, func(run client.Run) bool { return run.Undoable }); i >= 0 {
		now.last = &runs[i]
	}
	return now, err
}

// tray is the icon and its menu. Nothing is approved from the menu: it opens the preview.
type tray struct {
	host          trayHost
	idle, waiting fyne.Resource
	popup         *popup
	quit          func()
	// drawn identifies the menu that is showing. Replacing one closes it under the pointer.
	drawn string
}

func (t *tray) show(now standing) {
	var drawn strings.Builder
	item := func(label, id string, act func()) *fyne.MenuItem {
		drawn.WriteString(label + id)
		return fyne.NewMenuItem(menuLabel(label), func() {
			t.popup.show()
			act()
		})
	}
	items := []*fyne.MenuItem{item("Ask Delta…", "", func() {}), fyne.NewMenuItemSeparator()}
	for _, q := range slices.Backward(now.questions[max(0, len(now.questions)-questionsInMenu):]) {
		items = append(items, item("Review: "+q.Summary, q.ID, func() { t.popup.session.review(q.ID) }))
	}
	if more := len(now.questions) - questionsInMenu; more > 0 {
		oldest := now.questions[0].ID
		items = append(items, item(fmt.Sprintf("Review the oldest of %d more", more), oldest, func() { t.popup.session.review(oldest) }))
	}
	undo := &fyne.MenuItem{Label: "Nothing to undo", Disabled: true}
	if run := now.last; run != nil {
		undo = item("Undo: "+run.Summary, run.ID, func() { t.popup.session.undo(run.ID, run.Goal) })
	}
	items = append(items, undo, fyne.NewMenuItemSeparator(), &fyne.MenuItem{Label: "Quit", IsQuit: true, Action: t.quit})
	if drawn.String() == t.drawn {
		return
	}
	t.drawn = drawn.String()
	t.host.SetSystemTrayMenu(fyne.NewMenu("Delta", items...))
	if len(now.questions) > 0 {
		t.host.SetSystemTrayIcon(t.waiting)
	} else {
		t.host.SetSystemTrayIcon(t.idle)
	}
}

func menuLabel(label string) string {
	label = oneLine(label, 60)
	if runtime.GOOS == "darwin" {
		return label
	}
	return strings.ReplaceAll(label, "_", "__") // in a D-Bus menu, one underscore marks a shortcut
}
