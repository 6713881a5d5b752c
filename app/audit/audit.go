// Package audit serves the ledger and the list of rules, for reading only.
package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"delta/app/api"
	"delta/core/gate"
	"delta/core/ledger"
	"delta/core/store"
)

const defaultLimit = 50

// Mount adds the routes. rules returns the rules in force at that moment.
func Mount(mux *http.ServeMux, db store.Querier, rules func() (*gate.RuleSet, error)) {
	mux.Handle("GET /v1/audit", api.JSON(func(r *http.Request) ([]ledger.Entry, error) {
		limit := defaultLimit
		if given := r.URL.Query().Get("limit"); given != "" {
			var err error
			if limit, err = strconv.Atoi(given); err != nil || limit < 1 {
				return nil, errors.New("the limit must be a whole number above zero")
			}
		}
		entries, err := ledger.Latest(r.Context(), db, limit)
		for _, e := range entries {
			if !json.Valid(e.Payload) {
				return nil, damaged(e)
			}
		}
		return entries, err
	}))
	mux.Handle("GET /v1/audit/verify", api.JSON(func(r *http.Request) (ledger.Report, error) {
		return ledger.Verify(r.Context(), db)
	}))
	mux.HandleFunc("GET /v1/audit/export", func(w http.ResponseWriter, r *http.Request) { export(w, r, db) })
	mux.Handle("GET /v1/policies", api.JSON(func(*http.Request) ([]*gate.Rule, error) {
		set, err := rules()
		if err != nil {
			return nil, err
		}
		return append([]*gate.Rule{}, set.Rules...), nil
	}))
}

// export streams JSON Lines. A failure midway ends them with an api.Problem, so
// that a part can't pass for the whole.
func export(w http.ResponseWriter, r *http.Request, db store.Querier) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	encoder := json.NewEncoder(w)
	for e, err := range ledger.Entries(r.Context(), db) {
		if err == nil && !json.Valid(e.Payload) {
			err = damaged(e)
		}
		if err == nil {
			err = encoder.Encode(e)
		}
		if err != nil {
			_ = encoder.Encode(api.Problem{Error: api.Sentence(err)}) // fails only if the caller has left
			return
		}
	}
}

func damaged(e ledger.Entry) error {
	return fmt.Errorf("entry %d of the ledger is damaged; run `delta audit verify`", e.Seq)
}
