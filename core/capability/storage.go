package capability

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"delta/core/proposal"
	"delta/core/store"
	"delta/core/text"
)

// The actions on an extension's own storage.
const (
	StorageRead  = "storage.read"
	StorageWrite = "storage.write"
)

// maxStorage bounds the keys and values of one extension.
const maxStorage = 8 << 20

func storageFunctions() []Function {
	return []Function{
		{Name: "storage.get", Params: []Param{{Name: "key", Type: Text}, {"default", Value, "None"}}, Needs: []string{StorageRead},
			Doc: "what an earlier run kept", call: storageGet},
		{Name: "storage.set", Params: []Param{{Name: "key", Type: Text}, {Name: "value", Type: Value}}, Needs: []string{StorageWrite}, Stages: true,
			Doc: "keeps any JSON value; None removes it", call: storageSet},
	}
}

// Storage is what extensions keep between runs, by agent. Keys and values stay out of the ledger.
type Storage struct{ DB *store.DB }

func storageGet(ctx context.Context, s *Session, args []string) (Result, error) {
	if err := s.permit(ctx, proposal.OwnPart(StorageRead, s.AgentID)); err != nil {
		return Result{}, err
	}
	key, value, found := text.Encode(args[0]), "", false
	for _, e := range s.effects {
		if staged, ok := e.Data[key]; ok && e.Action == StorageWrite && e.Resource == s.AgentID {
			value, found = staged, true
		}
	}
	if !found {
		err := s.Storage.DB.QueryRowContext(ctx, `SELECT value FROM extension_storage WHERE agent_id = ? AND key = ?`, s.AgentID, key).Scan(&value)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return Result{}, err
		}
	}
	if value == "" || value == "null" {
		return Result{Kind: Stored, Text: args[1]}, nil
	}
	s.taint() // it may have come from a file
	return Result{Kind: Stored, Text: value}, nil
}

// storageSet adds to one effect for each run, so that a rewind drops just that run's writes.
func storageSet(_ context.Context, s *Session, args []string) (Result, error) {
	if s.writes == nil {
		s.writes, s.written = map[string]string{}, 0
		s.Propose(proposal.Effect{Action: StorageWrite, Resource: s.AgentID, Data: s.writes})
	}
	key := text.Encode(args[0])
	if old, again := s.writes[key]; again {
		s.written -= len(key) + len(old)
	}
	if s.writes[key], s.written = args[1], s.written+len(key)+len(args[1]); s.written > maxStorage {
		return Result{}, errStorageFull
	}
	return Result{}, nil
}

var errStorageFull = fmt.Errorf("an extension can keep at most %d MiB in its storage", maxStorage>>20)

// Keep is the proposal.Keeper of StorageWrite.
func (Storage) Keep(ctx context.Context, tx *sql.Tx, e proposal.Effect) (err error) {
	for key, value := range e.Data {
		if value == "null" {
			_, err = tx.ExecContext(ctx, `DELETE FROM extension_storage WHERE agent_id = ? AND key = ?`, e.Resource, key)
		} else {
			_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO extension_storage (agent_id, key, value) VALUES (?, ?, ?)`, e.Resource, key, value)
		}
		if err != nil {
			return err
		}
	}
	var size int
	err = tx.QueryRowContext(ctx, `SELECT coalesce(sum(octet_length(key) + octet_length(value)), 0) FROM extension_storage WHERE agent_id = ?`, e.Resource).Scan(&size)
	if err == nil && size > maxStorage {
		return errStorageFull
	}
	return err
}

// Clear removes, as part of tx, all that an agent has kept.
func (Storage) Clear(ctx context.Context, tx *sql.Tx, agentID string) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM extension_storage WHERE agent_id = ?`, agentID)
	return err
}
