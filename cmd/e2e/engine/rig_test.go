package engine

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"delta/app/api"
	"delta/app/client"
	"delta/app/config"
	"delta/app/models"
	"delta/cmd/e2e/harness"
	"delta/cmd/e2e/parts"
	"delta/core/llm"
)

const modelName = "SmolLM2-135M-Instruct-Q8_0"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Since(start) > 3*time.Minute {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// rig is a home with the real llama-server and model, behind a script that notes each start.
type rig struct {
	*harness.Home
	t      *testing.T
	folder config.Folder
	// skipped is how far the clock of set is ahead.
	skipped atomic.Int64
}

// bare returns a home with no model, and no way to the session bus of whoever runs the tests.
func bare(t *testing.T) *rig {
	home := harness.NewHome(t)
	home.Env = append(home.Env, "LLAMA_ARG_THREADS=1", "DBUS_SESSION_BUS_ADDRESS=unix:path="+home.Path("no-bus"))
	return &rig{Home: home, t: t, folder: config.Folder(home.Path(".delta"))}
}

// newRig gives the server flags besides Delta's, and has it always pick the likeliest token.
func newRig(t *testing.T, flags ...string) *rig {
	r := bare(t)
	r.Write("llama", fmt.Sprintf("#!/bin/sh\necho $$ >>'%s'\nexec '%s' \"$@\" --temp 0 %s\n", r.Path("starts"), parts.LlamaServer(t), strings.Join(flags, " ")))
	must(t, os.Chmod(r.Path("llama"), 0o755))
	r.setting(config.LlamaServer, r.Path("llama"))
	r.setting(config.LocalModel, parts.ChatModel(t))
	return r
}

func (r *rig) setting(name, value string) {
	r.t.Helper()
	must(r.t, config.Set(r.folder, name, value))
}

// starts lists the pid of each server that was started.
func (r *rig) starts() (pids []int) {
	data, _ := os.ReadFile(r.Path("starts"))
	for field := range strings.FieldsSeq(string(data)) {
		pid, err := strconv.Atoi(field)
		must(r.t, err)
		pids = append(pids, pid)
	}
	return pids
}

// server checks how many servers have started, and returns the last.
func (r *rig) server(starts int) *process.Process {
	r.t.Helper()
	pids := r.starts()
	if len(pids) != starts {
		r.t.Fatalf("%d servers were started, want %d", len(pids), starts)
	}
	return &process.Process{Pid: int32(pids[starts-1])}
}

func running(p *process.Process) bool {
	if errors.Is(syscall.Kill(int(p.Pid), 0), syscall.ESRCH) {
		return false
	}
	state, err := p.Status()
	return err == nil && !slices.Contains(state, process.Zombie)
}

func (r *rig) awaitEnd(p *process.Process) {
	r.t.Helper()
	await(r.t, "a process to end", func() bool { return !running(p) })
}

func (r *rig) kill(p *process.Process) {
	r.t.Helper()
	must(r.t, p.Kill())
	r.awaitEnd(p)
}

type status struct {
	api.Status
	api.ModelStatus
}

func (r *rig) status() status {
	r.t.Helper()
	return harness.JSON[status](r.Home, 0, "status")
}

// warmDaemon starts a daemon, and does what the popup does as it opens.
func (r *rig) warmDaemon() {
	r.t.Helper()
	r.Run(0, "start", "--headless")
	must(r.t, client.New(r.folder, nil).Warm(r.t.Context()))
}

// set stands for one Delta process, for tests that must act in mid-request or move the clock.
func (r *rig) set() *models.Set {
	for _, name := range []string{config.LocalModel, config.LlamaServer, config.ContextTokens} {
		r.t.Setenv(name, "")
	}
	r.t.Setenv("HOME", r.Dir)
	r.t.Setenv("LLAMA_ARG_THREADS", "1")
	set := &models.Set{Folder: r.folder, Keeper: harness.Binary(r.t, "delta"),
		Now: func() time.Time { return time.Unix(0, r.skipped.Load()) }}
	r.t.Cleanup(set.Close)
	return set
}

func (r *rig) local(set *models.Set) *models.Local {
	settings, err := config.Load(r.folder)
	must(r.t, err)
	return set.Local(settings)
}

func say(words string, tokens int) llm.Request {
	return llm.Request{Messages: []llm.Message{{Role: llm.User, Text: words}}, MaxTokens: tokens}
}

func (r *rig) chat(model llm.Provider) error {
	_, err := model.Chat(r.t.Context(), say("Hi", 1), nil)
	return err
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Fatalf("got %v, want one line with %q", err, part)
		}
	}
}
