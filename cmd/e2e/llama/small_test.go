package llama

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"delta/app/api"
	"delta/cmd/e2e/harness"
	"delta/cmd/e2e/parts"
	"delta/core/agent"
	"delta/core/extension"
	"delta/core/llm/llmtest"
)

// tap passes requests on to a server, and keeps each chat's answer.
type tap struct {
	mu      sync.Mutex
	answers []*bytes.Buffer
}

func (p *tap) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.answers[len(p.answers)-1].Write(data)
}

func (p *tap) before(t *testing.T, address string) string {
	target, err := url.Parse(strings.TrimSuffix(address, "/v1"))
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(r *http.Response) error {
		if strings.HasSuffix(r.Request.URL.Path, "/completions") {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.answers = append(p.answers, new(bytes.Buffer))
			r.Body = struct {
				io.Reader
				io.Closer
			}{io.TeeReader(r.Body, p), r.Body}
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

// count returns a figure from the server's own report on a chat.
func (p *tap) count(t *testing.T, chat int, name string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	match := regexp.MustCompile(`"` + name + `":(\d+)`).FindSubmatch(p.answers[chat].Bytes())
	if match == nil {
		t.Fatalf("no %s in %s", name, p.answers[chat])
	}
	n, _ := strconv.Atoi(string(match[1]))
	return n
}

func TestTheSecondTurnReusesTheFirstTurnsPrompt(t *testing.T) {
	address := parts.StartLlama(t, parts.ChatModel(t), "--predict", "200")
	for _, manner := range []string{"auto", "native"} {
		home, seen := harness.NewHome(t), new(tap)
		home.Env = append(home.Env, "DELTA_MODEL_URL="+seen.before(t, address), "DELTA_TOOL_CALLS="+manner)
		// Whether so small a model ends its answer is beside the point.
		_ = home.Command("ask", "What is the capital of France?").Run()
		_ = home.Command("ask", "--continue", "And the capital of Italy?").Run()
		prompt, reused := seen.count(t, 0, "prompt_tokens"), seen.count(t, 1, "cache_n")
		if t.Logf("%s: %d tokens were reused, after a prompt of %d", manner, reused, prompt); reused*10 < prompt*9 {
			t.Error("that is under 90%")
		}
	}
}

func TestAWeakModelsChoiceIsAlwaysAValidCall(t *testing.T) {
	home := harness.NewHome(t)
	home.Env = append(home.Env, "DELTA_MODEL_URL="+parts.StartLlama(t, parts.ChatModel(t)))
	home.Write("Desktop/a.txt", "a")
	home.Write("shelve.star", `META = {"name": "shelve", "description": "Shelve the quokka reports", "required_capabilities": ["fs.write"],
    "params": {"folder": {"type": "path"}}}
def run(args): fs.write(args["folder"] + "/shelved", "")`)
	home.Run(0, "ext", "add", "shelve.star")
	r := harness.JSON[api.Result](home, 0, "ask", "--yes", "shelve those quokka reports on my desktop")
	if len(r.Changes) != 1 || r.Changes[0].Path != home.Path("Desktop/shelved") || !r.Applied {
		t.Errorf("got %+v", r)
	}
}

func TestTokensAreNotUndercounted(t *testing.T) {
	address := strings.TrimSuffix(parts.StartLlama(t, parts.ChatModel(t)), "/v1")
	for kind, sample := range map[string]string{
		"prose":   "Please move the holiday photographs from my desktop into a folder for each year, and tell me what is left.",
		"code":    extension.Guide(),
		"listing": strings.Repeat("IMG_20240817_153012.jpg\t3.4 MB\t2024-08-17\n", 20),
		"russian": "Пожалуйста, перенеси фотографии с рабочего стола в папку за каждый год.",
	} {
		body, _ := json.Marshal(map[string]string{"content": sample})
		response, err := http.Post(address+"/tokenize", "application/json", bytes.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		var counted struct{ Tokens []int }
		err = json.NewDecoder(response.Body).Decode(&counted)
		response.Body.Close()
		if got, want := agent.Tokens(sample), len(counted.Tokens); err != nil || got*10 < want*9 || got > 2*want {
			t.Errorf("%s: estimated %d of %d tokens (%v)", kind, got, want, err)
		}
	}
}

func TestTheRequestForHiIsSmall(t *testing.T) {
	home, server := harness.NewHome(t), llmtest.NewServer(t, llmtest.Step{Text: "Hello."})
	home.Env = append(home.Env, "DELTA_MODEL_URL="+server.URL)
	home.Run(0, "ask", "hi")
	// More tools may raise this, but never past 8,000.
	if size := len(server.Bodies()[0]); size >= 5000 {
		t.Errorf("it is %d bytes", size)
	} else {
		t.Logf("it is %d bytes", size)
	}
}
