package parts

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

// bareMachine has no programs and an empty cache, and its hub answers every request with body.
func bareMachine(t *testing.T, body string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
	t.Cleanup(server.Close)
	t.Setenv("PATH", t.TempDir())
	t.Setenv("MAMBA_EXE", "")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	for _, name := range []string{"HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN", "HF_TOKEN_PATH"} {
		t.Setenv(name, "")
	}
}

func TestFetchSaysHowToGetEachPartThatItCanNot(t *testing.T) {
	bareMachine(t, "a sign-in page")
	problems := fmt.Sprint(Fetch(t.Context(), io.Discard))
	for _, words := range []string{"install micromamba", "sign-in page", "HF_ENDPOINT"} {
		if !strings.Contains(problems, words) {
			t.Errorf("%q is not in %s", words, problems)
		}
	}
	if left, err := os.ReadDir(chatSource()); len(left) != 0 || err != nil || !strings.HasPrefix(chatSource(), os.Getenv("XDG_CACHE_HOME")) {
		t.Errorf("%s holds %v (%v)", chatSource(), left, err)
	}
}
