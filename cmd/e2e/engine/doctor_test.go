package engine

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"

	"delta/app/api"
	"delta/app/config"
	"delta/cmd/e2e/harness"
	"delta/cmd/e2e/parts"
	"delta/core/llm/llmtest"
	"delta/core/store"
)

// diagnose runs the doctor, and checks one finding and that the exit status follows it.
func (r *rig) diagnose(name, status, words string) {
	r.t.Helper()
	exit, found := 0, false
	if status == api.CheckFail {
		exit = 1
	}
	for _, c := range harness.JSON[[]api.Check](r.Home, exit, "doctor") {
		problem := c.Status == api.CheckWarn || c.Status == api.CheckFail
		if c.Detail == "" || problem != (c.Fix != "") || strings.Contains(c.Detail+c.Fix, "hunter2") {
			r.t.Errorf("got %+v", c)
		}
		if c.Name == name {
			if found = true; c.Status != status || !strings.Contains(c.Detail+" "+c.Fix, words) {
				r.t.Errorf("got %+v, want %s with %q", c, status, words)
			}
		}
	}
	if !found {
		r.t.Errorf("there is no check %q", name)
	}
}

func TestDoctorOnANewMachineOnlyWarnsAndMakesNothing(t *testing.T) {
	r := bare(t)
	r.diagnose("model", "warn", "delta setup")
	if out, _ := r.Run(0, "doctor"); !strings.Contains(out, "Fix: Run `delta setup`.") {
		t.Errorf("got %s", out)
	}
	if left, _ := os.ReadDir(r.Dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestDoctorFindsWhatIsWrongInTheDataFolder(t *testing.T) {
	write := func(path, content string) func(*rig) { return func(r *rig) { r.Write(".delta/"+path, content) } }
	for _, c := range []struct {
		name, status, words string
		harm                func(*rig)
	}{
		{"database", "ok", "chain of", func(*rig) {}},
		{"settings", "fail", "DELTA_PORT must be", write(".env", "DELTA_PORT=hunter2")},
		{"settings", "warn", "DELTA_BRAIN", write(".env", "DELTA_BRAIN=hunter2")},
		{"fallback", "warn", "has no key", write(".env", "DELTA_FALLBACK=gemini")},
		{"rules", "fail", "mine.star", write("policies/mine.star", "def (")},
		{"data folder", "warn", "chmod go-rwx", write(".env", "")},
		{"data folder", "fail", "can't be written", func(r *rig) {
			r.Write("file", "")
			r.Env = append(r.Env, config.DataDir+"="+r.Path("file/data"))
		}},
		{"database", "fail", "damaged", write("delta.db", strings.Repeat("damaged", 1000))},
		{"database", "fail", "breaks at entry 1", func(r *rig) {
			db, err := store.Open(t.Context(), r.folder.Join("delta.db"))
			must(r.t, err)
			defer db.Close()
			triggers, err := store.Strings(t.Context(), db, `SELECT name FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = 'ledger'`)
			must(r.t, err)
			for _, name := range triggers {
				must(r.t, db.Do(t.Context(), "DROP TRIGGER "+name))
			}
			must(r.t, db.Do(t.Context(), `UPDATE ledger SET payload = '{}' WHERE seq = 1`))
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := bare(t)
			r.Run(0, "ext", "run", "disk_space")
			c.harm(r)
			r.diagnose(c.name, c.status, c.words)
		})
	}
}

func TestDoctorReachesHostedModelsWithoutAGeneration(t *testing.T) {
	r := bare(t)
	gemini, requests := r.gemini()
	if r.diagnose("model", "ok", "gemini-flash-latest"); requests.Load() != 1 || len(gemini.Bodies()) > 0 {
		t.Errorf("%d requests, of which %d generate", requests.Load(), len(gemini.Bodies()))
	}
	for status, words := range map[int]string{http.StatusBadRequest: "did not accept the key", http.StatusNotFound: "has no model"} {
		r.Env = append(r.Env, "GOOGLE_GEMINI_BASE_URL="+r.serve(refuse(status)))
		r.diagnose("model", "fail", words)
	}
	r.setting(config.ModelURL, llmtest.NewServer(t).URL)
	r.diagnose("model", "ok", llmtest.ModelName)
	r.setting(config.Model, "other")
	r.diagnose("model", "warn", "does not list other")
	r.setting(config.ModelURL, r.serve(hangUp)+"/v1?key=hunter2")
	r.diagnose("model", "fail", "can't be reached")
	r.setting(config.ModelURL, r.serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }))
	r.diagnose("model", "fail", "ends in /v1")
}

func TestDoctorChecksTheKeyOfARealServer(t *testing.T) {
	r := bare(t)
	r.setting(config.ModelURL, parts.StartLlama(t, parts.ChatModel(t), "--api-key", "right"))
	r.setting(config.ModelKey, "hunter2")
	r.diagnose("model", "fail", "did not accept the key")
	r.setting(config.ModelKey, "right")
	r.diagnose("model", "ok", modelName)
}

func TestDoctorRunsTheLocalModelAndAsksTheEngine(t *testing.T) {
	r := newRig(t)
	r.diagnose("model", "ok", "8,192 tokens")
	if _, stderr := r.Run(0, "doctor"); stderr != "" {
		t.Errorf("it also printed %q", stderr)
	}
	for _, c := range harness.JSON[[]api.Check](r.Home, 0, "doctor") {
		// Which of the two depends on the build and the CPU.
		if c.Name == "engine" && !strings.Contains(c.Detail, "was built without") && !strings.Contains(c.Detail, "and uses") {
			t.Errorf("got %+v", c)
		}
	}
	r.Write("llama", "#!/bin/sh\necho 'libggml.so is missing' >&2\nexit 127\n")
	r.diagnose("engine", "fail", "libggml.so is missing")
	r.setting(config.LlamaServer, "~/nothing")
	r.diagnose("engine", "fail", "is not a program")
	r.setting(config.LocalModel, "~/llama")
	r.diagnose("model", "fail", "not a whole GGUF file")
	r.setting(config.LocalModel, "")
	r.diagnose("engine", "skip", "not needed")
}

// startSaying runs a program until the test ends, and returns its first line.
func startSaying(t *testing.T, r *rig, program string, args ...string) string {
	if _, err := exec.LookPath(program); err != nil {
		harness.Missing(t, program, "make test")
	}
	cmd := exec.Command(program, args...)
	cmd.Env = r.Env
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(line)
}

func TestDoctorOpensTheDisplay(t *testing.T) {
	harness.Binary(t, "delta-desktop")
	r := bare(t)
	r.diagnose("display", "warn", "DISPLAY is not set")
	r.Env = append(r.Env, "DISPLAY=:"+startSaying(t, r, "Xvfb", "-displayfd", "1", "-nolisten", "tcp"))
	r.diagnose("display", "ok", "can open")
	r.Env = append(r.Env, "WAYLAND_DISPLAY=wayland-0")
	r.diagnose("display", "warn", "delta popup")
	r.Env = append(r.Env, "DISPLAY=nonsense")
	r.diagnose("display", "warn", "can't be opened")
}

func TestDoctorLooksForATrayHost(t *testing.T) {
	const watcher = "org.kde.StatusNotifierWatcher"
	r := bare(t)
	r.diagnose("tray", "warn", "no session bus")
	dir, err := os.MkdirTemp("/tmp", "bus") // short enough for a socket
	must(t, err)
	defer os.RemoveAll(dir)
	r.Write("bus.conf", `<busconfig><type>session</type><listen>unix:path=`+filepath.Join(dir, "bus")+`</listen><policy context="default">
<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`)
	address := startSaying(t, r, "dbus-daemon", "--nofork", "--print-address", "--config-file="+r.Path("bus.conf"))
	r.Env = append(r.Env, "DBUS_SESSION_BUS_ADDRESS="+address)
	r.diagnose("tray", "warn", "AppIndicator")

	if _, err := exec.LookPath("status-notifier-watcher"); err != nil {
		harness.Missing(t, "status-notifier-watcher", "make test")
	}
	startSaying(t, r, "sh", "-c", "echo; exec status-notifier-watcher >/dev/null")
	bus, err := dbus.Connect(address)
	must(t, err)
	defer bus.Close()
	object := bus.Object(watcher, "/StatusNotifierWatcher")
	await(t, "the watcher", func() bool {
		_, err := object.GetProperty(watcher + ".IsStatusNotifierHostRegistered")
		return err == nil
	})
	r.diagnose("tray", "warn", "AppIndicator")
	must(t, object.Call(watcher+".RegisterStatusNotifierHost", 0, bus.Names()[0]).Err)
	r.diagnose("tray", "ok", "host")
}
