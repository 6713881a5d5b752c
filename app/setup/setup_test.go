package setup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"delta/app/api"
	"delta/app/config"
	"delta/app/setup/fetch"
)

func content(size int64) string { return "GGUF" + strings.Repeat("w", int(size)-4) }

func sized(size int64) Source {
	return ready(fmt.Sprint("maker/r", size), fmt.Sprint(size, ".gguf"), size, fmt.Sprintf("%x", sha256.Sum256([]byte(content(size)))))
}

// machine has an engine, no servers, and a hub that serves the models of the given sizes and refuses the rest.
type machine struct {
	*Service
	t         *testing.T
	downloads atomic.Int32
	// free is the room on the disk, beyond what is always left spare.
	free int64
}

func newMachine(t *testing.T, served ...int64) *machine {
	m := &machine{t: t, free: 1e9}
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, size := range served {
			if r.URL.Path == fmt.Sprintf("/maker/r%d/resolve/main/%[1]d.gguf", size) {
				if r.Method == http.MethodGet {
					m.downloads.Add(1)
				}
				w.Header().Set("Etag", `"`+sized(size).Files[0].Sum+`"`)
				http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content(size)))
				return
			}
		}
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(hub.Close)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home)
	for _, name := range []string{config.ModelURL, config.Model, config.GeminiKey, config.LocalModel, config.LlamaServer, "MAMBA_EXE"} {
		t.Setenv(name, "")
	}
	m.write("llama-server", "#!/bin/sh\n")
	m.Service = &Service{
		Folder: config.Folder(filepath.Join(home, ".delta")),
		Models: Catalogue{
			{Kind: Chat, Name: "big", Title: "Big", Memory: 8, Sources: []Source{sized(900)}},
			{Kind: Chat, Name: "mid", Title: "Mid", Memory: 4, Sources: []Source{sized(500), sized(950)}},
			{Kind: "speech", Name: "ears", Sources: []Source{sized(400)}},
			{Kind: Chat, Name: "small", Title: "Small", Caveat: "It is weak.", Sources: []Source{sized(200), sized(300)}},
		},
		Hub: func() fetch.Hub {
			h := fetch.NewHub(func(name string) string { return map[string]string{"HOME": home, "HF_ENDPOINT": hub.URL}[name] })
			h.Free = func(string) (int64, error) { return 100e6 + m.free, nil }
			return h
		},
		Places: Places(""),
		Memory: func() int64 { return 8 },
		Try:    func(context.Context, string, string) error { return nil },
	}
	m.Engine.Dir = m.Folder.Join("engine")
	m.listen(nil)
	return m
}

func (m *machine) write(name, content string) string {
	path := filepath.Join(os.Getenv("HOME"), name)
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		m.t.Fatal(err)
	}
	return path
}

// listen fakes the dialer: each address gives its answer, and any other refuses.
func (m *machine) listen(answers map[string]string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, answers[r.Host]) }))
	m.t.Cleanup(server.Close)
	m.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if answers[address] == "" {
			return nil, errors.New("refused")
		}
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
}

func (m *machine) plan(r Request, words ...string) Plan {
	m.t.Helper()
	plan, err := m.Plan(m.t.Context(), r)
	if err != nil {
		m.t.Fatal(err)
	}
	m.has(plan, words...)
	return plan
}

func (m *machine) run(plan Plan) Outcome {
	return m.Run(m.t.Context(), plan.Accept, func(api.Event) {})
}

func (m *machine) has(value any, words ...string) {
	m.t.Helper()
	for _, word := range words {
		if all := fmt.Sprintf("%+v", value); !strings.Contains(all, word) {
			m.t.Errorf("%q is not in %s", word, all)
		}
	}
}

func (m *machine) setting(name, want string) {
	m.t.Helper()
	if settings, err := config.Load(m.Folder); err != nil || settings.Get(name) != want {
		m.t.Errorf("%s is %q (%v), want %q", name, settings.Get(name), err, want)
	}
}

func TestAPlanChangesNothingAndARunIsRemembered(t *testing.T) {
	m := newMachine(t, 900)
	plan := m.plan(Request{}, "Download Big", "Download about 900 B")
	if _, err := os.Stat(string(m.Folder)); err == nil || m.downloads.Load() > 0 {
		t.Error("planning did something")
	}
	m.has(m.run(plan), "Success:true", "now uses Big")
	m.setting(config.LocalModel, m.Folder.Join("models", "900.gguf"))
	m.setting(config.LlamaServer, filepath.Join(os.Getenv("HOME"), "llama-server"))
	m.plan(Request{}, "Ready:true")
	m.plan(Request{Model: "BIG"}, "on this machine already", "Bytes:0")
	m.write(".delta/models/900.gguf", "")
	m.has(m.run(m.plan(Request{}, "gone or damaged", "Download Big")), "Success:true")
}

func TestAFallbackIsASmallerDownloadAndWaitsForConsent(t *testing.T) {
	m := newMachine(t, 950, 400, 300)
	outcome := m.run(m.plan(Request{}))
	m.has(outcome, "Success:false", "Big can't be had", "403")
	if outcome.Next == nil || m.downloads.Load() > 0 {
		t.Fatalf("got %+v after %d downloads", outcome, m.downloads.Load())
	}
	m.setting(config.LocalModel, "")
	m.has(*outcome.Next, "Download Small", "about 300 B", "It is weak.", "Repo:maker/r300")
	m.has(m.run(*outcome.Next), "now uses Small", "300.gguf")

	// A model that was named is never swapped, but may come from its larger source, which its plan names.
	m.has(m.run(m.plan(Request{Model: "big"})), "Next:<nil>", "--model FILE")
	m.has(m.run(m.plan(Request{Model: "mid"}, "500 B", "about 950 B")), "now uses Mid")
}

func TestAFullDiskOffersWhatFits(t *testing.T) {
	m := newMachine(t, 900, 500, 200)
	m.free = 250
	outcome := m.run(m.plan(Request{}))
	m.has(outcome, "not enough free space")
	m.has(outcome.Next, "Download Small")
	m.free = 0
	m.has(m.run(m.plan(Request{})), "Next:<nil>", "make room")
}

func TestSetupsAtOnceDownloadOnce(t *testing.T) {
	m := newMachine(t, 900)
	plan := m.plan(Request{})
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { m.has(m.run(plan), "Success:true") })
	}
	if all.Wait(); m.downloads.Load() != 1 {
		t.Errorf("%d downloads", m.downloads.Load())
	}
}

func TestNamedFiles(t *testing.T) {
	m := newMachine(t, 777)
	m.has(m.run(m.plan(Request{Model: "maker/r777/777.gguf"}, "777 B")), "Success:true", "models/maker/r777/777.gguf")
	own := m.write("my #1 $model.gguf", content(9))
	for _, r := range []Request{{Model: own}, {Model: "~/my #1 $model.gguf"}, {Model: "../my #1 $model.gguf", Dir: string(m.Folder)}} {
		m.has(m.run(m.plan(r, "where it is")), "Success:true")
		m.setting(config.LocalModel, own)
	}
	for name, want := range map[string]string{"ears": "one of big, mid, small", "llama-server": "not a GGUF", ".delta": "not a GGUF", "maker/none/x.gguf": "403"} {
		_, err := m.Plan(t.Context(), Request{Model: name})
		m.has(err, want)
	}
	m.Try = func(context.Context, string, string) error { return errors.New("unknown architecture") }
	m.has(m.run(m.plan(Request{Model: m.write("new.gguf", content(9))})), "Success:false", "unknown architecture")
	m.setting(config.LocalModel, own)
}

func TestARunningServerIsOfferedButNoCloudOrEmbeddingModel(t *testing.T) {
	m := newMachine(t, 900)
	m.listen(map[string]string{
		"127.0.0.1:11434": `{"object":"list","data":[{"id":"nomic-embed-text"},{"id":"gpt-oss:120b-cloud"}]}`,
		"127.0.0.1:1234":  `{"object":"list","data":[{"id":"qwen"}]}`,
		"127.0.0.1:8080":  `{"data":[{"id":"a shop's product"}]}`,
	})
	plan := m.plan(Request{}, "Ollama is running at http://127.0.0.1:11434/v1, but has no local chat model", "Use the model qwen")
	if len(plan.Found) != 2 {
		t.Errorf("found %q", plan.Found)
	}
	m.has(m.run(plan), "Success:true")
	m.setting(config.ModelURL, "http://127.0.0.1:1234/v1")
	m.setting(config.Model, "qwen")
	m.plan(Request{}, "Ready:true")

	m.has(m.run(m.plan(Request{Local: true}, "Stop using the server")), "now uses Big")
	m.setting(config.ModelURL, "")
	m.setting(config.Model, "")
	m.listen(nil)
	m.has(m.run(plan), "no longer answers")
	if len(Places("none")) != 0 || len(Places("http://a/v1, http://b/v1/")) != 2 {
		t.Error("the setting does not replace the list")
	}
}

func TestAGeminiKeyIsFoundAndNeverRemoved(t *testing.T) {
	m := newMachine(t, 900)
	if err := config.Set(m.Folder, config.GeminiKey, "secret"); err != nil {
		t.Fatal(err)
	}
	m.plan(Request{}, "Ready:true", "Gemini")
	m.has(m.run(m.plan(Request{Local: true}, "Gemini wins")), "not in use yet", "Gemini wins")
	m.setting(config.GeminiKey, "secret")

	if err := config.Set(m.Folder, config.ModelURL, "http://127.0.0.1:1/v1"); err != nil {
		t.Fatal(err)
	}
	m.run(m.plan(Request{Local: true}, "Your server stays in use"))
	m.setting(config.ModelURL, "http://127.0.0.1:1/v1")
}

func TestTheCatalogue(t *testing.T) {
	for memory, want := range map[int64]string{32e9: "qwen3.5-4b", 7.6e9: "qwen3.5-4b", 3.9e9: "qwen3.5-2b", 2e9: "smollm2-360m", 5e8: "smollm2-135m"} {
		if got := Models().Of(Chat).Best(memory).Name; got != want {
			t.Errorf("%d bytes: got %s, want %s", memory, got, want)
		}
	}
	sum, names := regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`), map[string]bool{}
	for _, model := range Models() {
		for _, source := range model.Sources {
			name := source.FileName()
			if names[name] {
				t.Errorf("two sources are both kept as %s", name)
			}
			names[name] = true
			for _, file := range source.Files {
				if !sum.MatchString(file.Sum) || file.Size <= 0 {
					t.Errorf("%s: %v is not pinned", model.Name, file)
				}
			}
		}
	}
}
