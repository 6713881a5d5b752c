package parts

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// bareMachine has no programs and an empty cache, and its hub answers every request with body.
func bareMachine(t *testing.T, body string) (bin, hub string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
	t.Cleanup(server.Close)
	bin = t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("MAMBA_EXE", "")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	return bin, server.URL
}

func TestFetchSaysHowToGetEachPartThatItCanNot(t *testing.T) {
	bareMachine(t, "a sign-in page")
	problems := fmt.Sprint(Fetch(t.Context(), io.Discard))
	for _, words := range []string{"so is micromamba", "checksum", "HF_ENDPOINT"} {
		if !strings.Contains(problems, words) {
			t.Errorf("%q is not in %s", words, problems)
		}
	}
	if left, err := os.ReadDir(chatSource()); len(left) != 0 || err != nil || !strings.HasPrefix(chatSource(), os.Getenv("XDG_CACHE_HOME")) {
		t.Errorf("%s holds %v (%v)", chatSource(), left, err)
	}
}

func TestADownloadWithTheRightHashIsKept(t *testing.T) {
	_, hub := bareMachine(t, "weights")
	path := filepath.Join(t.TempDir(), "file")
	err := download(t.Context(), hub, fmt.Sprintf("%x", sha256.Sum256([]byte("weights"))), path)
	if got, _ := os.ReadFile(path); string(got) != "weights" {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestAFailedInstallLeavesNothing(t *testing.T) {
	bin, _ := bareMachine(t, "")
	script := "#!/bin/sh\n/bin/mkdir -p \"$5/bin\" && echo made >&2\nexit 1\n"
	if err := os.WriteFile(filepath.Join(bin, "micromamba"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	if err := fetchLlamaServer(t.Context(), &said); err == nil || !strings.Contains(said.String(), "made") || exists(cached("llama")) {
		t.Errorf("got %v after %q", err, &said)
	}
}
