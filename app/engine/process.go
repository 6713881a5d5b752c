package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"delta/app/config"
	"delta/core/text"
)

const (
	pollEvery = 20 * time.Millisecond
	// endMark starts the line in which the keeper says how the server ended.
	endMark = "llama-server ended: "
)

// site is the files through which processes share the server of one Spec.
type site struct {
	spec             Spec
	dir, socket, log string
}

func siteOf(folder config.Folder, spec Spec) site {
	return site{spec: spec, dir: folder.Join("engine", spec.id()), socket: folder.SocketAt("engine", spec.id(), "s.sock"), log: LogPath(folder)}
}

// LogPath is the log of the server that was started last.
func LogPath(folder config.Folder) string { return folder.Join("logs", "llama-server.log") }

// Loaded reports whether a server for spec is running. It creates nothing.
func Loaded(folder config.Folder, spec Spec) bool { return siteOf(folder, spec).alive() }

func (s site) leases() string { return filepath.Join(s.dir, "leases.lock") }

// life is locked for as long as the keeper or the server lives.
func (s site) life() string { return filepath.Join(s.dir, "alive.lock") }

// turn is locked by whoever is finding or starting the server.
func (s site) turn() string { return filepath.Join(s.dir, "start.lock") }

func (s site) key() string { return filepath.Join(s.dir, "key") }

func (s site) create() error {
	for _, dir := range []string{s.dir, filepath.Dir(s.socket), filepath.Dir(s.log)} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return config.CheckPrivate(filepath.Dir(s.socket))
}

func (s site) alive() bool { return taken(s.life(), (*flock.Flock).TryRLock) }

// taken reports whether another holder keeps try from locking a file.
func taken(path string, try func(*flock.Flock) (bool, error)) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := try(lock)
	return err == nil && !free
}

// leased reports whether any process wants the server. The keeper's own lock is no lease.
func (s site) leased() bool {
	return taken(s.leases(), (*flock.Flock).TryLock) && !taken(s.leases(), (*flock.Flock).TryRLock)
}

func (s site) transport() *http.Transport {
	return &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", s.socket)
	}}
}

// launch needs the turn and a lease, and that no server lives.
func (s site) launch(keeper string) error {
	alive, err := os.OpenFile(s.life(), os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return err
	}
	defer alive.Close()
	if err := lock(int(alive.Fd())); err != nil {
		return err
	}
	for _, path := range []string{s.socket, s.log} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	log, err := os.OpenFile(s.log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	key := rand.Text()
	if err := os.WriteFile(s.key(), []byte(key), 0o600); err != nil {
		return err
	}
	args, env := s.spec.command(s.socket, key)
	cmd := exec.Command(keeper, append([]string{KeeperArg, s.leases(), s.socket}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.ExtraFiles, cmd.SysProcAttr = "/", env, log, []*os.File{alive}, detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // the log says how it ended
	return nil
}

// await returns the server's key once it is ready, or "" if none lives.
func (s site) await(ctx context.Context) (key string, err error) {
	for s.alive() {
		if s.healthy(ctx) {
			key, err := os.ReadFile(s.key())
			return string(key), err
		}
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-time.After(pollEvery):
		}
	}
	return "", nil
}

func (s site) healthy(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://localhost/health", nil)
	if err != nil {
		return false
	}
	response, err := s.transport().RoundTrip(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// lastWords is the end of the server's log, on one line.
func (s site) lastWords() string {
	const tail = 16 << 10
	file, err := os.Open(s.log)
	if err != nil {
		return "it left no log"
	}
	defer file.Close()
	_, _ = file.Seek(-tail, io.SeekEnd) // a shorter log is read whole
	data, _ := io.ReadAll(io.LimitReader(file, tail))
	return summarize(string(data))
}

// summarize picks from a log its first error, which tends to be the cause, and its last lines.
func summarize(log string) string {
	const longestLine, lastLines = 200, 2
	stamp := regexp.MustCompile(`^[\d.]+ ([DIWE]) `)
	var lines []string
	cause := -1
	for line := range strings.Lines(log) {
		line = strings.Join(strings.Fields(line), " ")
		if m := stamp.FindStringSubmatch(line); m != nil {
			if line = line[len(m[0]):]; m[1] == "E" && cause < 0 {
				cause = len(lines)
			}
		}
		if line != "" {
			lines = append(lines, text.Line(text.Clip(line, longestLine)))
		}
	}
	if len(lines) == 0 {
		return "its log is empty"
	}
	start := max(0, len(lines)-lastLines)
	picked := slices.Clone(lines[start:])
	if cause >= 0 && cause < start {
		picked = slices.Insert(picked, 0, lines[cause])
	}
	return "its log says: " + strings.Join(picked, " | ")
}
