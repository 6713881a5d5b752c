package desktop

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"delta/app/setup"
	"delta/cmd/e2e/parts"
)

// held is an answer that stops after 100 MB until it is let go, so that progress can be seen.
type held struct {
	http.ResponseWriter
	sent int
	gate <-chan struct{}
}

func (h *held) Write(p []byte) (int, error) {
	if h.sent += len(p); h.sent > 100e6 {
		<-h.gate
	}
	return h.ResponseWriter.Write(p)
}

func TestThePopupOffersAModelAndInstallsIt(t *testing.T) {
	files, gate := parts.Hub(t), make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		files.ServeHTTP(&held{ResponseWriter: w, gate: gate}, r)
	}))
	letGo := sync.OnceFunc(func() { close(gate) })
	defer hub.Close()
	defer letGo()
	u := newUser(t)
	u.home.Env = append(u.home.Env, "HF_ENDPOINT="+hub.URL, setup.ProbeVariable+"=none", "DELTA_LLAMA_SERVER="+parts.LlamaServer(t), "LLAMA_ARG_THREADS=1")
	u.launchInTray()

	popup := u.summon(hotkey)
	u.See(popup, "No model is set")
	u.Shot("30-setup-offer")
	u.Key("alt+m")
	u.See(popup, "Download about")
	u.awaitArmed(popup)
	u.Shot("31-setup-plan")
	u.Key("alt+g")
	u.See(popup, "next smaller model", "It is weak")
	u.awaitArmed(popup)
	u.Shot("32-setup-smaller")
	u.Key("alt+g")
	u.See(popup, "Downloading")
	u.Shot("33-setup-progress")
	letGo()
	u.See(popup, "Delta now uses")
	if settings, _ := u.home.Run(0, "config", "--show"); !strings.Contains(settings, "SmolLM2-135M-Instruct-Q8_0.gguf") {
		t.Errorf("the settings are:\n%s", settings)
	}
}
