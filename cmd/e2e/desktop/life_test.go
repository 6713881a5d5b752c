package desktop

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"delta/app/api"
	"delta/cmd/e2e/harness"
)

func TestWithNoDisplayItSaysWhatIsWrong(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only X11 can lack a display")
	}
	for setting, want := range map[string]string{
		"DISPLAY=":                  "DISPLAY is not set",
		"DISPLAY=not-a-display":     `display "not-a-display" can't be opened`,
		"WAYLAND_DISPLAY=wayland-0": "no XWayland",
	} {
		cmd := exec.Command(harness.Binary(t, "delta-desktop"))
		cmd.Env = []string{"HOME=" + t.TempDir(), setting}
		out, _ := cmd.CombinedOutput()
		if said := string(out); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(said, want) || strings.Count(said, "\n") != 1 {
			t.Errorf("with %s: %v, and it said: %s", setting, cmd.ProcessState, said)
		}
	}
}

func TestWithNoTrayAWindowOpens(t *testing.T) {
	u := newUser(t)
	app := u.launch()
	u.See(u.AwaitFocus("Delta"), "no tray")
	u.Shot("12-no-tray")
	u.hide()
	u.summon(hotkey)
	u.Key("alt+F4")
	u.awaitExit(app)
}

func TestWithNoSessionBusAWindowOpens(t *testing.T) {
	u := newUser(t)
	u.home.Env = append(u.home.Env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+u.home.Path("no-bus"))
	app := u.launch()
	u.See(u.AwaitFocus("Delta"), "no tray")
	u.home.Run(0, "stop")
	u.awaitExit(app)
}

func TestASecondLaunchRaisesTheFirst(t *testing.T) {
	for _, headless := range []bool{false, true} {
		t.Run(fmt.Sprint("headless daemon ", headless), func(t *testing.T) {
			u := newUser(t)
			u.home.Write("Downloads/a.txt", "a")
			if headless {
				u.home.Run(0, "start", "--headless")
			}
			first := u.launchInTray()
			if isDaemon := u.status().PID == first.Process.Pid; isDaemon == headless {
				t.Errorf("the daemon is %+v, and the app is process %d", u.status(), first.Process.Pid)
			}
			if u.Window("Delta") != "" {
				t.Error("the popup opened unasked")
			}
			u.awaitExit(u.launch())
			popup := u.AwaitFocus("Delta")
			u.ask("sort ~/Downloads by type")
			u.See(popup, "Nothing has changed yet")

			u.home.Run(0, "approve", harness.JSON[[]api.Question](u.home, 0, "approvals")[0].ID)
			u.See(popup, "Done: Move", "Undo")

			u.home.Run(0, "stop")
			u.awaitExit(first)
		})
	}
}

func TestStartAndRestartRunTheTrayApp(t *testing.T) {
	u := newUser(t)
	u.StartTray()
	for _, command := range []string{"start", "restart"} {
		u.home.Run(0, command)
		if status := u.status(); !status.Desktop {
			t.Fatalf("after %s, the daemon is %+v", command, status)
		}
		u.summon(hotkey)
		u.hide()
	}
}

func TestHotkeyFaultsAreNamed(t *testing.T) {
	u := newUser(t)
	u.home.Write(".delta/.env", "DELTA_HOTKEY=ctrl + alt + 1\n")
	u.launchInTray()
	u.Key("Num_Lock")
	u.summon("ctrl+alt+1")
	u.hide()

	// Another data folder makes another Delta.
	for i, c := range [][2]string{{"Ctrl+Alt+1", "another program has taken"}, {"Ctrl+Banana", "is not a letter"}} {
		other := u.launch("DELTA_DATA_DIR="+u.home.Path(fmt.Sprint("other", i)), "DELTA_HOTKEY="+c[0])
		u.See(u.AwaitFocus("Delta"), "The hotkey is off", c[1])
		u.Shot(fmt.Sprint("13-hotkey-fault-", i))
		other.Stop()
		u.awaitExit(other)
	}
}

// The linter checks each import; this checks what they add up to.
func TestOnlyTheDesktopFaceLinksFyne(t *testing.T) {
	list := exec.Command("go", "list", "-e", "-test", "-f", `{{.ImportPath}}:{{join .Deps " "}}`, "./...")
	list.Dir = harness.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	var linking []string
	for line := range strings.Lines(string(out)) {
		name, deps, _ := strings.Cut(line, ":")
		app := strings.HasPrefix(name, "delta/cmd/delta-desktop")
		if strings.Contains(deps, "fyne.io/") {
			linking = append(linking, name)
			if !app && !strings.HasPrefix(name, "delta/ui/desktop") {
				t.Errorf("%s links Fyne, so it needs a C compiler and a display", name)
			}
		}
		if strings.Contains(deps, "golang.design/x/hotkey") && !app && name != "delta/ui/desktop/hotkey" {
			t.Errorf("%s links the hotkey library, which panics with no display", name)
		}
	}
	if !slices.Contains(linking, "delta/cmd/delta-desktop") {
		t.Errorf("the check is blind: it finds Fyne only in %q", linking)
	}
}
