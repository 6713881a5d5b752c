package gate

import (
	"context"
	"database/sql"
)

// ByOwner is for what the owner does by hand, which is its own answer to any
// question. It records a ruling that denies and returns *Denied. For any other, it
// returns the function that records it, to be run before anything is done.
func (g *Gate) ByOwner(ctx context.Context, r *Ruling) (record func(*sql.Tx) error, err error) {
	ctx = context.WithoutCancel(ctx)
	record = func(tx *sql.Tx) error {
		if err := g.Record(ctx, tx, r); err != nil || r.Decision != Escalate {
			return err
		}
		return g.Resolve(ctx, tx, Override{EscalationID: r.EscalationID, Decision: Allow, By: "owner", Reason: "done by hand", Person: true})
	}
	if r.Decision == Deny {
		return nil, g.Refuse(ctx, r)
	}
	return record, nil
}

// Refuse records a ruling that denies, and returns it as *Denied.
func (g *Gate) Refuse(ctx context.Context, r *Ruling) error {
	if err := g.Admit(ctx, r); err != nil {
		return err
	}
	return &Denied{Judgment: r.Judgment}
}

// Settle records a ruling and its outcome, and opens no question: nothing will be
// done, or an earlier answer covers it.
func (g *Gate) Settle(ctx context.Context, r *Ruling, status, detail string) error {
	r.EscalationID = ""
	return g.db.Write(ctx, func(tx *sql.Tx) error {
		if err := g.Record(ctx, tx, r); err != nil {
			return err
		}
		return g.Conclude(ctx, tx, Outcome{IntentID: r.IntentID, Status: status, Detail: detail})
	})
}

// Admit records a ruling in a transaction of its own.
func (g *Gate) Admit(ctx context.Context, r *Ruling) error {
	return g.db.Write(ctx, func(tx *sql.Tx) error { return g.Record(ctx, tx, r) })
}
