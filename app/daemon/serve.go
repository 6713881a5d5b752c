package daemon

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"delta/app/api"
	"delta/app/config"
	"delta/app/logging"
)

const (
	// lockPatience outlasts a client that is only checking whether the lock is free.
	lockPatience = 200 * time.Millisecond
	// stopPatience is how long requests get to wind up. An apply that needs
	// longer is finished or taken back by the next start.
	stopPatience = 20 * time.Second
	minTokenSize = 26
)

// ErrRunning is Serve's error when the data folder already has a daemon.
var ErrRunning = errors.New("another Delta is already running; `delta stop` ends it")

// Serve runs the daemon until ctx ends or a client stops it, and then returns nil.
// It calls ready, if not nil, once the socket takes requests.
func Serve(ctx context.Context, opts Options, ready func()) error {
	if err := opts.Folder.Create(); err != nil {
		return err
	}
	lock, err := claim(ctx, opts.Folder)
	if err != nil {
		return err
	}
	defer lock.Close()
	slog.SetDefault(logging.New(opts.Folder))
	if err := serve(ctx, opts, ready); err != nil {
		slog.Error("daemon failed", "error", err)
		return err
	}
	slog.Info("daemon stopped")
	return nil
}

func claim(ctx context.Context, folder config.Folder) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockPatience)
	defer cancel()
	lock := flock.New(folder.DaemonLock())
	locked, err := lock.TryLockContext(ctx, lockPatience/10)
	if errors.Is(err, context.DeadlineExceeded) {
		locked, err = lock.TryLock() // a busy machine may have slept through every try
	}
	if err != nil {
		return nil, fmt.Errorf("the data folder can't be locked: %w", err)
	}
	if !locked {
		return nil, ErrRunning
	}
	return lock, nil
}

func serve(ctx context.Context, opts Options, ready func()) error {
	core, err := Open(opts)
	if err != nil {
		return err
	}
	defer core.Close()
	token, err := ensureToken(opts.Folder)
	if err != nil {
		return fmt.Errorf("the daemon's token can't be saved: %w", err)
	}
	listener, err := listen(opts.Folder)
	if err != nil {
		return fmt.Errorf("the daemon can't listen: %w", err)
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	errAsked := errors.New("asked to stop")
	mux := http.NewServeMux()
	mux.Handle("/", core)
	status := api.Status{Running: true, PID: os.Getpid(), Desktop: opts.Desktop, Version: opts.Version}
	mux.Handle("GET /v1/status", api.JSON(func(*http.Request) (api.Status, error) { return status, nil }))
	mux.Handle("POST /v1/shutdown", api.JSON(func(*http.Request) (api.Status, error) {
		stop(errAsked)
		return status, nil
	}))
	server := &http.Server{
		Handler:           requireToken(token, mux),
		ReadHeaderTimeout: 10 * time.Second,
		// Stopping cancels every request, which ends goals and event streams.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}

	var running sync.WaitGroup
	var failure error
	running.Go(func() { core.tend(ctx) })
	running.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			failure = err
			stop(err)
		}
	})
	slog.Info("daemon started", "version", opts.Version, "desktop", opts.Desktop)
	if ready != nil {
		ready()
	}

	<-ctx.Done()
	slog.Info("daemon stopping", "cause", context.Cause(ctx))
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
	defer cancel()
	if err := server.Shutdown(patience); err != nil {
		slog.Warn("requests were cut off", "error", err)
		_ = server.Close()
	}
	running.Wait()
	return failure
}

// ensureToken keeps the token across restarts, so that whoever holds it goes on working.
func ensureToken(folder config.Folder) (string, error) {
	data, err := os.ReadFile(folder.Token())
	if token := strings.TrimSpace(string(data)); err == nil && len(token) >= minTokenSize {
		return token, os.Chmod(folder.Token(), 0o600)
	}
	token := rand.Text()
	return token, config.WritePrivate(folder.Token(), token+"\n")
}

// listen needs the daemon's lock: only then is a socket that it finds a dead one.
func listen(folder config.Folder) (net.Listener, error) {
	path := folder.Socket()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if err := folder.CheckSocketFolder(); err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func requireToken(token string, next http.Handler) http.Handler {
	want := []byte("Bearer " + token)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), want) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			api.Fail(w, http.StatusUnauthorized, errors.New("the token is not the one that the daemon started with; end its process and run `delta start`"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
