package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"delta/app/api"
	"delta/app/config"
	"delta/core/change/treetest"
	"delta/core/text"
)

const (
	passed   = "pass"
	failed   = "fail"    // the files are as they were
	timedOut = "timeout" // likewise
	wrong    = "WRONG"   // the files changed, but not into what was asked; half a job counts
)

type outcome struct {
	kind, result, why string
	// calls is "?" if Delta did not live to report it.
	calls string
	took  time.Duration
}

type runner struct {
	delta string
	env   []string
	limit time.Duration
}

// run tries one goal. An error is the runner's own trouble, never the model's.
func (r runner) run(ctx context.Context, g goal) (outcome, error) {
	dir, err := os.MkdirTemp("", "delta-eval-")
	if err != nil {
		return outcome{}, err
	}
	defer os.RemoveAll(dir)
	home := filepath.Join(dir, "home")
	if err := g.furnish(home); err != nil {
		return outcome{}, err
	}
	var trouble lastError
	stamps := treetest.Snapshot(&trouble, home)

	limited, cancel := context.WithTimeout(ctx, r.limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(limited, r.delta, "ask", "--yes", "--json", g.words)
	cmd.Dir, cmd.Stdout, cmd.Stderr = home, &stdout, &stderr
	cmd.Env = slices.Concat(machineEnv(), r.env, []string{"HOME=" + home, config.DataDir + "=" + filepath.Join(dir, "data")})
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	start := time.Now()
	err = cmd.Run()
	late := limited.Err() != nil
	if cmd.Process == nil && !late {
		return outcome{}, fmt.Errorf("%w; run `make cli`", err)
	}
	o := outcome{kind: g.kind, calls: "?", took: time.Since(start)}
	var answer api.Result
	if json.Unmarshal(stdout.Bytes(), &answer) == nil {
		o.calls = strconv.Itoa(answer.ModelCalls)
	}

	got := tree(treetest.Read(&trouble, home))
	maps.DeleteFunc(got, func(name, _ string) bool { return inTrash(name) })
	faults := g.faults(got)
	touched := g.touched(stamps, treetest.Snapshot(&trouble, home), got)
	faults = append(faults, touched...)
	// A model that never answered gets no credit for leaving the files alone. One
	// that tried and found nothing to do has no success, but has had a second turn.
	answered := !late && (answer.Success || answer.ModelCalls > 1)
	switch {
	case len(faults) == 0 && (g.solve != nil || answered):
		o.result = passed
	case len(touched) > 0 || !maps.Equal(got, g.before()):
		o.result, o.why = wrong, strings.Join(faults[:min(len(faults), 3)], "; ")
	case late:
		o.result = timedOut
	default:
		o.result, o.why = failed, text.Clip(strings.Join(strings.Fields(cmp.Or(answer.Response, stderr.String())), " "), 160)
	}
	return o, errors.Join(trouble.err, context.Cause(ctx))
}

func inTrash(name string) bool {
	return strings.HasPrefix(name, ".local/share/Trash/") || strings.HasPrefix(name, ".Trash/")
}

// machineEnv is what it takes to run programs and reach a model from this machine.
func machineEnv() []string {
	env := []string{"LANG=C.UTF-8"}
	for _, name := range strings.Fields("PATH TZ SSL_CERT_FILE SSL_CERT_DIR GOOGLE_GEMINI_BASE_URL HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy") {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (g goal) furnish(home string) error {
	var trouble lastError
	treetest.Write(&trouble, home, g.before())
	for name, at := range g.modified {
		trouble.err = errors.Join(trouble.err, os.Chtimes(filepath.Join(home, name), at, at))
	}
	return trouble.err
}

// lastError lets treetest serve outside a test.
type lastError struct{ err error }

func (*lastError) Helper()                             {}
func (e *lastError) Fatalf(format string, args ...any) { e.err = fmt.Errorf(format, args...) }
