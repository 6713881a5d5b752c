// Package storetest gives tests a database of their own.
package storetest

import (
	"path/filepath"
	"testing"

	"delta/core/store"
)

// Open returns an empty, migrated database that closes with the test.
func Open(t testing.TB) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "delta.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}
