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
	if r.Decision != Deny {
		return record, nil
	}
	if err := g.db.Write(ctx, record); err != nil {
		return nil, err
	}
	return nil, &Denied{Judgment: r.Judgment}
}
