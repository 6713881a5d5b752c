package proposal

import (
	"context"
	"database/sql"
	"errors"

	"delta/core/gate"
	"delta/core/store"
)

// Question is a parked proposal.
type Question struct {
	gate.Escalation
	Proposal
}

// Grant returns what "always" would mean. It is nil where a rule gave a reason to ask, which no grant answers.
func (q *Question) Grant() *Grant {
	if q.Person || len(q.Reasons) > 0 {
		return nil
	}
	return q.Proposal.Grant()
}

// Heading is a Question without its body, which may be large.
type Heading struct {
	gate.Escalation
	RunID, Summary    string
	Total             int
	Undoable, Reading bool
}

// Park records a ruling that asks, with the proposal that waits on it.
func (d *Desk) Park(ctx context.Context, ruling *gate.Ruling, p *Proposal) error {
	return d.db.Write(ctx, func(tx *sql.Tx) error {
		if err := d.gate.Record(ctx, tx, ruling); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO proposals (id, run_id, summary, total, undoable, reading, body) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			ruling.EscalationID, p.RunID, p.Summary(false), len(p.Set.Ops), p.Undoable(), p.Read != nil, store.Packed(p))
		return err
	})
}

// Waiting lists the open questions, oldest first.
func (d *Desk) Waiting(ctx context.Context) ([]Heading, error) {
	all, err := store.All(ctx, d.db, func(h *Heading) []any { return []any{&h.ID, &h.RunID, &h.Summary, &h.Total, &h.Undoable, &h.Reading} },
		`SELECT id, run_id, summary, total, undoable, reading FROM proposals ORDER BY id`)
	var open []Heading
	for _, h := range all {
		if h.Escalation, err = d.gate.Escalation(ctx, d.db, h.ID); err != nil {
			return nil, err
		} else if h.State == gate.Pending {
			open = append(open, h)
		}
	}
	return open, err
}

// Question returns a question that can still be answered.
func (d *Desk) Question(ctx context.Context, id string) (*Question, error) {
	// The body goes when the question is answered, so it is read first.
	q := new(Question)
	bodyErr := d.db.QueryRowContext(ctx, `SELECT body FROM proposals WHERE id = ?`, id).Scan(store.Packed(&q.Proposal))
	var err error
	if q.Escalation, err = d.gate.Escalation(ctx, d.db, id); err == nil {
		err = q.CheckOpen()
	}
	if err != nil {
		return nil, err
	}
	return q, bodyErr
}

// Decline answers a question with no.
func (d *Desk) Decline(ctx context.Context, id, by string) error {
	return d.db.Write(ctx, func(tx *sql.Tx) error {
		return d.resolve(ctx, tx, gate.Override{EscalationID: id, Decision: gate.Deny, By: by, Person: by == "owner"})
	})
}

func (d *Desk) resolve(ctx context.Context, tx *sql.Tx, answer gate.Override) error {
	if err := d.gate.Resolve(ctx, tx, answer); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM proposals WHERE id = ?`, answer.EscalationID)
	return err
}

// Expire closes the questions that are past their time, and returns their runs.
func (d *Desk) Expire(ctx context.Context) (runs []string, err error) {
	if overdue, err := d.gate.Overdue(ctx); !overdue {
		return nil, err
	}
	err = d.db.Write(ctx, func(tx *sql.Tx) error {
		ids, err := d.gate.Expire(ctx, tx)
		for _, id := range ids {
			var run string
			err := tx.QueryRowContext(ctx, `DELETE FROM proposals WHERE id = ? RETURNING run_id`, id).Scan(&run)
			if err == nil {
				runs = append(runs, run)
			} else if !errors.Is(err, sql.ErrNoRows) {
				return err
			}
		}
		return err
	})
	return runs, err
}

// Withdraw declines, as part of tx, the questions of an agent that is being removed.
func Withdraw(ctx context.Context, g *gate.Gate, tx *sql.Tx, agentID string) error {
	ids, err := store.Strings(ctx, tx, `SELECT id FROM escalations JOIN proposals USING (id) WHERE agent_id = ? COLLATE NOCASE AND expires_at > ?`,
		agentID, g.Now().UnixMilli())
	for _, id := range ids {
		if err == nil {
			err = (&Desk{gate: g}).resolve(ctx, tx, gate.Override{EscalationID: id, Decision: gate.Deny, By: "owner", Reason: "the extension was removed", Person: true})
		}
	}
	return err
}
