// Package ledger is the append-only, hash-chained record of every intent and
// what became of it.
//
// An entry's hash covers the entry and so, through previousHash, all before it.
// Big parts lie compressed beside the chain, named by their hash.
package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/gowebpki/jcs"

	"delta/core/store"
)

// Type is the kind of an entry.
type Type string

// The types of entry.
const (
	Intent     Type = "intent"
	Judgment   Type = "judgment"
	Escalation Type = "escalation"
	Override   Type = "override"
	Outcome    Type = "outcome"
)

const (
	desktopChain = "main"
	genesis      = "0000000000000000000000000000000000000000000000000000000000000000"
)

// Entry is one link of a chain.
type Entry struct {
	ID           string          `json:"id"`
	Chain        string          `json:"chain"`
	Seq          int64           `json:"seq"`
	Type         Type            `json:"type"`
	Payload      json.RawMessage `json:"payload"`
	Timestamp    string          `json:"timestamp"`
	PreviousHash string          `json:"previousHash"`
	Hash         string          `json:"hash,omitempty"`
}

// Record is an entry before it joins the chain.
type Record struct {
	Type Type
	// Payload marshals to a JSON object. Its "attachments" member, if it has one,
	// maps names to the hashes that Attach returned.
	Payload any
}

// Timestamp formats a time as the ledger does.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// Hash returns the hex SHA-256 of data.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (e Entry) computeHash() (string, error) {
	e.Hash = ""
	data, err := json.Marshal(e)
	if err == nil {
		data, err = jcs.Transform(data)
	}
	return Hash(data), err
}

// Append adds records to the chain as part of tx, which holds the write lock.
func Append(ctx context.Context, tx *sql.Tx, now time.Time, records ...Record) error {
	last := Entry{Hash: genesis}
	err := tx.QueryRowContext(ctx, `SELECT seq, hash FROM ledger WHERE chain = ? ORDER BY seq DESC LIMIT 1`, desktopChain).
		Scan(&last.Seq, &last.Hash)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("the ledger can't be read: %w", err)
	}
	for _, record := range records {
		e := Entry{ID: store.NewID(), Chain: desktopChain, Seq: last.Seq + 1, Type: record.Type,
			Timestamp: Timestamp(now), PreviousHash: last.Hash}
		if e.Payload, err = json.Marshal(record.Payload); err != nil {
			return err
		}
		if e.Hash, err = e.computeHash(); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO ledger (`+columns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			e.ID, e.Chain, e.Seq, e.Type, string(e.Payload), e.Timestamp, e.PreviousHash, e.Hash)
		if err != nil {
			return fmt.Errorf("the ledger can't be written: %w", err)
		}
		last = e
	}
	return nil
}

// Attach stores a big part, once, and returns the hash that names it.
func Attach(ctx context.Context, tx *sql.Tx, data []byte) (string, error) {
	hash := Hash(data)
	var stored bool
	err := tx.QueryRowContext(ctx, `SELECT count(*) FROM ledger_attachments WHERE hash = ?`, hash).Scan(&stored)
	if err == nil && !stored {
		_, err = tx.ExecContext(ctx, `INSERT INTO ledger_attachments (hash, data) VALUES (?, ?)`, hash, store.Compress(data))
	}
	return hash, err
}

// Attachment returns the part that a hash names, having checked it.
func Attachment(ctx context.Context, q store.Querier, hash string) ([]byte, error) {
	var packed []byte
	err := q.QueryRowContext(ctx, `SELECT data FROM ledger_attachments WHERE hash = ?`, hash).Scan(&packed)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("its attachment %.12s is missing", hash)
	} else if err != nil {
		return nil, err
	}
	data, err := store.Decompress(packed)
	if err != nil || Hash(data) != hash {
		return nil, fmt.Errorf("its attachment %.12s was changed", hash)
	}
	return data, nil
}

const columns = `id, chain, seq, type, payload, timestamp, previous_hash, hash`

func (e *Entry) fields() []any {
	return []any{&e.ID, &e.Chain, &e.Seq, &e.Type, (*[]byte)(&e.Payload), &e.Timestamp, &e.PreviousHash, &e.Hash}
}

// Latest returns the newest entries, oldest first.
func Latest(ctx context.Context, q store.Querier, limit int) ([]Entry, error) {
	return store.All(ctx, q, (*Entry).fields,
		`SELECT * FROM (SELECT `+columns+` FROM ledger WHERE chain = ? ORDER BY seq DESC LIMIT ?) ORDER BY seq`, desktopChain, limit)
}

// Entries yields the whole ledger, oldest first, in constant memory.
func Entries(ctx context.Context, q store.Querier) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		rows, err := q.QueryContext(ctx, `SELECT `+columns+` FROM ledger ORDER BY chain, seq`)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var e Entry
			err := rows.Scan(e.fields()...)
			if !yield(e, err) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(Entry{}, err)
		}
	}
}
