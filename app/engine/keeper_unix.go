//go:build unix

package engine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// KeeperArg, as delta's first argument, makes it a keeper.
const KeeperArg = "engine-keeper"

// Keep runs a server until no process holds a lease, and returns an exit status.
// args are the lease's file, the socket, and the server's command line. Descriptor 3
// is the lock that says that the server lives, and standard error is its log.
func Keep(args []string) int {
	if len(args) < 3 {
		fmt.Fprintln(os.Stderr, "Only Delta itself starts this.")
		return 2
	}
	syscall.CloseOnExec(3)
	alive := os.NewFile(3, "alive")
	defer alive.Close() // before the exit, so that whoever waits for a lease finds the server gone
	defer os.Remove(args[1])
	if err := keep(args[0], alive, args[2:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s%v\n", endMark, err)
		return 1
	}
	return 0
}

func keep(leases string, alive *os.File, command []string) error {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	guard, err := startGuard()
	if err != nil {
		return err
	}
	group := guard.Process.Pid
	kill := func() { _ = syscall.Kill(-group, syscall.SIGKILL) } // it has nothing to save
	defer func() {
		kill()
		_ = guard.Wait()
	}()

	server := exec.Command(command[0], command[1:]...)
	server.Stdout, server.Stderr, server.ExtraFiles = os.Stderr, os.Stderr, []*os.File{alive}
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if err := server.Start(); err != nil {
		return err
	}
	ended, unwanted := make(chan struct{}), make(chan error, 1)
	go func() {
		_ = server.Wait() // ProcessState says how it ended
		close(ended)
	}()
	go func() { unwanted <- lockUntilExit(leases) }()
	select {
	case <-ended:
		return errors.New(server.ProcessState.String())
	case err = <-unwanted:
	case <-stop:
	}
	kill()
	<-ended
	return err
}

// lockUntilExit waits until it alone holds a lock, and keeps it for the life of this process.
func lockUntilExit(path string) error {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	return lock(fd)
}

// lock waits for an exclusive lock that lasts until every copy of the descriptor is closed.
func lock(fd int) error {
	for {
		if err := syscall.Flock(fd, syscall.LOCK_EX); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// startGuard starts a process group that kills itself when this process dies, as in
// `killall -9 delta`. Unlike Pdeathsig, that works on every Unix, follows no thread,
// and reaches a server that a wrapper script has started.
func startGuard() (*exec.Cmd, error) {
	guard := exec.Command("/bin/sh", "-c", "read -r _; kill -s KILL 0")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil { // guard keeps it open until Wait
		return nil, err
	}
	return guard, guard.Start()
}

// detached keeps the keeper out of reach of the terminal, since other commands may be using it.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
