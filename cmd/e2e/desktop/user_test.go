package desktop

import (
	"encoding/json"
	"image"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"delta/app/api"
	"delta/cmd/e2e/harness"
)

const hotkey = "ctrl+shift+d"

// user has just installed Delta, and sits at a desktop.
type user struct {
	*Rig
	home *harness.Home
	t    *testing.T
}

func newUser(t *testing.T) *user {
	t.Helper()
	harness.Binary(t, "delta-desktop")
	u := &user{Rig: NewRig(t), home: harness.NewHome(t), t: t}
	u.home.Env = append(u.home.Env, u.Env...)
	t.Cleanup(func() {
		log, _ := os.ReadFile(u.home.Path(".delta/logs/delta.log"))
		stderr, _ := os.ReadFile(u.home.Path(".delta/logs/stderr.txt"))
		noFaults(t, string(log)+string(stderr))
	})
	return u
}

// noFaults looks for what Fyne only logs, such as a widget touched off its thread.
func noFaults(t *testing.T, log string) {
	t.Helper()
	for _, fault := range []string{"Error in Fyne call thread", "Fyne error", "panic:"} {
		if i := strings.Index(log, fault); i >= 0 {
			t.Errorf("the log has a fault: %.1500s", log[i:])
		}
	}
}

func (u *user) launch(env ...string) *Process {
	u.t.Helper()
	cmd := exec.Command(harness.Binary(u.t, "delta-desktop"))
	cmd.Dir, cmd.Env = u.home.Dir, slices.Concat(u.home.Env, env)
	app := u.Start(cmd)
	u.t.Cleanup(func() {
		app.Stop()
		noFaults(u.t, app.Output())
	})
	return app
}

// launchInTray starts a tray and the app, and waits for its icon.
func (u *user) launchInTray(env ...string) *Process {
	u.t.Helper()
	u.StartTray()
	app := u.launch(env...)
	u.AwaitIcon()
	return app
}

// summon presses a hotkey until the popup is up: the icon can come before the key is grabbed.
func (u *user) summon(key string) (popup string) {
	u.t.Helper()
	u.Await("the popup", func() bool {
		u.Key(key)
		return u.Window("Delta") != ""
	})
	return u.AwaitFocus("Delta")
}

func (u *user) ask(goal string) {
	u.t.Helper()
	u.Type(goal)
	u.Key("Return")
}

func (u *user) hide() {
	u.t.Helper()
	u.Key("Escape")
	u.Await("the popup to hide", func() bool { return u.Window("Delta") == "" })
}

// clickLastButton clicks the button in the popup's bottom right corner, once it is armed.
func (u *user) clickLastButton(popup string) {
	u.t.Helper()
	u.awaitArmed(popup)
	u.Click(popup, u.Size(popup).Sub(image.Pt(50, 26)))
}

// awaitArmed waits for the hint of a chord, which shows only while its button takes a press.
func (u *user) awaitArmed(popup string) {
	u.t.Helper()
	u.See(popup, "Alt+")
}

func (u *user) awaitExit(app *Process) {
	u.t.Helper()
	u.Await("the app to exit", app.Ended)
	if status := app.ProcessState.ExitCode(); status != 0 {
		u.t.Fatalf("it exited with status %d: %s", status, app.Output())
	}
}

func (u *user) status() api.Status {
	u.t.Helper()
	var status api.Status
	out, _ := u.home.Command("--json", "status").Output() // it exits 1 when nothing runs
	if err := json.Unmarshal(out, &status); err != nil {
		u.t.Fatalf("delta status printed %q: %v", out, err)
	}
	return status
}
