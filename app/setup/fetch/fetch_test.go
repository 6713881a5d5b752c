package fetch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const repo = "maker/model"

func weights() []byte {
	var all []byte
	for i := range 20_000 {
		all = fmt.Appendf(all, "%05d", i)
	}
	return all
}

func described() File {
	return File{Name: "m.gguf", Size: int64(len(weights())), Sum: fmt.Sprintf("%x", sha256.Sum256(weights()))}
}

func whole(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(weights()))
}

// half promises the whole file, and sends its first half.
func half(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(len(weights())))
	_, _ = w.Write(weights()[:50_000])
	_ = http.NewResponseController(w).Flush()
}

func stall(w http.ResponseWriter, r *http.Request) {
	half(w, r)
	<-r.Context().Done()
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func body(content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }
}

// site is a hub that gives its answers in turn, and the last for ever.
type site struct {
	url, path string
	env       map[string]string
	mu        sync.Mutex
	heard     []http.Header
}

func newSite(t *testing.T, answers ...http.HandlerFunc) *site {
	s := &site{path: filepath.Join(t.TempDir(), "m.gguf")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		answer := answers[min(len(s.heard), len(answers)-1)]
		s.heard = append(s.heard, r.Header.Clone())
		s.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	s.url, s.env = server.URL, map[string]string{"HOME": t.TempDir(), "HF_ENDPOINT": server.URL + "/"}
	return s
}

func (s *site) hub() Hub {
	hub := NewHub(func(name string) string { return s.env[name] })
	hub.Pause = time.Millisecond
	return hub
}

func (s *site) get(ctx context.Context) error {
	return s.hub().Get(ctx, repo, described(), s.path, func(int64) {})
}

func (s *site) headers(name string) (values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, header := range s.heard {
		values = append(values, header.Get(name))
	}
	return values
}

// check wants the whole file and nothing beside it or, given the words of a failure, no file.
func (s *site) check(t *testing.T, err error, failure string) {
	t.Helper()
	got, readErr := os.ReadFile(s.path)
	if failure != "" {
		if err == nil || !strings.Contains(err.Error(), failure) || readErr == nil {
			t.Errorf("got %v and %d bytes, want %q and no file", err, len(got), failure)
		}
	} else if left, _ := filepath.Glob(s.path + "*"); err != nil || !bytes.Equal(got, weights()) || len(left) != 1 {
		t.Errorf("got %v, %d bytes and %q", err, len(got), left)
	}
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestDownloads(t *testing.T) {
	type answers = []http.HandlerFunc
	const rest = "bytes=50000-"
	start, wrong := weights()[:50_000], bytes.Repeat([]byte("x"), len(weights()))
	otherPiece := func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Range", "bytes=7-")
		whole(w, r)
	}
	for name, c := range map[string]struct {
		part    []byte
		answers answers
		ranges  []string
		failure string
	}{
		"plain":                {nil, answers{whole}, []string{""}, ""},
		"resumes a past run":   {start, answers{whole}, []string{rest}, ""},
		"resumes a break":      {nil, answers{half, whole}, []string{"", rest}, ""},
		"all was there":        {weights(), answers{whole}, nil, ""},
		"ignores Range":        {start, answers{body(weights())}, []string{rest}, ""},
		"sends another piece":  {start, answers{otherPiece, whole}, []string{rest, ""}, ""},
		"refuses the range":    {start, answers{status(416), whole}, []string{rest, ""}, ""},
		"the part was damaged": {wrong[:50_000], answers{whole}, []string{rest, ""}, ""},
		"the part is too long": {append(weights(), 'x'), answers{whole}, []string{""}, ""},
		"busy for a while":     {nil, answers{status(503), status(429), whole}, []string{"", "", ""}, ""},
		"busy for good":        {nil, answers{status(503)}, []string{"", "", ""}, "503"},
		"always breaks":        {nil, answers{half}, []string{"", rest, rest, rest}, "broke off"},
		"bad checksum":         {nil, answers{body(wrong)}, []string{""}, "wrong checksum"},
		"forbidden":            {nil, answers{status(403)}, []string{""}, "403 Forbidden"},
		"a sign-in page":       {start, answers{body([]byte("<html>"))}, []string{rest}, "sign-in page"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, c.answers...)
			if c.part != nil {
				write(t, s.path+".part", c.part)
			}
			s.check(t, s.get(t.Context()), c.failure)
			if got := s.headers("Range"); !slices.Equal(got, c.ranges) {
				t.Errorf("asked for %q, want %q", got, c.ranges)
			}
		})
	}
}

func TestADamagedFileIsReplacedAndASoundOneKept(t *testing.T) {
	s := newSite(t, whole, status(403))
	write(t, s.path, make([]byte, len(weights())))
	s.check(t, s.get(t.Context()), "")
	s.check(t, s.get(t.Context()), "")
}

func TestStoppingKeepsThePartForNextTime(t *testing.T) {
	s := newSite(t, stall, whole)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s.check(t, s.hub().Get(ctx, repo, described(), s.path, func(n int64) {
		if n == 50_000 {
			stop()
		}
	}), "canceled")
	s.check(t, s.get(t.Context()), "")
	if got := s.headers("Range"); !slices.Equal(got, []string{"", "bytes=50000-"}) {
		t.Errorf("asked for %q", got)
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	s := newSite(t, stall)
	s.env["HF_HUB_DOWNLOAD_TIMEOUT"] = "0.05"
	s.check(t, s.get(t.Context()), "went silent")
}

func TestAFullDiskIsFoundBeforeAnyRequest(t *testing.T) {
	s := newSite(t, whole)
	hub := s.hub()
	hub.Free = func(string) (int64, error) { return spare + 60_000, nil }
	s.check(t, hub.Get(t.Context(), repo, described(), s.path, func(int64) {}), "not enough free space")
	if len(s.headers("Range")) > 0 {
		t.Error("the hub was asked")
	}
	write(t, s.path+".part", weights()[:50_000]) // only the rest has to fit
	s.check(t, hub.Get(t.Context(), repo, described(), s.path, func(int64) {}), "")
}

func TestTheTokenGoesToTheHubAlone(t *testing.T) {
	store := newSite(t, whole)
	s := newSite(t, http.RedirectHandler("/renamed", http.StatusFound).ServeHTTP, http.RedirectHandler(store.url, http.StatusFound).ServeHTTP)
	write(t, filepath.Join(s.env["HOME"], ".cache/huggingface/token"), []byte("hf_saved\r\n"))
	s.check(t, s.get(t.Context()), "")
	if hub, other := s.headers("Authorization"), store.headers("Authorization"); !slices.Equal(hub, []string{"Bearer hf_saved", "Bearer hf_saved"}) || !slices.Equal(other, []string{""}) {
		t.Errorf("the hub got %q, and the other host %q", hub, other)
	}
	if s.env["HF_TOKEN"] = "hf_set"; s.hub().token != "hf_set" {
		t.Error("HF_TOKEN does not win over the file")
	}
}

func TestTheHubsCacheServesOffline(t *testing.T) {
	for variable, below := range map[string]string{"HF_HOME": "hub", "HF_HUB_CACHE": "", "XDG_CACHE_HOME": "huggingface/hub"} {
		s := newSite(t, whole)
		s.env[variable], s.env["HF_HUB_OFFLINE"] = "~/elsewhere", "True"
		dir := filepath.Join(s.env["HOME"], "elsewhere", below, "models--maker--model")
		write(t, dir+"/snapshots/damaged/m.gguf", make([]byte, len(weights())))
		s.check(t, s.get(t.Context()), "HF_HUB_OFFLINE")

		write(t, dir+"/blobs/"+described().Sum, weights())
		if err := errors.Join(os.Mkdir(dir+"/snapshots/new", 0o755), os.Symlink("../../blobs/"+described().Sum, dir+"/snapshots/new/m.gguf")); err != nil {
			t.Fatal(err)
		}
		if file, err := s.hub().Describe(t.Context(), repo, "m.gguf"); file != described() {
			t.Errorf("%s: got %v, %v", variable, file, err)
		}
		s.check(t, errors.Join(s.get(t.Context()), os.RemoveAll(dir)), "")
		if len(s.headers("Range")) > 0 {
			t.Error("the hub was asked")
		}
	}
}

func TestTheHubsOwnChecksum(t *testing.T) {
	store := newSite(t, whole)
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(linkedSum, `"`+described().Sum+`"`)
		w.Header().Set(linkedSize, fmt.Sprint(described().Size))
		http.Redirect(w, r, store.url, http.StatusFound)
	})
	if file, err := s.hub().Describe(t.Context(), repo, "m.gguf"); file != described() {
		t.Errorf("got %v, %v", file, err)
	}
	pinned := File{Name: "m.gguf", Size: 1, Sum: strings.Repeat("0", 64)}
	if err := s.hub().Offers(t.Context(), repo, pinned); err == nil || !strings.Contains(err.Error(), "--model maker/model/m.gguf") {
		t.Errorf("a replaced file gives %v", err)
	}
	if _, err := store.hub().Describe(t.Context(), repo, "m.gguf"); err == nil {
		t.Error("a file with no checksum was accepted")
	}
}

func TestASmallFilesChecksumIsItsGitID(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	file := File{Size: 6, Sum: "ce013625030ba8dba906f756967f9e9ca394464a"} // echo hello | git hash-object --stdin
	for content, want := range map[string]bool{"hello\n": true, "jello\n": false} {
		if write(t, path, []byte(content)); Holds(t.Context(), path, file) != want {
			t.Errorf("%q: want %v", content, want)
		}
	}
}
