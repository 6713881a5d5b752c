package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"delta/app/config"
	"delta/core/text"
)

const (
	// daemonPatience covers a start or a stop that has a big change set to settle.
	daemonPatience = time.Minute
	pollEvery      = 10 * time.Millisecond
)

// Status describes the daemon. With none running, that is the zero Status and no error.
func (c *Client) Status(ctx context.Context) (Status, error) {
	status, err := decode[Status](c.toDaemon(ctx, http.MethodGet, "/v1/status", nil))
	if errors.Is(err, errNoDaemon) {
		return Status{}, nil
	}
	return status, err
}

// TrayApp returns the path of the delta-desktop beside this program, or "" if
// there is none, or no display for it.
func TrayApp() string {
	self, err := os.Executable()
	if err != nil || (runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "") {
		return ""
	}
	if target, err := filepath.EvalSymlinks(self); err == nil {
		self = target
	}
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), "delta-desktop"))
	if err != nil {
		return ""
	}
	return path
}

// Start launches a daemon, unless one is running, and returns once it answers.
// That is the tray app where TrayApp finds one; else this program, which must be delta.
func (c *Client) Start(ctx context.Context, headless bool) (status Status, launched bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, daemonPatience)
	defer cancel()
	if err := c.folder.Create(); err != nil {
		return status, false, err
	}
	turn := flock.New(c.folder.Join("start.lock"))
	if _, err := turn.TryLockContext(ctx, pollEvery); err != nil {
		return status, false, fmt.Errorf("the data folder can't be locked: %w", err)
	}
	defer turn.Close()
	if status, err = c.settle(ctx); err != nil || status.Running {
		return status, false, err
	}
	exited, err := c.launch(headless)
	if err != nil {
		return status, false, fmt.Errorf("the daemon can't be started: %w", err)
	}
	for !status.Running {
		select {
		case cause := <-exited:
			// It may have lost a race with a daemon that was started by hand.
			if status, err = c.settle(ctx); err != nil || status.Running {
				return status, false, err
			}
			return status, false, cause
		case <-ctx.Done():
			return status, false, c.unanswered(ctx)
		case <-time.After(pollEvery):
			status, _ = c.Status(ctx) // a daemon that fails while it answers also exits
		}
	}
	return status, true, nil
}

// launch starts a daemon that outlives this process. If it exits first, the channel says why.
func (c *Client) launch(headless bool) (<-chan error, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd, advice := exec.Command(self, "start", "--foreground", "--headless"), ""
	if tray := TrayApp(); tray != "" && !headless {
		cmd, advice = exec.Command(tray), "\n`delta start --headless` starts it without the tray app."
	}
	path := c.folder.Join("logs", "stderr.txt")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	stderr, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	// From the root, it keeps no drive from being unmounted.
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = "/", stderr, detached()
	cmd.Env = append(os.Environ(), config.DataDir+"="+string(c.folder))
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() {
		_ = cmd.Wait() // ProcessState says how it ended
		said, _ := os.ReadFile(path)
		cause, _, _ := strings.Cut(strings.TrimSpace(string(said)), "\n")
		if cause == "" {
			cause = cmd.ProcessState.String()
		}
		if strings.Contains(cause, "--headless") {
			advice = ""
		}
		exited <- fmt.Errorf("the daemon did not start: %s%s", text.Clip(cause, 1000), advice)
	}()
	return exited, nil
}

// Stop ends the daemon and waits until it has let go of the data folder. It
// returns the status that the daemon had, which is the zero Status if none ran.
func (c *Client) Stop(ctx context.Context) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, daemonPatience)
	defer cancel()
	was, err := c.settle(ctx)
	if err != nil || !was.Running {
		return was, err
	}
	// Whether it stops shows below; an error here may only mean that another stop came first.
	_, _ = decode[Status](c.toDaemon(ctx, http.MethodPost, "/v1/shutdown", nil))
	for c.claimed() {
		if now, _ := c.Status(ctx); now.Running && now.PID != was.PID {
			break
		}
		if !pause(ctx) {
			return was, c.unanswered(ctx)
		}
	}
	return was, nil
}

// settle is Status, once a daemon that is starting or stopping has done so.
func (c *Client) settle(ctx context.Context) (Status, error) {
	for {
		status, err := c.Status(ctx)
		if _, refused := errors.AsType[refusal](err); refused || status.Running {
			return status, err
		}
		if !c.claimed() {
			return Status{}, nil
		}
		if !pause(ctx) {
			return Status{}, c.unanswered(ctx)
		}
	}
}

// claimed reports whether a daemon holds the data folder. It creates nothing.
func (c *Client) claimed() bool {
	lock := flock.New(c.folder.DaemonLock(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func (c *Client) unanswered(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return fmt.Errorf("the daemon does not answer; see `delta logs`, and end the process that holds %s", text.Path(c.folder.DaemonLock()))
}

func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pollEvery):
		return true
	}
}
