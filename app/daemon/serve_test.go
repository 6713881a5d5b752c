package daemon

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"delta/app/client"
	"delta/app/config"
	"delta/assets"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newOptions(t *testing.T) Options {
	t.Setenv("HOME", t.TempDir())
	return Options{Folder: config.Folder(filepath.Join(t.TempDir(), "data")), Assets: assets.FS(), Version: "1.2"}
}

// start runs a daemon, and returns a client that can reach nothing else, and a wait for Serve's error.
func start(t *testing.T, opts Options) (*client.Client, func() error) {
	t.Helper()
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- Serve(t.Context(), opts, func() { close(ready) }) }()
	select {
	case <-ready:
	case err := <-ended:
		t.Fatal(err)
	}
	wait := sync.OnceValue(func() error { return <-ended })
	t.Cleanup(func() { must(t, wait()) })
	return client.New(opts.Folder, func() (client.Core, error) { return nil, errors.New("no daemon answered") }), wait
}

func TestOneDaemonServesUntilStopped(t *testing.T) {
	opts := newOptions(t)
	c, wait := start(t, opts)
	if err := Serve(t.Context(), opts, nil); !errors.Is(err, ErrRunning) {
		t.Errorf("a second daemon gave %v", err)
	}
	if status, err := c.Status(t.Context()); err != nil || status != (client.Status{Running: true, PID: os.Getpid(), Version: "1.2"}) {
		t.Errorf("got %+v, %v", status, err)
	}
	for path, want := range map[string]os.FileMode{string(opts.Folder): 0o700, opts.Folder.Token(): 0o600, opts.Folder.Socket(): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: got %v, %v", path, info, err)
		}
	}
	token, _ := os.ReadFile(opts.Folder.Token())
	if was, err := c.Stop(t.Context()); err != nil || !was.Running {
		t.Fatalf("got %+v, %v", was, err)
	}
	must(t, wait())

	// A daemon that was killed leaves its socket behind.
	must(t, os.WriteFile(opts.Folder.Socket(), nil, 0o600))
	if status, err := c.Status(t.Context()); err != nil || status.Running {
		t.Errorf("after stop: got %+v, %v", status, err)
	}
	start(t, opts)
	if again, _ := os.ReadFile(opts.Folder.Token()); string(again) != string(token) {
		t.Error("the token changed with the restart")
	}
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	opts := newOptions(t)
	must(t, opts.Folder.Create())
	must(t, os.WriteFile(opts.Folder.Token(), nil, 0o600)) // an empty one must not become the token
	start(t, opts)
	socket := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", opts.Folder.Socket())
	}}
	for _, route := range []string{"GET /v1/status", "POST /v1/shutdown", "GET /v1/events", "GET /v1/audit", "POST /v1/goals"} {
		for _, header := range []string{"", "Bearer", "Bearer wrong"} {
			method, path, _ := strings.Cut(route, " ")
			req, err := http.NewRequestWithContext(t.Context(), method, "http://localhost"+path, nil)
			must(t, err)
			req.Header.Set("Authorization", header)
			resp, err := socket.RoundTrip(req)
			must(t, err)
			resp.Body.Close()
			if resp.StatusCode != http.StatusUnauthorized {
				t.Errorf("%s with %q: got %s", route, header, resp.Status)
			}
		}
	}
}

func TestALongFolderNameStillGetsASocket(t *testing.T) {
	opts := newOptions(t)
	opts.Folder = config.Folder(opts.Folder.Join(strings.Repeat("long", 30)))
	c, _ := start(t, opts)
	if report, err := c.Verify(t.Context()); err != nil || !report.Valid {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestPopupReachesTheTrayAndStopEndsItsStream(t *testing.T) {
	opts := newOptions(t)
	opts.Desktop = true
	c, _ := start(t, opts)
	events, ended := make(chan client.Event, 1), make(chan error, 1)
	go func() { ended <- c.Events(t.Context(), func(e client.Event) { events <- e }) }()
	must(t, c.Popup(t.Context()))
	if e := <-events; e.Type != client.EventPopup {
		t.Errorf("got %+v", e)
	}
	_, err := c.Stop(t.Context())
	must(t, errors.Join(err, <-ended))
}
