// Package goal takes a goal from a face to its end: to an extension or the model,
// through the gate, to the one question, and back again with undo.
package goal

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strconv"

	"delta/app/api"
	"delta/app/config"
	"delta/core/capability"
	"delta/core/change"
	"delta/core/extension"
	"delta/core/gate"
	"delta/core/llm"
	"delta/core/place"
	"delta/core/proposal"
	"delta/core/store"
)

// Service runs goals. Settings and rules are read afresh for each. It is safe for concurrent use.
type Service struct {
	Folder     config.Folder
	Assets     fs.FS
	DB         *store.DB
	Gate       *gate.Gate
	Journal    *change.Journal
	Desk       *proposal.Desk
	Extensions *extension.Registry
	// Worker is the binary that runs extensions.
	Worker string

	Rules func() (*gate.RuleSet, error)
	// Model returns nil if none is set.
	Model func(config.Settings) llm.Provider
	// Publish tells every face.
	Publish func(api.Event)
}

// Mount adds the routes of goals, questions, undo and history.
func (s *Service) Mount(mux *http.ServeMux) {
	mux.Handle("POST /v1/goals", api.Streaming(func(r *http.Request, goal api.Goal, emit func(api.Event)) api.Result {
		return s.Ask(r.Context(), goal, emit)
	}))
	mux.Handle("POST /v1/approvals/{id}", api.Streaming(func(r *http.Request, answer api.Answer, emit func(api.Event)) api.Result {
		return s.Answer(r.Context(), r.PathValue("id"), answer, emit)
	}))
	mux.Handle("POST /v1/undo", api.Streaming(func(r *http.Request, _ struct{}, emit func(api.Event)) api.Result {
		return s.Undo(r.Context(), r.FormValue("run"), emit)
	}))
	mux.Handle("GET /v1/approvals", api.JSON(func(r *http.Request) ([]api.Question, error) { return s.Questions(r.Context()) }))
	mux.Handle("GET /v1/approvals/{id}", api.JSON(func(r *http.Request) (api.Question, error) {
		return s.Question(r.Context(), r.PathValue("id"))
	}))
	mux.Handle("GET /v1/runs", api.JSON(func(r *http.Request) ([]api.Run, error) {
		limit, _ := strconv.Atoi(r.FormValue("limit")) // none means all
		return s.History(r.Context(), limit)
	}))
}

// Tidy closes the questions that have expired, and drops what is kept past its time.
func (s *Service) Tidy(ctx context.Context) error {
	runs, err := s.Desk.Expire(ctx)
	for _, id := range runs {
		err = errors.Join(err, s.setState(ctx, id, stateExpired))
		s.Journal.Discard(ctx, id)
	}
	return errors.Join(err, s.Journal.Tidy(ctx))
}

// Terms returns the rules and places in force for a working folder.
func (s *Service) Terms(work string) (*proposal.Terms, error) {
	rules, err := s.Rules()
	if err != nil {
		return nil, err
	}
	places, err := place.New(s.Assets, string(s.Folder), work)
	if err != nil {
		return nil, err
	}
	return proposal.NewTerms(rules, places), nil
}

// Keepers returns what stores each kind of effect that a goal can propose.
func Keepers(registry *extension.Registry) map[string]proposal.Keeper {
	return map[string]proposal.Keeper{extension.SaveAction: registry.Keep, capability.StorageWrite: capability.Storage{}.Keep}
}
