package llama

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"delta/cmd/e2e/harness"
	"delta/cmd/e2e/parts"
)

// screen is a program's standard output, which tells of each write that it gets.
type screen struct {
	pieces []string
	wrote  chan struct{}
}

func (s *screen) Write(p []byte) (int, error) {
	s.pieces = append(s.pieces, string(p))
	select {
	case s.wrote <- struct{}{}:
	default:
	}
	return len(p), nil
}

// paced passes a model's stream on a line at a time and unchanged. After each of
// the first few words, it waits until the screen shows something new. A program
// that prints only at the end is thus caught however fast or slow the machine is.
type paced struct {
	http.ResponseWriter
	t      *testing.T
	screen *screen
	words  int
	line   []byte
}

const pacedWords = 3

func (p *paced) Write(data []byte) (int, error) {
	for _, c := range data {
		if p.line = append(p.line, c); c != '\n' {
			continue
		}
		wait := p.words < pacedWords && bytes.Contains(p.line, []byte(`"content":"`))
		if err := p.flush(); err != nil {
			return 0, err
		}
		if wait {
			p.words++
			select {
			case <-p.screen.wrote:
			case <-time.After(time.Minute):
				p.t.Errorf("word %d was not printed while the model was still answering", p.words)
				p.words = pacedWords
			}
		}
	}
	return len(data), nil
}

func (p *paced) flush() error {
	_, err := io.Copy(p.ResponseWriter, bytes.NewReader(p.line))
	p.line = nil
	if err != nil {
		return err
	}
	return http.NewResponseController(p.ResponseWriter).Flush()
}

func pacedProxy(t *testing.T, address string, out *screen) string {
	target, err := url.Parse(strings.TrimSuffix(address, "/v1"))
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p := &paced{ResponseWriter: w, t: t, screen: out}
		proxy.ServeHTTP(p, r)
		_ = p.flush() // the client may have left
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func TestAskStreamsFromARealModel(t *testing.T) {
	home := harness.NewHome(t)
	out := &screen{wrote: make(chan struct{}, 1)}
	home.Env = append(home.Env, "DELTA_MODEL_URL="+pacedProxy(t, parts.StartLlama(t, parts.ChatModel(t)), out))

	var stderr strings.Builder
	ask := home.Command("ask", question)
	ask.Stdout, ask.Stderr = out, &stderr
	if err := ask.Run(); err != nil {
		t.Fatalf("%v: %q\n%s", err, out.pieces, &stderr)
	}
	t.Logf("the answer came as %q", out.pieces)
	if len(out.pieces) <= pacedWords || !strings.Contains(strings.Join(out.pieces, ""), "Paris") {
		t.Error("want an answer that names Paris, in several pieces")
	}
}
