package store

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
)

func open(t *testing.T, path string) *DB {
	t.Helper()
	db, err := Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOpenMakesAPrivateDurableDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "50% a?b#c é.db")
	db := open(t, path)
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "foreign_keys": "1"} {
		if got, err := Strings(t.Context(), db, "PRAGMA "+pragma); err != nil || got[0] != want {
			t.Errorf("%s is %v (%v), want %s", pragma, got, err, want)
		}
	}
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestManyFirstOpensLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "delta.db")
	var all sync.WaitGroup
	for range 12 {
		all.Go(func() {
			db, err := Open(t.Context(), path)
			if err == nil {
				err = errors.Join(db.Do(t.Context(), `INSERT INTO ledger_attachments VALUES (?, x'00')`, NewID()), db.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if rows, err := Strings(t.Context(), open(t, path), `SELECT hash FROM ledger_attachments`); len(rows) != 12 {
		t.Errorf("got %d rows (%v), want 12", len(rows), err)
	}
}

func TestUnusableDatabaseIsExplainedAndLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "delta.db")
	db := open(t, path)
	must(t, db.Do(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`))
	must(t, db.Close())
	newer, err := os.ReadFile(path)
	must(t, err)
	scribbled := bytes.Clone(newer)
	copy(scribbled[100:], bytes.Repeat([]byte{0xff}, 2000))

	for _, c := range []struct {
		name, want string
		data       []byte
	}{
		{"newer", "newer Delta", newer},
		{"not a database", "is damaged", bytes.Repeat([]byte("some text\n"), 100)},
		{"cut short", "is damaged", newer[:len(newer)/2]},
		{"scribbled on", "is damaged", scribbled},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "delta.db")
			must(t, os.WriteFile(path, c.data, 0o600))
			if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
				t.Errorf("got %v, want %q and the path", err, c.want)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(after, c.data) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestWriteIsAllOrNothing(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "delta.db"))
	cause := errors.New("changed my mind")
	err := db.Write(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO ledger_attachments VALUES ('a', x'00')`)
		return errors.Join(err, cause)
	})
	rows, _ := Strings(t.Context(), db, `SELECT hash FROM ledger_attachments`)
	if !errors.Is(err, cause) || rows == nil || len(rows) != 0 {
		t.Errorf("got %v and rows %#v", err, rows)
	}
}

func TestFullAndReadOnlyDisksAreExplained(t *testing.T) {
	for pragma, want := range map[string]string{"max_page_count = 1": "is full; free some space", "query_only = ON": "check its owner and permissions"} {
		db := open(t, filepath.Join(t.TempDir(), "delta.db"))
		db.SetMaxOpenConns(1) // a pragma holds for one connection
		_, err := db.Exec("PRAGMA " + pragma)
		must(t, err)
		if err := db.Do(t.Context(), `INSERT INTO ledger_attachments VALUES ('a', zeroblob(1000000))`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: got %v, want %q", pragma, err, want)
		}
	}
}

func TestColumnsRoundTrip(t *testing.T) {
	type row struct {
		At            time.Time
		Plain, Packed []string
	}
	fields := func(r *row) []any { return []any{Time(&r.At), JSON(&r.Plain), Packed(&r.Packed)} }
	db := open(t, filepath.Join(t.TempDir(), "delta.db"))
	want := row{time.UnixMilli(1767225600123), []string{"a'b"}, []string{strings.Repeat("é", 9000)}}
	got, err := All(t.Context(), db, fields, `SELECT ?, ?, ?`, fields(&want)...)
	if err != nil || !reflect.DeepEqual(got, []row{want}) {
		t.Errorf("got %.80v, %v", got, err)
	}
	for _, wrong := range []string{`SELECT 'noon', '[]', x'00'`, `SELECT 1, 2, x'00'`, `SELECT 1, '[]', x'0102'`} {
		if _, err := All(t.Context(), db, fields, wrong); err == nil {
			t.Errorf("%s was read", wrong)
		}
	}
}
