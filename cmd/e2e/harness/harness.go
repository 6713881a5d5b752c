// Package harness lets tests drive the built binaries in a throwaway home.
package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Binary returns the path of a program that `make build` leaves in bin.
func Binary(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "bin", name)
	// Looking at the file also makes Go's test cache depend on it.
	if _, err := os.Stat(path); err != nil {
		Missing(t, "bin/"+name, "make build")
	}
	return path
}

// Missing ends a test that lacks a real part: it fails in CI, and skips elsewhere.
func Missing(t testing.TB, part, howToGet string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing; get it with: %s", part, howToGet)
	}
	t.Skipf("%s is missing; get it with: %s", part, howToGet)
}

// Home is a user who has just installed Delta.
type Home struct {
	Dir string
	// Env is the whole environment of the commands; tests append to it.
	Env []string
	t   testing.TB
}

// NewHome makes an empty home folder. A daemon started in it stops with the test.
func NewHome(t testing.TB) *Home {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	h := &Home{Dir: dir, t: t, Env: []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "DELTA_SETUP_PROBE=none"}}
	stop := h.Command("stop")
	t.Cleanup(func() {
		if out, err := stop.CombinedOutput(); err != nil {
			t.Errorf("delta stop: %v: %s", err, out)
		}
	})
	return h
}

// Path returns a path inside the home folder.
func (h *Home) Path(rel string) string { return filepath.Join(h.Dir, rel) }

// Write makes a file, and its folders, inside the home folder.
func (h *Home) Write(rel, content string) {
	h.t.Helper()
	err := os.MkdirAll(filepath.Dir(h.Path(rel)), 0o755)
	if err = errors.Join(err, os.WriteFile(h.Path(rel), []byte(content), 0o644)); err != nil {
		h.t.Fatal(err)
	}
}

// Command prepares a run of delta, with no terminal.
func (h *Home) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary(h.t, "delta"), args...)
	cmd.Dir, cmd.Env = h.Dir, h.Env
	return cmd
}

// Run runs delta, checks its exit status, and returns what it printed.
func (h *Home) Run(wantStatus int, args ...string) (stdout, stderr string) {
	h.t.Helper()
	var out, errOut bytes.Buffer
	cmd := h.Command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantStatus {
		h.t.Fatalf("delta %q: want status %d, got %v\n%s%s", args, wantStatus, err, &out, &errOut)
	}
	return out.String(), errOut.String()
}

// JSON runs delta with --json, and decodes the one value that it prints.
func JSON[T any](h *Home, wantStatus int, args ...string) T {
	h.t.Helper()
	stdout, _ := h.Run(wantStatus, append([]string{"--json"}, args...)...)
	var value T
	if err := json.Unmarshal([]byte(stdout), &value); err != nil {
		h.t.Fatalf("delta %q printed %q: %v", args, stdout, err)
	}
	return value
}
