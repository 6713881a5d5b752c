package engine

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"delta/app/api"
	"delta/app/config"
	"delta/cmd/e2e/harness"
	"delta/cmd/e2e/parts"
)

const question = "What is the capital of France?"

func TestACommandStartsTheModelOnlyWhenNeededAndEndsIt(t *testing.T) {
	r := newRig(t)
	r.Run(0, "ext", "run", "disk_space")
	if s := r.status(); s.Model != (api.Model{Kind: "local", Name: modelName}) || len(r.starts()) > 0 {
		t.Fatalf("got %+v after %d starts", s, len(r.starts()))
	}
	result := harness.JSON[api.Result](r.Home, 0, "ask", question)
	if running(r.server(1)) {
		t.Error("the server outlived the command")
	}
	if day := r.status().Today; day.Calls != result.ModelCalls || day.PromptTokens == 0 || day.ReplyTokens == 0 || day.Models[0].Model != modelName {
		t.Errorf("got %+v for %+v", day, result)
	}
}

func TestCommandsShareTheDaemonsServer(t *testing.T) {
	r := newRig(t)
	r.warmDaemon()
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			if out, err := r.Command("doctor").CombinedOutput(); err != nil { // it uses no daemon
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	all.Wait()
	if !r.status().Model.Loaded {
		t.Error("a command ended the server under the daemon")
	}
	if log, _ := os.ReadFile(r.folder.Log()); strings.Count(string(log), "the local model is loaded") != 1 {
		t.Errorf("the daemon's log:\n%s", log)
	}
	if log, _ := os.ReadFile(r.folder.Join("logs", "llama-server.log")); strings.Count(string(log), "processing task") != 3 {
		t.Errorf("want three answers from the one server:\n%s", log)
	}
}

func TestCommandsAtOnceLoadOneCopyAndTheLastEndsIt(t *testing.T) {
	r := newRig(t)
	var answers []*json.Decoder
	var quits []func()
	for range 3 {
		shell := r.Command("shell", "--json") // a command that stays until it is told to end
		in, err := shell.StdinPipe()
		must(t, err)
		out, err := shell.StdoutPipe()
		must(t, err)
		must(t, shell.Start())
		quit := sync.OnceFunc(func() { must(t, errors.Join(in.Close(), shell.Wait())) })
		t.Cleanup(quit)
		fmt.Fprintln(in, question)
		answers, quits = append(answers, json.NewDecoder(out)), append(quits, quit)
	}
	for _, answer := range answers {
		var result api.Result
		if must(t, answer.Decode(&result)); !result.Success {
			t.Errorf("got %+v", result)
		}
	}
	for i, quit := range quits {
		if quit(); running(r.server(1)) != (i < 2) {
			t.Errorf("after %d of 3 commands ended, the server's running is %v", i+1, i == 2)
		}
	}
}

func TestTheServerIsPrivate(t *testing.T) {
	r := newRig(t)
	r.Env = append(r.Env, "DELTA_MODEL_KEY=hunter2", "HF_TOKEN=hunter2", "LLAMA_ARG_TOOLS=hunter2")
	r.warmDaemon()
	server := r.server(1)
	args, err := server.CmdlineSlice()
	must(t, err)
	socket := args[slices.Index(args, "--host")+1]
	keys, _ := filepath.Glob(r.folder.Join("engine", "*", "key"))
	key, err := os.ReadFile(keys[0])
	must(t, err)
	keeper, err := server.Parent()
	must(t, err)
	for _, p := range []*process.Process{server, keeper} {
		line, _ := p.Cmdline()
		env, _ := p.Environ()
		if strings.Contains(line, string(key)) || strings.Contains(strings.Join(env, " "), "hunter2") {
			t.Errorf("a key shows in %q, %q", line, env)
		}
	}
	must(t, config.CheckPrivate(filepath.Dir(socket)))
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }}
	for token, want := range map[string]int{"wrong": http.StatusUnauthorized, string(key): http.StatusOK} {
		request, _ := http.NewRequest(http.MethodGet, "http://localhost/props", nil)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := transport.RoundTrip(request)
		must(t, err)
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("got status %d, want %d", response.StatusCode, want)
		}
	}
	r.Run(0, "stop")
	if _, err := os.Stat(socket); err == nil || running(server) {
		t.Error("the server or its socket outlived the daemon")
	}
}

func TestNothingIsLeftAfterKill9(t *testing.T) {
	for _, victims := range []string{"daemon", "keeper", "daemon and keeper"} {
		t.Run(victims, func(t *testing.T) {
			r := newRig(t)
			r.warmDaemon()
			server := r.server(1)
			keeper, err := server.Parent()
			must(t, err)
			family, _ := keeper.Children()
			if strings.Contains(victims, "keeper") {
				r.kill(keeper)
			}
			if strings.Contains(victims, "daemon") {
				r.kill(&process.Process{Pid: int32(r.status().PID)})
			}
			for _, p := range append(family, server, keeper) {
				r.awaitEnd(p)
			}
			r.warmDaemon()
			r.server(2)
		})
	}
}

func TestACommandKilledWhileTheModelLoadsLeavesNothing(t *testing.T) {
	r := newRig(t)
	ask := r.Command("ask", question)
	must(t, ask.Start())
	await(t, "the server", func() bool { return len(r.starts()) > 0 })
	must(t, ask.Process.Kill())
	_ = ask.Wait() // it was killed
	r.awaitEnd(r.server(1))
}

func TestIdleUnloadsButNeverInMidRequest(t *testing.T) {
	r := newRig(t)
	model := r.local(r.set())
	if model.Idle != 10*time.Minute {
		t.Errorf("the default is %v", model.Idle)
	}
	model.Idle = time.Nanosecond
	// A second request starts and ends while the first is under way, which must not unload the model.
	var meanwhile sync.Once
	reply, err := model.Chat(t.Context(), say("Tell me a long story.", 30), func(string) {
		meanwhile.Do(func() { model.CallsTools(t.Context()) })
	})
	if err != nil || reply.Usage.Completion != 30 {
		t.Fatalf("got %+v, %v", reply, err)
	}
	r.awaitEnd(r.server(1))
	must(t, r.chat(model))
	r.server(2)
}

func TestACrashIsFollowedByARestartAndThenByPauses(t *testing.T) {
	r := newRig(t)
	model := r.local(r.set())
	must(t, r.chat(model))
	r.kill(r.server(1))
	if model.CallsTools(t.Context()) {
		t.Error("this model's server says that it can't call tools")
	}
	r.kill(r.server(2))
	wantError(t, r.chat(model), "keeps crashing", "signal: killed", "4 seconds")
	wantError(t, r.chat(model), "keeps crashing")
	r.server(2)
	r.skipped.Add(int64(4 * time.Second))
	must(t, r.chat(model))

	// Once text is out, the request is not sent again.
	var once sync.Once
	_, err := model.Chat(t.Context(), say("Tell me a long story.", 500), func(string) { once.Do(func() { r.kill(r.server(3)) }) })
	wantError(t, err, "the local model broke off")
	must(t, r.chat(model))
	r.server(4)
}

func TestACrashBeforeAnyTextIsNotSeen(t *testing.T) {
	r := newRig(t)
	model := r.local(r.set())
	model.CallsTools(t.Context())
	answered := make(chan error)
	go func() {
		_, err := model.Chat(t.Context(), say(strings.Repeat("one two ", 150), 1), nil)
		answered <- err
	}()
	await(t, "the request to arrive", func() bool { return strings.Contains(r.log(), "processing task") })
	r.kill(r.server(1))
	must(t, <-answered)
}

func (r *rig) log() string {
	log, _ := os.ReadFile(r.folder.Join("logs", "llama-server.log"))
	return string(log)
}

func TestAModelThatCannotLoadIsExplainedAndNotTriedWithoutPause(t *testing.T) {
	r := newRig(t)
	whole := parts.ChatModel(t)
	file, err := os.Open(whole)
	must(t, err)
	defer file.Close()
	start, err := bufio.NewReaderSize(file, 8<<20).Peek(8 << 20)
	must(t, err)
	r.Write("half.gguf", string(start))
	r.setting(config.LocalModel, "~/half.gguf")
	set := r.set()
	for i, pause := range []string{"2 seconds", "4 seconds", "8 seconds"} {
		for range 2 {
			wantError(t, r.chat(r.local(set)), "the local model did not start", "corrupted or incomplete", "exit status 1", "llama-server.log", pause)
		}
		r.server(i + 1)
		r.skipped.Add(int64(2 * time.Second << i))
	}
	r.setting(config.LocalModel, whole)
	must(t, r.chat(r.local(set)))
}

func TestTheWindowIsWithinTheModelsOwnAndBoundsTheReply(t *testing.T) {
	r := newRig(t, "--ignore-eos")
	set := r.set()
	for given, want := range map[string]int{"": 8192, "2048": 2048, "1000000": 8192} {
		r.setting(config.ContextTokens, given)
		if got := r.local(set).Window(t.Context()); got != want || len(r.starts()) > 0 {
			t.Errorf("%q: got %d, want %d and no server", given, got, want)
		}
	}
	r.setting(config.ContextTokens, "512")
	reply, err := r.local(set).Chat(t.Context(), say("Hi", 0), nil)
	if err != nil || !reply.Cut || reply.Usage.Completion != 256 {
		t.Errorf("got %+v, %v", reply.Usage, err)
	}
	for _, want := range []string{"n_slots = 1", "n_ctx = 512", "size limit: 256 MiB", "n_threads = 1 "} {
		if !strings.Contains(r.log(), want) {
			t.Errorf("the server's log lacks %q", want)
		}
	}
	r.setting(config.ContextTokens, "1024")
	must(t, r.chat(r.local(set)))
	if old := (&process.Process{Pid: int32(r.starts()[0])}); running(old) || !running(r.server(2)) {
		t.Error("new settings did not replace the server")
	}
}

func TestThinkingIsOff(t *testing.T) {
	// Qwen's way: a model thinks unless the template closes the block for it.
	template := filepath.Join(t.TempDir(), "thinks.jinja")
	must(t, os.WriteFile(template, []byte(`{% for m in messages %}<|im_start|>{{ m.role }}
{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}{{ m.content }}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% if enable_thinking is defined and enable_thinking is false %}<think></think>{% endif %}{% endif %}`), 0o644))
	for flag, want := range map[string]string{"": "thinking = 0", "--reasoning on": "thinking = 1"} {
		r := newRig(t, "--chat-template-file", template, flag)
		r.warmDaemon()
		await(t, "the server's log", func() bool { return strings.Contains(r.log(), "thinking = ") })
		if !strings.Contains(r.log(), want) {
			t.Errorf("with %q, the server's log lacks %q", flag, want)
		}
	}
}
