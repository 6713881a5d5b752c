package agent

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"delta/core/llm"
	"delta/core/store"
	"delta/core/text"
)

// maxHistory bounds the messages that are loaded; no window holds more.
const maxHistory = 2000

// Conversation is a stored exchange with the owner.
type Conversation struct {
	ID string
	// Tainted says that it holds text that the owner didn't write. It never clears.
	Tainted bool
	// Summary stands for the messages that the window has slid past.
	Summary string

	db *store.DB
}

// NewConversation returns one that is stored with its first message.
func NewConversation(db *store.DB) *Conversation { return &Conversation{ID: store.NewID(), db: db} }

// OpenConversation returns a stored conversation; with no id, the latest, or a new one if there is none.
func OpenConversation(ctx context.Context, db *store.DB, id string) (*Conversation, error) {
	c := &Conversation{db: db}
	err := db.QueryRowContext(ctx, `SELECT id, tainted, summary FROM conversations WHERE id = ?1 OR ?1 = '' ORDER BY updated_at DESC, id DESC LIMIT 1`, id).
		Scan(&c.ID, &c.Tainted, &c.Summary)
	switch {
	case errors.Is(err, sql.ErrNoRows) && id == "":
		return NewConversation(db), nil
	case errors.Is(err, sql.ErrNoRows):
		return nil, fmt.Errorf("no conversation has the id %s", text.Name(id))
	}
	return c, err
}

// recent returns the messages that Summary does not cover, oldest first, with their
// ids. One that is damaged is left out.
func (c *Conversation) recent(ctx context.Context) (messages []llm.Message, ids []int64, err error) {
	type row struct {
		id      int64
		message string
	}
	rows, err := store.All(ctx, c.db, func(r *row) []any { return []any{&r.id, &r.message} }, `SELECT * FROM (SELECT id, message FROM messages
		WHERE conversation_id = ?1 AND id > (SELECT summarised FROM conversations WHERE id = ?1) ORDER BY id DESC LIMIT ?2) ORDER BY id`, c.ID, maxHistory)
	for _, r := range rows {
		var m llm.Message
		if json.Unmarshal([]byte(r.message), &m) == nil {
			messages, ids = append(messages, m), append(ids, r.id)
		}
	}
	return messages, ids, err
}

// fold records that summary covers the messages up to an id. They stay stored.
func (c *Conversation) fold(ctx context.Context, summary string, upTo int64) error {
	c.Summary = summary
	return c.db.Do(ctx, `UPDATE conversations SET summary = ?1, summarised = ?2 WHERE id = ?3 AND summarised < ?2`, summary, upTo, c.ID)
}

// Append stores messages, and the taint, as part of tx.
func (c *Conversation) Append(ctx context.Context, tx *sql.Tx, runID string, now time.Time, messages ...llm.Message) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO conversations (id, tainted, updated_at) VALUES (?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET tainted = tainted OR excluded.tainted, updated_at = excluded.updated_at`, c.ID, c.Tainted, store.Time(&now))
	for _, m := range messages {
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO messages (conversation_id, run_id, created_at, message) VALUES (?, ?, ?, ?)`,
				c.ID, runID, store.Time(&now), store.JSON(m))
		}
	}
	return err
}

// ForgetRun removes the messages of a run that is to start afresh.
func ForgetRun(ctx context.Context, db *store.DB, runID string) error {
	return db.Do(ctx, `DELETE FROM messages WHERE run_id = ?`, runID)
}
