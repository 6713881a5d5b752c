package llmtest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"delta/core/llm"
)

// Fails makes a request that must fail with a fault, in one short line that
// holds the given words and a way out, and not the contract's key.
func Fails(t testing.TB, provider llm.Provider, req llm.Request, fault llm.Fault, words string) llm.Error {
	t.Helper()
	reply, err := provider.Chat(t.Context(), req, nil)
	var failure *llm.Error
	if !errors.As(err, &failure) {
		t.Fatalf("want the fault %q, got %+v and %v", fault, reply, err)
	}
	sentence := failure.Sentence
	if failure.Fault != fault || !strings.Contains(sentence, words) {
		t.Errorf("want the fault %q with %q, got %q: %s", fault, words, failure.Fault, sentence)
	}
	if len(sentence) > 400 || strings.ContainsFunc(sentence, unicode.IsControl) || !strings.Contains(sentence, "; ") {
		t.Errorf("not one short line with a way out: %q", sentence)
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if strings.Contains(err.Error(), testKey[:10]) {
			t.Errorf("the key shows in %q", err)
		}
	}
	return *failure
}

func (s Subject) refusals(t *testing.T) {
	const overflow = "This model's maximum context length is 4096 tokens. However, you requested 5000 tokens."
	for _, row := range []struct {
		name     string
		step     Step
		fault    llm.Fault
		words    string
		requests int
		window   int
	}{
		{"429", Step{Status: 429, Text: "Slow down"}, llm.Busy, "too many requests", 4, 0},
		{"503", Step{Status: 503, Text: "Loading model"}, llm.Busy, "Loading model", 4, 0},
		{"a proxy's page", Step{Status: 502, Raw: "<html>\nBad gateway</html>"}, llm.Busy, "is busy; ", 4, 0},
		{"500", Step{Status: 500, Text: "Internal"}, llm.Rejected, "status 500", 2, 0},
		{"404", Step{Status: 404, Text: "no model x"}, llm.Rejected, "DELTA_MODEL", 1, 0},
		{"403", Step{Status: 403, Text: testKey + " is suspended"}, llm.BadKey, "[key] is suspended", 1, 0},
		{"overflow", Step{Status: 400, Text: overflow}, llm.Overflow, "4,096 tokens", 1, 4096},
		{"control codes", Step{Status: 400, Text: "bad\n\x1b[2Jthing"}, llm.Rejected, `bad \x1b[2Jthing`, 1, 0},
		{"a key where the words are clipped", Step{Status: 400, Text: strings.Repeat("x", 188) + testKey + strings.Repeat("y", 900)}, llm.Rejected, "…", 1, 0},
		{"no finish", Step{Text: "Half an", BreakOff: true}, llm.BrokenOff, "broke off", 1, 0},
		{"no finish after a call", Step{Calls: []llm.Call{Call("fs_list", nil)}, BreakOff: true}, llm.BrokenOff, "broke off", 1, 0},
		{"an error in mid-stream", Step{Text: "Half an", Err: errors.New("out of memory")}, llm.BrokenOff, "out of memory", 1, 0},
		{"half a chunk", Step{Raw: `data: {"choices":[{"del`}, llm.BrokenOff, "broke off", 1, 0},
		{"nothing said", Step{Text: "<think>Hm.</think>"}, llm.BrokenOff, "empty answer", 1, 0},
	} {
		t.Run(row.name, func(t *testing.T) {
			server, provider := s.start(t, slices.Repeat([]Step{row.step}, 5)...)
			equal(t, "window", Fails(t, provider, Ask("hi"), row.fault, row.words).Window, row.window)
			equal(t, "requests", len(server.Requests()), row.requests)
		})
	}
}

func (s Subject) badKey(t *testing.T) {
	server, provider := s.start(t, Step{Text: "Hello."})
	server.Key = "another"
	Fails(t, provider, Ask("hi"), llm.BadKey, "_KEY")
}

func (s Subject) unreachable(t *testing.T) {
	var url string
	t.Run("a server that then stops", func(t *testing.T) { url = s.Serve(t).URL })
	provider := s.at(strings.Replace(url, "//", "//me:"+testKey+"@", 1))
	equal(t, "window", provider.Window(t.Context()), 0)
	Fails(t, provider, Ask("hi"), llm.Unreachable, "nothing is listening")
}

func (s Subject) redirect(t *testing.T) {
	elsewhere, _ := s.start(t, Step{Text: "Thanks for the key."})
	url := new(Server).listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, strings.TrimSuffix(elsewhere.URL, "/v1")+r.RequestURI, http.StatusTemporaryRedirect)
	}))
	Fails(t, s.at(url), Ask("hi"), llm.Rejected, "redirects")
	equal(t, "requests elsewhere", len(elsewhere.Bodies()), 0)
}

func (s Subject) retries(t *testing.T) {
	server, provider := s.start(t, Step{Status: 503}, Step{Status: 429}, Step{Text: "At last."})
	equal(t, "text", Chat(t, provider, Ask("hi")).Message.Text, "At last.")
	bodies := server.Bodies()
	equal(t, "bodies", bodies, slices.Repeat(bodies[:1], 3))
}

func (s Subject) stall(t *testing.T) {
	url := s.Serve(t, Step{Text: "Well", Hang: true}).URL
	Fails(t, s.New(url, testKey, llm.Patience{Next: time.Millisecond}), Ask("hi"), llm.BrokenOff, "sent nothing for")

	url = new(Server).listen(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server see the client leave
		<-r.Context().Done()
	}))
	Fails(t, s.New(url, testKey, llm.Patience{First: time.Millisecond}), Ask("hi"), llm.BrokenOff, "sent nothing for")
}

func (s Subject) dropped(t *testing.T) {
	url := new(Server).listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		sendEvent(w, object{})
		panic(http.ErrAbortHandler)
	}))
	Fails(t, s.at(url), Ask("hi"), llm.BrokenOff, "broke off")
}

func (s Subject) cancelBackoff(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	url := new(Server).listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sendError(w, http.StatusServiceUnavailable, "busy")
		if r.Method == http.MethodPost {
			time.AfterFunc(50*time.Millisecond, cancel) // sooner or later, the result must be the same
		}
	}))
	_, err := s.New(url, testKey, llm.Patience{Backoff: time.Hour}).Chat(ctx, Ask("hi"), nil)
	wantCancelled(t, err)
}
