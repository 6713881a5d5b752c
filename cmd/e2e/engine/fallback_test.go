package engine

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"delta/app/api"
	"delta/app/config"
	"delta/cmd/e2e/harness"
	"delta/core/llm"
	"delta/core/llm/llmtest"
)

// gemini gives the home a scripted Gemini, and counts every request of any kind that reaches it.
func (r *rig) gemini(steps ...llmtest.Step) (*llmtest.Server, *atomic.Int32) {
	server, requests := llmtest.NewGeminiServer(r.t, steps...), new(atomic.Int32)
	target, err := url.Parse(server.URL)
	must(r.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	r.Env = append(r.Env, "GEMINI_API_KEY=key", "GOOGLE_GEMINI_BASE_URL="+r.serve(func(w http.ResponseWriter, req *http.Request) {
		requests.Add(1)
		proxy.ServeHTTP(w, req)
	}))
	return server, requests
}

func (r *rig) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	r.t.Cleanup(server.Close)
	return server.URL
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func refuse(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(status)
	}
}

func TestTheFallbackIsUsedOnlyIfChosenAndTheUserIsTold(t *testing.T) {
	for name, first := range map[string]http.HandlerFunc{
		"unreachable": hangUp, "busy": refuse(http.StatusTooManyRequests), "out of quota": refuse(http.StatusPaymentRequired),
	} {
		t.Run(name, func(t *testing.T) {
			r := bare(t)
			_, requests := r.gemini(llmtest.Step{Text: "Hello.", Usage: llm.Usage{Prompt: 7, Completion: 2}})
			r.setting(config.ModelURL, r.serve(first))
			r.setting(config.Model, "mine")
			r.Run(1, "ask", "hi")
			_, _ = r.Command("doctor").Output() // whatever it finds
			if requests.Load() != 0 {
				t.Fatal("with the default, a request reached Gemini")
			}
			r.setting(config.Fallback, "Gemini")
			stdout, stderr := r.Run(0, "ask", "hi")
			if stdout != "Hello.\n" || !strings.Contains(stderr, "went to Google's gemini-flash-latest") {
				t.Errorf("got %q, %q", stdout, stderr)
			}
			if s := r.status(); len(s.Today.Models) != 1 || s.Today.Models[0].Model != s.Fallback.Name {
				t.Errorf("got %+v", s)
			}
		})
	}
}

func TestOtherOutcomesNeverReachTheFallback(t *testing.T) {
	r := bare(t)
	_, requests := r.gemini()
	first := llmtest.NewServer(t, llmtest.Step{Text: "Fine."})
	r.setting(config.ModelURL, first.URL)
	r.setting(config.Fallback, "gemini")
	r.Run(0, "ask", "hi")
	for _, step := range []llmtest.Step{
		{Status: http.StatusUnauthorized}, {Status: http.StatusNotFound}, {Text: "Half", BreakOff: true}, {Text: "Half", Err: errors.New("overloaded")},
		{Raw: `data: {"choices":[{"delta":{"content":"Half of it "}}]}` + "\n\n" + `data: {"error":{"code":503,"message":"busy"}}` + "\n\n"},
	} {
		first.Add(step)
		if r.Run(1, "ask", "hi"); requests.Load() != 0 {
			t.Fatalf("after %+v, a request reached Gemini", step)
		}
	}
}

func TestTheLocalModelStandsIn(t *testing.T) {
	r := newRig(t)
	r.setting(config.ModelURL, r.serve(hangUp))
	r.warmDaemon()
	if r.Run(1, "ask", question); len(r.starts()) > 0 {
		t.Fatal("with the default, the local model was started")
	}
	r.setting(config.Fallback, "local")
	if result := harness.JSON[api.Result](r.Home, 0, "ask", question); !strings.Contains(strings.Join(result.Warnings, " "), "went to the local model "+modelName) {
		t.Errorf("got %+v", result)
	}
}

func TestStatusCountsCallsWithOrWithoutTheDaemon(t *testing.T) {
	r := bare(t)
	if s := r.status(); s.Running || s.Model.Kind != "none" || s.Today.Models == nil {
		t.Errorf("got %+v", s)
	}
	if _, err := os.Stat(string(r.folder)); err == nil {
		t.Error("status made the data folder")
	}
	step := llmtest.Step{Text: "Hello.", Usage: llm.Usage{Prompt: 1000, Cached: 30, Completion: 4}}
	r.setting(config.ModelURL, llmtest.NewServer(t, step, step).URL)
	r.Run(0, "ask", "hi")
	r.Run(0, "start", "--headless")
	r.Run(0, "ask", "hi")
	for _, daemon := range []bool{true, false} {
		s := r.status()
		if s.Running != daemon || s.Model.Kind != "server" || s.Today.Usage != (api.Usage{Calls: 2, PromptTokens: 2000, CachedTokens: 60, ReplyTokens: 8}) {
			t.Errorf("got %+v", s)
		}
		if out, _ := r.Run(0, "status"); !strings.Contains(out, "Today: 2 calls to scripted, 2,000 tokens in and 8 tokens out.") {
			t.Errorf("got %q", out)
		}
		r.Run(0, "stop")
	}
	r.Write(".delta/delta.db", strings.Repeat("damaged", 1000))
	if s := r.status(); !strings.Contains(s.Problem, "damaged") {
		t.Errorf("got %+v", s)
	}
}
