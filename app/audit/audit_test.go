package audit

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"delta/core/gate"
	"delta/core/ledger"
	"delta/core/store/storetest"
)

func TestRoutesOverADamagedLedger(t *testing.T) {
	db := storetest.Open(t)
	err := db.Write(t.Context(), func(tx *sql.Tx) error {
		record := ledger.Record{Type: ledger.Outcome, Payload: struct{}{}}
		if err := ledger.Append(t.Context(), tx, time.Now(), record, record, record); err != nil {
			return err
		}
		_, err := tx.Exec(`DROP TRIGGER ledger_no_update; UPDATE ledger SET payload = '{' WHERE seq = 2`)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	Mount(mux, db, func() (*gate.RuleSet, error) { return &gate.RuleSet{}, nil })

	for path, want := range map[string]string{
		"/v1/audit?limit=1":  `"seq":3`,
		"/v1/audit?limit=-1": `{"error":"The limit must be`,
		"/v1/audit":          `{"error":"Entry 2 of the ledger is damaged`,
		"/v1/audit/export":   "}\n" + `{"error":"Entry 2 of the ledger is damaged`,
		"/v1/audit/verify":   `"firstBad":{"seq":2`,
		"/v1/policies":       `[]`,
	} {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		if !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s: got %s, want %s", path, w.Body, want)
		}
	}
}
