// Package desktop is the face of delta-desktop: a tray icon and a popup.
//
// A session holds the state of a goal, and the widgets are redrawn from it. Both
// belong to Fyne's thread, which never waits for I/O: calls to the core run in
// the goroutines of a thread. Text from a model or a file is only ever drawn as text.
package desktop

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"delta/app/client"
	"delta/ui/desktop/keys"
	"delta/ui/desktop/look"
)

// Core is the part of client.Client that this face uses.
type Core interface {
	Ask(ctx context.Context, goal client.Goal, on func(client.Event)) (client.Result, error)
	Answer(ctx context.Context, id string, answer client.Answer, on func(client.Event)) (client.Result, error)
	Undo(ctx context.Context, runID string, on func(client.Event)) (client.Result, error)
	Approvals(ctx context.Context) ([]client.Question, error)
	Approval(ctx context.Context, id string) (client.Question, error)
	History(ctx context.Context, limit int) ([]client.Run, error)
	Events(ctx context.Context, on func(client.Event)) error
	Status(ctx context.Context) (client.Status, error)
	ModelSet() bool
	PlanSetup(ctx context.Context, request client.SetupRequest) (client.SetupPlan, error)
	Setup(ctx context.Context, accept client.SetupRequest, on func(client.Event)) (client.SetupOutcome, error)
	Warm(ctx context.Context) error
}

// Options are what Run needs; all must be set.
type Options struct {
	// Core must reach a running daemon. The app ends when that does.
	Core Core
	// Icons holds delta.png and delta-waiting.png.
	Icons fs.FS
	// Hotkey is the setting as it was typed, and Listen grabs it until ctx ends.
	Hotkey string
	Listen func(ctx context.Context, combo keys.Combo, pressed func()) error
}

// face is the running app.
type face struct {
	Options
	thread *thread
	popup  *popup
	// tray is nil where there can be none.
	tray *tray
	quit func()
	// stale asks for the tray's menu to be fetched again.
	stale chan struct{}
}

// Run shows the app until the owner quits, or ctx or the daemon ends. It must be
// called on the main goroutine.
func Run(ctx context.Context, app fyne.App, opts Options) error {
	idle, err := fs.ReadFile(opts.Icons, "delta.png")
	if err != nil {
		return err
	}
	waiting, err := fs.ReadFile(opts.Icons, "delta-waiting.png")
	if err != nil {
		return err
	}
	app.SetIcon(fyne.NewStaticResource("delta.png", idle))
	app.Settings().SetTheme(look.Theme())

	working, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	f := &face{Options: opts, thread: &thread{ctx: working, post: fyne.Do}, stale: make(chan struct{}, 1)}
	f.quit = func() {
		stopWork()
		app.Quit()
	}
	trayPossible, trayPresent := findTray(ctx)
	f.popup = newPopup(app, newWindow(app, trayPresent), &session{core: opts.Core, thread: f.thread}, armDelay)
	if host, ok := app.(trayHost); ok && trayPossible {
		f.tray = &tray{host: host, idle: app.Icon(), waiting: fyne.NewStaticResource("delta-waiting.png", waiting), popup: f.popup, quit: f.quit}
		f.tray.show(standing{})
	}
	app.Lifecycle().SetOnStarted(func() {
		if !trayPresent {
			f.popup.window.SetCloseIntercept(f.quit)
			f.popup.warn("This desktop has no tray, so Delta opens as a window. Escape hides it, and closing it quits.")
		}
		f.start()
		context.AfterFunc(ctx, func() { f.thread.do(f.quit) })
	})
	app.Run()
	stopWork()
	f.thread.workers.Wait()
	return nil
}

// newWindow makes a borderless window, or with no tray to quit from, an ordinary one.
func newWindow(app fyne.App, borderless bool) fyne.Window {
	if driver, ok := app.Driver().(desktop.Driver); ok && borderless {
		return driver.CreateSplashWindow()
	}
	return app.NewWindow("Delta")
}

func (f *face) start() {
	f.thread.workers.Go(f.listenForHotkey)
	f.thread.workers.Go(f.follow)
	if f.tray != nil {
		f.thread.workers.Go(f.keepTrayCurrent)
	}
}

func (f *face) listenForHotkey() {
	if os.Getenv("WAYLAND_DISPLAY") != "" {
		f.thread.do(func() {
			f.popup.notices = append(f.popup.notices, "Wayland keeps the hotkey from Delta in most windows; bind a key to `delta popup` in your desktop's keyboard settings.")
			f.popup.redraw()
		})
	}
	combo, err := keys.Parse(f.Hotkey)
	if err == nil {
		err = f.Listen(f.thread.ctx, combo, func() { f.thread.do(f.popup.show) })
	}
	if err != nil {
		notice := fmt.Sprintf("The hotkey is off, because %v. Choose another with `delta config set DELTA_HOTKEY Ctrl+Alt+Space`, then run `delta restart`.", err)
		slog.Warn(notice)
		f.thread.do(func() { f.popup.warn(notice) })
	}
}

// follow hears what every face does, and ends the app when the daemon has gone.
func (f *face) follow() {
	ctx := f.thread.ctx
	for {
		f.markStale()
		err := f.Core.Events(ctx, f.hear)
		select {
		case <-ctx.Done():
			return
		case <-time.After(200 * time.Millisecond):
		}
		if status, _ := f.Core.Status(ctx); !status.Running {
			slog.Info("the daemon has stopped, so the tray app ends", "cause", err)
			f.thread.do(f.quit)
			return
		}
	}
}

func (f *face) hear(e client.Event) {
	switch e.Type {
	case client.EventPopup:
		f.thread.do(f.popup.show)
	case client.EventQuestion:
		f.markStale()
	case client.EventResult:
		f.markStale()
		if e.Result != nil {
			f.thread.do(func() { f.popup.session.overhear(*e.Result) })
		}
	}
}

func (f *face) markStale() {
	select {
	case f.stale <- struct{}{}:
	default:
	}
}

func (f *face) keepTrayCurrent() {
	ctx := f.thread.ctx
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.stale:
		}
		if now, err := fetchStanding(ctx, f.Core); err == nil {
			f.thread.do(func() { f.tray.show(now) })
		} else if ctx.Err() == nil {
			slog.Warn("the tray's menu may be out of date", "error", err)
		}
	}
}
