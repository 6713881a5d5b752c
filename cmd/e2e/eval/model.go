package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"delta/app/config"
)

// model is what every goal is run against.
type model struct {
	name string
	env  []string
	stop func()
}

// findModel chooses as Delta does: a server, else Gemini, else the local model.
func findModel(ctx context.Context) (model, error) {
	folder, err := config.FindFolder()
	if err != nil {
		return model{}, err
	}
	s, err := config.Load(folder)
	if err != nil {
		return model{}, err
	}
	m := model{stop: func() {}}
	for _, name := range []string{config.ModelURL, config.Model, config.ModelKey, config.GeminiKey, config.ContextTokens} {
		m.env = append(m.env, name+"="+s.Get(name))
	}
	switch {
	case s.Get(config.ModelURL) != "":
		m.name = cmp.Or(s.Get(config.Model), "the model at "+config.ModelURL)
	case s.Get(config.GeminiKey) != "":
		m.name = cmp.Or(s.Get(config.Model), "Gemini's default model")
	case s.Get(config.LocalModel) != "":
		return serveLocal(ctx, folder, s)
	default:
		return m, errors.New("no model is set; run `bin/delta setup`, or set DELTA_MODEL_URL (such as http://127.0.0.1:8080/v1), " +
			"GEMINI_API_KEY or DELTA_LOCAL_MODEL (a GGUF file)")
	}
	return m, nil
}

// serveLocal loads the local model once for all goals. A shared daemon would
// share its data folder too, and so carry one goal's extensions into the next.
func serveLocal(ctx context.Context, folder config.Folder, s config.Settings) (model, error) {
	file := s.Get(config.LocalModel)
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		file = filepath.Join(os.Getenv("HOME"), rest)
	}
	if _, err := os.Stat(file); err != nil {
		return model{}, fmt.Errorf("the local model can't be read (%w); correct %s", err, config.LocalModel)
	}
	engine := findEngine(folder)
	if engine == "" {
		return model{}, errors.New("llama-server is missing; put it on the PATH, or run `bin/delta setup`")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return model{}, err
	}
	port, key := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), rand.Text()
	listener.Close()

	var log strings.Builder
	server := exec.Command(engine, "--model", file, "--host", "127.0.0.1", "--port", port, "--jinja", "--offline",
		"--parallel", "1", "--ctx-size", cmp.Or(s.Get(config.ContextTokens), "8192"))
	server.Env = append(os.Environ(), "LLAMA_API_KEY="+key)
	server.Stdout, server.Stderr, server.WaitDelay = &log, &log, time.Second
	if err := server.Start(); err != nil {
		return model{}, err
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // it is killed, or its log says why it ended
		close(ended)
	}()
	stop := func() {
		_ = server.Process.Kill()
		<-ended
	}
	address := "http://127.0.0.1:" + port
	if err := awaitHealth(ctx, address, ended); err != nil {
		stop()
		return model{}, fmt.Errorf("%w; its log ends:\n%s", err, log.String()[max(0, log.Len()-600):])
	}
	return model{filepath.Base(file), []string{config.ModelURL + "=" + address + "/v1", config.ModelKey + "=" + key}, stop}, nil
}

// findEngine looks on the PATH, then for one that Delta has installed in the data folder.
func findEngine(folder config.Folder) string {
	found, _ := exec.LookPath("llama-server")
	_ = filepath.WalkDir(string(folder), func(path string, _ fs.DirEntry, _ error) error {
		if found != "" {
			return fs.SkipAll
		}
		if filepath.Base(path) == "llama-server" {
			found, _ = exec.LookPath(path)
		}
		return nil
	})
	return found
}

func awaitHealth(ctx context.Context, address string, ended <-chan struct{}) error {
	client := http.Client{Timeout: 10 * time.Second}
	deadline := time.After(10 * time.Minute)
	for {
		if response, err := client.Get(address + "/health"); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ended:
			return errors.New("llama-server ended before it was ready")
		case <-deadline:
			return errors.New("llama-server did not get ready")
		case <-time.After(200 * time.Millisecond):
		}
	}
}
