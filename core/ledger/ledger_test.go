package ledger

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"delta/core/store"
	"delta/core/store/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fiveEntries makes a ledger whose third entry has an attachment.
func fiveEntries(t testing.TB) (*store.DB, []Entry) {
	t.Helper()
	db := storetest.Open(t)
	must(t, db.Write(t.Context(), func(tx *sql.Tx) error {
		hash, err := Attach(t.Context(), tx, []byte("a big part"))
		must(t, err)
		var records []Record
		for n := 1; n <= 5; n++ {
			payload := map[string]any{"n": n, "resource": "/home/ann/<é>.txt"}
			if n == 3 {
				payload["attachments"] = map[string]string{"parts": hash}
			}
			records = append(records, Record{Type: Intent, Payload: payload})
		}
		return Append(t.Context(), tx, time.Unix(1767225600, 0), records...)
	}))
	entries, err := Latest(t.Context(), db, 10)
	must(t, err)
	return db, entries
}

func export(t testing.TB, entries []Entry) string {
	t.Helper()
	var out strings.Builder
	for _, e := range entries {
		must(t, json.NewEncoder(&out).Encode(e))
	}
	return out.String()
}

// The canonical form is spelt out here, as an outside auditor would write it.
func TestHashIsSHA256OfTheCanonicalEntry(t *testing.T) {
	_, entries := fiveEntries(t)
	previous := strings.Repeat("0", 64)
	for i, e := range entries[:2] {
		canonical := fmt.Sprintf(`{"chain":"main","id":"%s","payload":{"n":%d,"resource":"/home/ann/<é>.txt"},`+
			`"previousHash":"%s","seq":%[2]d,"timestamp":"2026-01-01T00:00:00.000Z","type":"intent"}`, e.ID, i+1, previous)
		if previous = Hash([]byte(canonical)); e.Hash != previous {
			t.Errorf("entry %d has the hash %s, want %s", e.Seq, e.Hash, previous)
		}
	}
	if got := Hash([]byte("abc")); got != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("Hash is not SHA-256: %s", got)
	}
}

func TestLatestKeepsTheNewestOldestFirst(t *testing.T) {
	db, entries := fiveEntries(t)
	got, err := Latest(t.Context(), db, 2)
	if err != nil || export(t, got) != export(t, entries[3:]) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheDatabaseRefusesEdits(t *testing.T) {
	db, _ := fiveEntries(t)
	for _, edit := range []string{`UPDATE ledger SET type = 'outcome'`, `DELETE FROM ledger`} {
		if err := db.Do(t.Context(), edit); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: got %v", edit, err)
		}
	}
}

func TestAppendsAtOnceMakeOneChain(t *testing.T) {
	db := storetest.Open(t)
	var all sync.WaitGroup
	for n := range 20 {
		all.Go(func() {
			record := Record{Type: Outcome, Payload: map[string]int{"n": n}}
			if err := db.Write(t.Context(), func(tx *sql.Tx) error { return Append(t.Context(), tx, time.Now(), record, record) }); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if report, err := Verify(t.Context(), db); err != nil || !report.Valid || report.Entries != 40 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestVerifyNamesTheFirstBadEntry(t *testing.T) {
	for _, c := range []struct {
		tamper  string
		seq     int64
		problem string
	}{
		{`UPDATE ledger SET payload = '{"n":9}' WHERE seq IN (2, 4)`, 2, "does not match its hash"},
		{`UPDATE ledger SET payload = 'not JSON' WHERE seq = 2`, 2, "does not match its hash"},
		{`UPDATE ledger SET payload = '{"n":9,' || substr(payload, 2) WHERE seq = 2`, 2, "does not match its hash"},
		{`UPDATE ledger SET id = 'x' WHERE seq = 2`, 2, "does not match its hash"},
		{`UPDATE ledger SET type = 'outcome' WHERE seq = 2`, 2, "does not match its hash"},
		{`UPDATE ledger SET timestamp = '2020-01-01T00:00:00.000Z' WHERE seq = 5`, 5, "does not match its hash"},
		{`UPDATE ledger SET previous_hash = hash WHERE seq = 2`, 2, "does not match its hash"},
		{`UPDATE ledger SET hash = previous_hash WHERE seq = 2`, 2, "does not match its hash"},
		{`UPDATE ledger SET chain = 'other' WHERE seq = 5`, 5, "does not match its hash"},
		{`UPDATE ledger SET seq = 6 WHERE seq = 5`, 6, "does not match its hash"},
		{`DELETE FROM ledger WHERE seq = 1`, 2, "entry 1 should stand here"},
		{`DELETE FROM ledger WHERE seq = 3`, 4, "entry 3 should stand here"},
		{`DELETE FROM ledger_attachments`, 3, "is missing"},
		{`UPDATE ledger_attachments SET data = x'00'`, 3, "was changed"},
		{fmt.Sprintf(`UPDATE ledger_attachments SET data = x'%x'`, store.Compress([]byte("another part"))), 3, "was changed"},
	} {
		db, _ := fiveEntries(t)
		must(t, db.Do(t.Context(), `DROP TRIGGER ledger_no_update; DROP TRIGGER ledger_no_delete; `+c.tamper))
		report, err := Verify(t.Context(), db)
		if bad := report.FirstBad; err != nil || report.Valid || bad == nil || bad.Seq != c.seq || !strings.Contains(bad.Problem, c.problem) {
			t.Errorf("%s: got %+v, %v; want entry %d: %s", c.tamper, bad, err, c.seq, c.problem)
		}
	}
}

func TestVerifyExportNamesTheFirstBadLine(t *testing.T) {
	_, e := fiveEntries(t)
	rehashed := e[1]
	rehashed.Payload = json.RawMessage(`{"n":9}`)
	rehashed.Hash, _ = rehashed.computeHash()
	second := func(old, replacement string) string {
		return export(t, e[:1]) + strings.Replace(export(t, e[1:]), old, replacement, 1)
	}
	for name, c := range map[string]struct {
		file string
		line int
	}{
		"edited":              {second(`"n":2`, `"n":9`), 2},
		"edited and rehashed": {export(t, []Entry{e[0], rehashed, e[2]}), 3},
		"removed":             {export(t, []Entry{e[0], e[2]}), 2},
		"head removed":        {export(t, e[1:]), 1},
		"swapped":             {export(t, []Entry{e[0], e[2], e[1]}), 2},
		"repeated":            {export(t, []Entry{e[0], e[1], e[1]}), 3},
		"member added":        {second(`{`, `{"note":"approved",`), 2},
		"member repeated":     {second(`{`, `{"type":"outcome",`), 2},
		"member respelt":      {second(`"type"`, `"TYPE"`), 2},
		"payload repeated":    {second(`"n":2`, `"n":9,"n":2`), 2},
		"hash removed":        {second(`,"hash":"`+e[1].Hash+`"`, ``), 2},
		"text after":          {second("}\n", "} {}\n"), 2},
		"cut in a line":       {strings.TrimSuffix(export(t, e), "}\n"), 5},
		"not an export":       {"hello\n", 1},
		"line too long":       {export(t, e[:1]) + strings.Repeat("x", maxLine+1), 2},
	} {
		report, err := VerifyExport(strings.NewReader(c.file))
		if err != nil || report.Valid || report.FirstBad.Line != c.line || report.Entries != c.line-1 {
			t.Errorf("%s: got %+v, %+v, %v; want line %d", name, report, report.FirstBad, err, c.line)
		}
	}
}

func TestACutTailShowsOnlyInTheHead(t *testing.T) {
	_, entries := fiveEntries(t)
	report, err := VerifyExport(strings.NewReader(export(t, entries[:4])))
	if err != nil || !report.Valid || report.Head != entries[3].Hash {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestVerifyExportTakesAnyEditorsCopy(t *testing.T) {
	db, entries := fiveEntries(t)
	want, err := Verify(t.Context(), db)
	if err != nil || want != (Report{Valid: true, Entries: 5, Head: entries[4].Hash}) {
		t.Fatalf("got %+v, %v", want, err)
	}
	clean := export(t, entries)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	must(t, err)
	for name, file := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "UTF-16": wide, "no last line feed": strings.TrimSpace(clean),
		"CRLF and blank lines": strings.ReplaceAll(clean, "\n", "\r\n\r\n"),
		"written by jq":        strings.NewReplacer(`\u003c`, "<", `":`, `": `, "é", `\u00e9`).Replace(clean),
	} {
		if got, err := VerifyExport(strings.NewReader(file)); err != nil || got != want {
			t.Errorf("%s: got %+v, %+v, %v", name, got, got.FirstBad, err)
		}
	}
}

// Whatever is done to an export, what verifies is a start of the true ledger.
func FuzzVerifyExport(f *testing.F) {
	_, entries := fiveEntries(f)
	clean := []byte(export(f, entries))
	for at := 0; at < len(clean); at += 37 {
		f.Add(uint(at), uint8(1), []byte("0"))
	}
	f.Fuzz(func(t *testing.T, at uint, cut uint8, put []byte) {
		from := int(at % uint(len(clean)))
		file := slices.Concat(clean[:from], put, clean[min(from+int(cut), len(clean)):])
		report, err := VerifyExport(bytes.NewReader(file))
		must(t, err)
		if report.Valid == (report.FirstBad != nil) || (report.Entries > 0 && report.Head != entries[report.Entries-1].Hash) {
			t.Fatalf("got %+v", report)
		}
		if !report.Valid || report.Entries == 0 {
			return
		}
		got, want := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(file, []byte("\ufeff")))), json.NewDecoder(bytes.NewReader(clean))
		for range report.Entries {
			var a, b any
			must(t, want.Decode(&b))
			if got.Decode(&a) == nil && fmt.Sprint(a) != fmt.Sprint(b) {
				t.Fatalf("%v passed for %v", a, b)
			}
		}
	})
}
