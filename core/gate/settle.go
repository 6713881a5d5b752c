package gate

import (
	"context"
	"database/sql"

	"delta/core/text"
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

// HandIntent is an action that the owner takes by hand.
func HandIntent(action, resource string) Intent {
	return Intent{AgentID: "delta", Action: action, Resource: text.Encode(resource), Facts: map[string]any{"byOwner": true, "taint": false}}
}

// ByHand judges what the owner does by hand to Delta's own data, and records it in the same transaction as do.
func (g *Gate) ByHand(ctx context.Context, rules *RuleSet, action, resource string, do func(*sql.Tx) error) error {
	ruling := g.Judge(rules, HandIntent(action, resource))
	record, err := g.ByOwner(ctx, ruling)
	if err != nil {
		return err
	}
	return g.db.Write(ctx, func(tx *sql.Tx) error {
		err := record(tx)
		if err == nil {
			err = do(tx)
		}
		if err != nil {
			return err
		}
		return g.Conclude(ctx, tx, Outcome{IntentID: ruling.IntentID, Status: "applied"})
	})
}
