// Package setup gives Delta a model: one that is already there, or a local one.
//
// A Plan changes nothing. It holds the Request that carries it out, so a face
// only shows the plan, asks, and sends that request. Settings are saved last,
// so a setup that fails or is stopped leaves Delta as it was.
package setup

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"

	"github.com/shirou/gopsutil/v3/mem"

	"delta/app/api"
	"delta/app/config"
	"delta/app/setup/fetch"
	"delta/app/setup/llama"
)

// Request says what to set up. The zero value leaves the choice to Delta.
type Request struct {
	// Model is a name from the catalogue, a GGUF file, or OWNER/REPO/FILE.gguf on
	// the hub. Dir is the folder that a file is relative to. Both are text.Encode'd.
	Model string `json:"model,omitempty"`
	Dir   string `json:"dir,omitempty"`
	// Local passes over keys and servers.
	Local bool `json:"local,omitempty"`

	// The rest is filled in by a Plan.

	// Server is the address of a server that was found.
	Server string `json:"server,omitempty"`
	// Limit is the largest download of a model that was agreed to; zero means any.
	Limit int64 `json:"limit,omitempty"`
	// Repo, if set, is the only one of Model's sources to try.
	Repo string `json:"repo,omitempty"`
	// Fallback says that Delta chose Model, and so may offer a smaller one.
	Fallback bool `json:"fallback,omitempty"`
}

// Plan is what setup would do. Its lines are sentences for people.
type Plan struct {
	// Ready says that Delta has a model, and there is nothing to do.
	Ready bool     `json:"ready"`
	Found []string `json:"found"`
	Steps []string `json:"steps"`
	Notes []string `json:"notes"`
	// Bytes is about the most that would be downloaded.
	Bytes int64 `json:"bytes"`
	// Question asks for consent, and names the size.
	Question string  `json:"question,omitempty"`
	Accept   Request `json:"accept"`
}

// Outcome is how a setup ended.
type Outcome struct {
	Success  bool   `json:"success"`
	Response string `json:"response"`
	// Model is the file or the server's model now in use, and Engine the program that runs a file.
	Model    string   `json:"model,omitempty"`
	Engine   string   `json:"engine,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Next is a plan that waits for consent, such as a smaller model in place of one that can't be had.
	Next *Plan `json:"next,omitempty"`
}

// Line is one line of a setup's stream: a step, progress in bytes or, last, the outcome.
type Line struct {
	api.Event
	Outcome *Outcome `json:"outcome,omitempty"`
}

// Service sets up one data folder. All its fields must be set.
type Service struct {
	Folder config.Folder
	Models Catalogue
	// Hub is called for each request, so that a new token counts.
	Hub    func() fetch.Hub
	Engine llama.Installer
	Places []Server
	Dial   Dialer
	// Memory tells the machine's, in bytes.
	Memory func() int64
	// Try checks that an engine can load a model.
	Try func(ctx context.Context, engine, model string) error
}

// New returns the service for this machine.
func New(folder config.Folder) *Service {
	return &Service{
		Folder: folder, Models: Models(),
		Hub:    func() fetch.Hub { return fetch.NewHub(os.Getenv) },
		Engine: llama.Installer{Dir: folder.Join("engines", "llama"), Release: llama.LatestRelease, System: true},
		Places: Places(os.Getenv(ProbeVariable)), Dial: new(net.Dialer).DialContext,
		Memory: memory, Try: tryIn(folder),
	}
}

func memory() int64 {
	stat, err := mem.VirtualMemory()
	if err != nil {
		return 8e9 // a usual laptop's
	}
	return int64(stat.Total)
}

// Mount adds the routes.
func (s *Service) Mount(mux *http.ServeMux) {
	mux.Handle("POST /v1/setup/plan", api.JSON(func(r *http.Request) (Plan, error) {
		request, err := api.Decode[Request](r)
		if err != nil {
			return Plan{}, err
		}
		return s.Plan(r.Context(), request)
	}))
	mux.HandleFunc("POST /v1/setup", func(w http.ResponseWriter, r *http.Request) {
		request, err := api.Decode[Request](r)
		if err != nil {
			api.Fail(w, http.StatusBadRequest, err)
			return
		}
		outcome := s.Run(r.Context(), request, api.Stream(w))
		_ = json.NewEncoder(w).Encode(Line{Event: api.Event{Type: api.EventResult}, Outcome: &outcome}) // fails only if the caller has left
	})
}
