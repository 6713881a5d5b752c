package sandbox

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	llsyscall "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"delta/core/capability"
	"delta/core/sandbox/sandboxtest"
)

// probe returns how each try ended, and what the worker said was missing.
func probe(t *testing.T, program string, lacking ...string) (tries string, missing []string) {
	file := filepath.Join(t.TempDir(), "script")
	must(t, os.WriteFile(file, []byte("#!/bin/sh\necho 'exec: ran' >&2\n"), 0o755))
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer server.Close()
	cmd := exec.CommandContext(t.Context(), program, append([]string{file, fmt.Sprint(server.Addr().(*net.TCPAddr).Port)}, lacking...)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	stdin, err := cmd.StdinPipe()
	must(t, err)
	must(t, gob.NewEncoder(stdin).Encode(order{Limits: DefaultLimits(), Program: &Program{Source: "def run(args): pass"}}))
	if err := cmd.Run(); err != nil {
		t.Fatal(err, &stderr)
	}
	var said utterance
	must(t, gob.NewDecoder(&stdout).Decode(&said))
	return stderr.String(), said.End.Missing
}

func TestEachLayerConfinesAndAMissingOneIsNamed(t *testing.T) {
	program := filepath.Join(t.TempDir(), "probe")
	must(t, sandboxtest.Build("probe", program))
	const (
		noLandlock, noSeccomp = "landlock_create_ruleset", "seccomp"
		// seccomp answers EPERM, and Landlock EACCES.
		bySeccomp = "read: operation not permitted\ncreate: operation not permitted\nchmod: operation not permitted\nsocket: operation not permitted\nexec: operation not permitted\n"
	)
	check := func(t *testing.T, wantTries string, wantMissing []string, lacking ...string) {
		if tries, missing := probe(t, program, lacking...); tries != wantTries || !slices.Equal(missing, wantMissing) {
			t.Errorf("missing %v, want %v; tried:\n%swant:\n%s", missing, wantMissing, tries, wantTries)
		}
	}
	t.Run("neither", func(t *testing.T) {
		check(t, "read: <nil>\ncreate: <nil>\nchmod: <nil>\nsocket: <nil>\nconnect: <nil>\nexec: ran\n", []string{"Landlock", "seccomp"}, noLandlock, noSeccomp)
	})
	t.Run("seccomp alone", func(t *testing.T) { check(t, bySeccomp, []string{"Landlock"}, noLandlock) })
	version, err := llsyscall.LandlockGetABIVersion()
	t.Logf("this kernel's Landlock: version %d, %v", version, err)
	t.Run("this kernel", func(t *testing.T) {
		if err != nil {
			check(t, bySeccomp, []string{"Landlock"})
		} else {
			check(t, bySeccomp, nil)
		}
	})
	t.Run("Landlock alone", func(t *testing.T) {
		if version < 4 {
			t.Skip("it needs Landlock with network rules, from Linux 6.7")
		}
		check(t, "read: permission denied\ncreate: permission denied\nchmod: <nil>\nsocket: <nil>\nconnect: permission denied\nexec: permission denied\n", []string{"seccomp"}, noSeccomp)
	})
}

func TestOneHugeAllocationStopsNearTheLimit(t *testing.T) {
	box := Sandbox{Worker: workerPath, Limits: DefaultLimits()}
	w, err := box.start(t.Context(), nil, order{Program: &Program{Source: "def run(args): return len(list(range(100000000)))"}})
	must(t, err)
	if said := new(utterance); w.hear(said) == nil {
		t.Errorf("it ended by itself: %+v", said.End)
	}
	says(t, w.causeOfDeath(t.Context()), "memory limit")
	if peak := w.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10; peak > int64(box.Limits.MemoryMiB) {
		t.Errorf("it took %d MiB", peak)
	}
}

func TestAWorkerDoesNotOutliveAKilledDelta(t *testing.T) {
	const asDelta = "TEST_AS_DELTA_WITH_WORKER"
	if path := os.Getenv(asDelta); path != "" {
		box := Sandbox{Worker: path, Limits: DefaultLimits()}
		box.Limits.CPU = 10 * time.Minute
		w, err := box.start(t.Context(), nil, order{Program: &Program{Source: "def run(args):\n    x = fs.exists('x')\n    while True: max(range(1<<31))"}})
		must(t, err)
		must(t, w.hear(new(utterance)))
		must(t, w.tell(capability.Result{}))
		fmt.Println(w.cmd.Process.Pid)
		t.Fatal(w.hear(new(utterance)))
	}
	delta := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	delta.Env = append(os.Environ(), asDelta+"="+workerPath, sandboxtest.Built+"="+workerPath)
	stdout, err := delta.StdoutPipe()
	must(t, err)
	must(t, delta.Start())
	var pid int
	_, err = fmt.Fscan(stdout, &pid)
	must(t, err)
	worker, err := unix.PidfdOpen(pid, 0)
	must(t, err)
	defer unix.Close(worker)
	must(t, delta.Process.Kill())
	says(t, delta.Wait(), "killed")
	ended, err := 0, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		ended, err = unix.Poll([]unix.PollFd{{Fd: int32(worker), Events: unix.POLLIN}}, 60_000)
	}
	if ended != 1 {
		t.Error("the worker lives on", err, unix.PidfdSendSignal(worker, unix.SIGKILL, nil, 0))
	}
}
