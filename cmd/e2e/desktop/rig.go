// Package desktop is a private headless desktop, and the tests that use delta-desktop on it.
//
// It has an X server, a session bus that can start no service, a window manager
// and, if asked, a tray. Tests press its keys and read its screen as a person would.
package desktop

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"delta/cmd/e2e/harness"
)

// patience is how long anything may take on a busy machine.
const patience = time.Minute

// Rig is one desktop. Everything on it ends with the test.
type Rig struct {
	// Env is what a program needs, beside HOME and PATH, to appear on this desktop.
	Env []string
	t   testing.TB
	dir string
	bus *dbus.Conn
}

// NewRig starts a desktop of 1280 by 800 with no tray.
func NewRig(t testing.TB) *Rig {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the test desktop needs Linux")
	}
	need(t, "Xvfb", "dbus-daemon", "openbox", "xdotool", "xprop", "import", "tesseract")
	dir, err := os.MkdirTemp("", "rig") // short, because a socket's path holds 108 bytes
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	r := &Rig{t: t, dir: dir}
	r.Env = []string{"XDG_RUNTIME_DIR=" + dir, "XDG_SESSION_TYPE=x11", "NO_AT_BRIDGE=1", "LANGUAGE=en_US", "FYNE_THEME=light", "DBUS_SESSION_BUS_ADDRESS=" + r.busAddress()}

	// Xvfb picks a free display, and prints its number once it is ready.
	screen := r.Start(r.command("Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"))
	r.Await("the X server", func() bool {
		for line := range strings.Lines(screen.Output()) {
			var display int
			if _, err := fmt.Sscanf(line, "%d\n", &display); err == nil {
				r.Env = append(r.Env, fmt.Sprint("DISPLAY=:", display))
				return true
			}
		}
		return false
	})
	r.startBus()
	r.Start(r.command("openbox", "--sm-disable"))
	r.Await("the window manager", func() bool {
		out, _ := r.try("xprop", "-root", "_NET_SUPPORTING_WM_CHECK")
		return strings.Contains(out, "window id")
	})
	return r
}

func need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			harness.Missing(t, program, "make test")
		}
	}
}

func (r *Rig) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	// tesseract's threads only slow it down when cores are few.
	cmd.Env = append([]string{"HOME=" + r.dir, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "OMP_THREAD_LIMIT=1"}, r.Env...)
	return cmd
}

func (r *Rig) try(name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := r.command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %q: %w: %s", name, args, err, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (r *Rig) run(name string, args ...string) string {
	r.t.Helper()
	out, err := r.try(name, args...)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

// Await fails the test unless a condition comes true.
func (r *Rig) Await(what string, condition func() bool) {
	r.t.Helper()
	if !eventually(condition) {
		r.t.Fatalf("gave up waiting for %s", what)
	}
}

func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Process is a program running on the desktop.
type Process struct {
	*exec.Cmd
	log   string
	ended chan struct{}
}

// Start runs a program until it ends or the test does.
func (r *Rig) Start(cmd *exec.Cmd) *Process {
	r.t.Helper()
	log, err := os.CreateTemp(r.dir, "*.log")
	if err != nil {
		r.t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	p := &Process{Cmd: cmd, log: log.Name(), ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		_ = cmd.Wait() // the status stays in ProcessState
	}()
	r.t.Cleanup(func() {
		if out := p.Output(); r.t.Failed() && out != "" && p.Ended() {
			r.t.Logf("%s has ended, and printed:\n%.3000s", filepath.Base(cmd.Path), out)
		}
		p.Stop()
	})
	return p
}

// Stop asks the program to end, and kills it if it won't.
func (p *Process) Stop() {
	_ = p.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.ended:
	case <-time.After(patience / 3):
		_ = p.Process.Kill()
		<-p.ended
	}
}

// Ended says whether the program has exited.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Output is all that the program has printed.
func (p *Process) Output() string {
	out, _ := os.ReadFile(p.log)
	return string(out)
}
