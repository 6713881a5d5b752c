package logging

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"delta/app/config"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFolder(t *testing.T) config.Folder {
	for _, name := range []string{config.LogLevel, config.GeminiKey, config.ModelKey, config.ModelURL} {
		t.Setenv(name, "")
	}
	return config.Folder(t.TempDir())
}

func TestNoKeyReachesTheLog(t *testing.T) {
	folder := newFolder(t)
	keys := []string{"env-hunter2", "old-hunter2", `new"<&/ hunter2`, "url@hunter2"}
	t.Setenv(config.ModelKey, keys[0])
	must(t, config.Set(folder, config.GeminiKey, keys[1]))
	log := New(folder)
	must(t, config.Set(folder, config.GeminiKey, keys[2]))
	must(t, config.Set(folder, config.ModelURL, "http://ann:url%40hunter2@host/v1"))

	for _, key := range keys {
		address := &url.URL{Scheme: "http", Host: "host", User: url.UserPassword("ann", key), RawQuery: "key=" + url.QueryEscape(key)}
		log.With("early", key).Error("refused "+key, "text", key, "error", fmt.Errorf("bad key %q", key), "url", address.String(),
			"header", map[string][]string{"Authorization": {key}}, "body", []byte(key), slog.Group("g", "inner", key), "count", 7)
	}
	data, err := os.ReadFile(folder.Log())
	must(t, err)
	if strings.Contains(string(data), "hunter2") {
		t.Errorf("the log holds a key:\n%s", data)
	}
	for line := range strings.Lines(string(data)) {
		var got struct {
			Msg, Body  string
			Count, PID int
		}
		if err := json.Unmarshal([]byte(line), &got); err != nil || got.Msg != "refused [hidden]" || got.Body != hidden || got.Count != 7 || got.PID != os.Getpid() {
			t.Errorf("got %s, %v", line, err)
		}
	}
	if info, err := os.Stat(folder.Log()); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestTheLevelIsASetting(t *testing.T) {
	folder := newFolder(t)
	must(t, config.Set(folder, config.LogLevel, "warn"))
	log := New(folder)
	log.Info("quiet")
	log.Warn("loud")
	if lines, err := Tail(folder, 9); err != nil || len(lines) != 1 || !strings.Contains(string(lines[0]), "loud") {
		t.Errorf("got %s, %v", lines, err)
	}
}

// Each logger stands for a process: they share nothing but the folder.
func TestManyWritersRotateAndLoseNothing(t *testing.T) {
	folder := newFolder(t)
	const writers, each = 4, 16
	padding := strings.Repeat("x", 100<<10)
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			log := New(folder)
			for range each {
				log.Info("line", "padding", padding)
			}
		})
	}
	all.Wait()
	New(folder).Info("last")

	if files, _ := filepath.Glob(folder.Join("logs", "*.log")); len(files) != 2 {
		t.Errorf("got the files %v, want two", files)
	}
	lines, err := Tail(folder, 1000)
	if err != nil || len(lines) != writers*each+1 || !strings.Contains(string(lines[len(lines)-1]), `"last"`) {
		t.Errorf("got %d lines, %v", len(lines), err)
	}
}

func TestTail(t *testing.T) {
	folder := newFolder(t)
	if lines, err := Tail(folder, 5); err != nil || lines == nil || len(lines) > 0 {
		t.Errorf("with no log: got %#v, %v", lines, err)
	}
	must(t, os.Mkdir(folder.Join("logs"), 0o700))
	must(t, os.WriteFile(folder.Join("logs", "delta-2026-01-01T00-00-00.000.log"), []byte("1\n2\n"), 0o600))
	must(t, os.WriteFile(folder.Log(), []byte("3\n{cut"), 0o600))
	if lines, err := Tail(folder, 3); err != nil || fmt.Sprintf("%s", lines) != `[2 3 {"damaged":"{cut"}]` {
		t.Errorf("got %s, %v", lines, err)
	}
}
