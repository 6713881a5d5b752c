// Package store opens and migrates Delta's database. Each feature owns its queries.
//
// Any number of processes may have the database open. A commit is durable, and a
// database that is damaged or from a newer Delta is never written.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/uuid"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// DB is the open database. Read through the embedded handle; write through Write.
type DB struct {
	*sql.DB
	path string
	// writer queues this process's writers, which SQLite would make poll.
	writer sync.Mutex
}

// Open opens the database at path, creating and migrating it as needed.
func Open(ctx context.Context, path string) (*DB, error) {
	if err := createPrivate(path); err != nil {
		return nil, fmt.Errorf("the database can't be opened: %w", err)
	}
	dsn := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: url.Values{
		"_pragma": {"busy_timeout(30000)", "synchronous(FULL)", "foreign_keys(ON)"},
		"_txlock": {"immediate"},
	}.Encode()}
	handle, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	db := &DB{DB: handle, path: path}
	if err := db.migrate(ctx); err != nil {
		_ = handle.Close()
		return nil, db.explain(err)
	}
	return db, nil
}

// createPrivate makes a missing database file, whose mode SQLite copies to its logs.
// It never opens an existing one: closing it would drop this process's locks on it.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// Write runs change in one transaction, which is on disk when Write returns nil.
func (db *DB) Write(ctx context.Context, change func(*sql.Tx) error) error {
	db.writer.Lock()
	defer db.writer.Unlock()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return db.explain(err)
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // the cause matters more
		return db.explain(err)
	}
	return db.explain(tx.Commit())
}

// Do is Write for one statement.
func (db *DB) Do(ctx context.Context, statement string, args ...any) error {
	return db.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

// explain turns SQLite's failures that a person can mend into sentences.
func (db *DB) explain(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch failure.Code() & 0xff {
	case sqlite3.SQLITE_FULL:
		return fmt.Errorf("the disk that holds %s is full; free some space and try again", db.path)
	case sqlite3.SQLITE_IOERR:
		return fmt.Errorf("%s can't be written; check that its disk is not full or failing (%w)", db.path, err)
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		return fmt.Errorf("another program keeps %s locked; close it and try again", db.path)
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return fmt.Errorf("%s is damaged and was left as it is; put back a copy, or move it away to start afresh", db.path)
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		return fmt.Errorf("%s can't be written; check its owner and permissions, and its folder's", db.path)
	}
	return err
}

// Querier is a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// All reads every row of a query. fields lists where a row's columns go. The result is never nil.
func All[T any](ctx context.Context, q Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(fields(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// Strings reads a query of one text column.
func Strings(ctx context.Context, q Querier, query string, args ...any) ([]string, error) {
	return All(ctx, q, func(s *string) []any { return []any{s} }, query, args...)
}

// NewID returns a UUIDv7.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }
