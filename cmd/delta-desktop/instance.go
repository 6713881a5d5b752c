package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"delta/app/client"
	"delta/app/config"
	"delta/app/daemon"
)

const (
	// patience outlasts another Delta that is starting or stopping.
	patience   = 30 * time.Second
	retryEvery = 100 * time.Millisecond
)

// claimOrRaise takes the lock of the one tray app. If another holds it, that one's
// popup is raised and the lock is nil. The daemon's lock won't do, since the
// daemon may be headless.
func claimOrRaise(ctx context.Context, folder config.Folder, core *client.Client) (*flock.Flock, error) {
	if err := folder.Create(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := flock.New(folder.Join("desktop.lock"))
	for {
		if locked, err := lock.TryLock(); err != nil {
			return nil, fmt.Errorf("the data folder can't be locked: %w", err)
		} else if locked {
			return lock, nil
		}
		if core.Popup(ctx) == nil {
			fmt.Println("Delta is already running.")
			return nil, nil
		}
		select {
		case <-ctx.Done():
			return nil, errors.New("the tray app is already running but doesn't answer; run `delta restart`")
		case <-time.After(retryEvery):
		}
	}
}

// host returns once a daemon answers: a running one, or else one in this process.
// The context ends with a daemon of this process, and stop ends that daemon.
func host(ctx context.Context, opts daemon.Options, core *client.Client) (_ context.Context, stop func() error, err error) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(retryEvery) {
		if status, _ := core.Status(ctx); status.Running {
			return ctx, func() error { return nil }, nil
		}
		serving, cancel := context.WithCancel(ctx)
		ready, ended := make(chan struct{}), make(chan error, 1)
		go func() {
			defer cancel()
			ended <- daemon.Serve(serving, opts, func() { close(ready) })
		}()
		select {
		case <-ready:
			return serving, func() error { cancel(); return <-ended }, nil
		case err = <-ended:
		}
		if !errors.Is(err, daemon.ErrRunning) {
			break
		}
	}
	return nil, nil, fmt.Errorf("the tray app can't start: %w", err)
}
