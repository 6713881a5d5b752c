package proposal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"delta/core/change"
	"delta/core/gate"
	"delta/core/store"
)

// Keeper stores one kind of Effect, inside the transaction that commits its proposal.
type Keeper func(ctx context.Context, tx *sql.Tx, e Effect) error

// Desk is where proposals are judged, parked and applied. It is safe for concurrent use.
type Desk struct {
	db      *store.DB
	gate    *gate.Gate
	journal *change.Journal
	keepers map[string]Keeper
}

// NewDesk returns a desk. keepers has one for the action of every Effect.
func NewDesk(db *store.DB, g *gate.Gate, journal *change.Journal, keepers map[string]Keeper) *Desk {
	return &Desk{db: db, gate: g, journal: journal, keepers: keepers}
}

// Manner says how far a proposal may go without the owner.
type Manner struct {
	// Yes approves what would ask, but never a question for a person.
	Yes      bool
	DryRun   bool
	Progress func(done, total int)
}

// YesOverride is the answer that --yes gives.
func YesOverride(escalationID string) gate.Override {
	return gate.Override{EscalationID: escalationID, Decision: gate.Allow, By: "--yes"}
}

func (d *Desk) judge(ctx context.Context, terms *Terms, p *Proposal) (_ *gate.Ruling, err error) {
	var grants []Grant
	if p.Subject != "" {
		if grants, err = d.Grants(ctx, p.Subject); err != nil {
			return nil, err
		}
	}
	return d.gate.Judge(terms.Rules, p.Intent(terms.Parts(p.Asker, p.Set.Ops, p.Effects, grants, d.gate.Now())...)), ctx.Err()
}

// Submit judges a proposal, then applies it or parks it. It returns the id of the
// question if it was parked, and *gate.Denied if the rules refuse it.
func (d *Desk) Submit(ctx context.Context, terms *Terms, p *Proposal, manner Manner) (parked string, err error) {
	ruling, err := d.judge(ctx, terms, p)
	if err != nil {
		return "", err
	}
	lasting := context.WithoutCancel(ctx)
	switch asks := ruling.Decision == gate.Escalate; {
	case ruling.Decision == gate.Deny:
		return "", d.gate.Refuse(ctx, ruling)
	case manner.DryRun:
		return "", d.gate.Settle(ctx, ruling, "previewed", "")
	case asks && (!manner.Yes || ruling.Person):
		p.JudgedBy = terms.Rules.Hash()
		return ruling.EscalationID, d.Park(ctx, ruling, p)
	}
	return "", d.apply(ctx, p, ruling.IntentID, manner.Progress, func(tx *sql.Tx) error {
		if err := d.gate.Record(lasting, tx, ruling); err != nil || ruling.Decision == gate.Allow {
			return err
		}
		return d.gate.Resolve(lasting, tx, YesOverride(ruling.EscalationID))
	})
}

func (d *Desk) apply(ctx context.Context, p *Proposal, intentID string, progress func(done, total int), begin func(*sql.Tx) error) error {
	lasting := context.WithoutCancel(ctx)
	keep := func(tx *sql.Tx) error {
		for _, e := range p.Effects {
			keeper := d.keepers[e.Action]
			if keeper == nil {
				return fmt.Errorf("this Delta can't carry out %s; update it", e.Action)
			}
			if err := keeper(lasting, tx, e); err != nil {
				return err
			}
		}
		return nil
	}
	if len(p.Set.Ops) > 0 {
		return d.journal.Apply(ctx, change.Job{Set: p.Set, RunID: p.RunID, IntentID: intentID, Summary: p.Summary(false),
			Begin: begin, Commit: keep, Progress: progress})
	}
	return d.db.Write(ctx, func(tx *sql.Tx) error {
		err := begin(tx)
		if err == nil {
			err = keep(tx)
		}
		if err != nil || p.Read != nil {
			return err
		}
		return d.gate.Conclude(ctx, tx, gate.Outcome{IntentID: intentID, Status: string(change.Applied)})
	})
}

// Approve judges a parked proposal again, and applies it if the files are as they were.
// With always, it makes q.Grant too. The new judgment is recorded if it denies, or if the rules are no longer the same.
func (d *Desk) Approve(ctx context.Context, terms *Terms, q *Question, always bool, progress func(done, total int)) (err error) {
	answer, grant := gate.Override{EscalationID: q.ID, Decision: gate.Allow, By: "owner", Person: true}, (*Grant)(nil)
	if always {
		if grant = q.Grant(); grant == nil {
			return errors.New(`"always" is only for a saved extension's own changes, where no rule gives a reason to ask; approve this one once`)
		}
		grant.ID, grant.CreatedAt, answer.Grant = store.NewID(), d.gate.Now(), grant
	}
	var again *gate.Ruling
	if q.Read == nil {
		if again, err = d.judge(ctx, terms, &q.Proposal); err != nil {
			return err
		} else if again.Broken() {
			return d.gate.Refuse(ctx, again) // the question stays open, for when the rule is mended
		} else if again.Decision == gate.Deny {
			return errors.Join(d.gate.Refuse(ctx, again), d.Decline(ctx, q.ID, "rules"))
		}
	}
	lasting := context.WithoutCancel(ctx)
	return d.apply(ctx, &q.Proposal, q.IntentID, progress, func(tx *sql.Tx) error {
		if again != nil && q.JudgedBy != terms.Rules.Hash() {
			again.EscalationID = ""
			if err := d.gate.Record(lasting, tx, again); err != nil {
				return err
			}
		}
		if err := d.resolve(lasting, tx, answer); err != nil || grant == nil {
			return err
		}
		return grant.insert(lasting, tx)
	})
}
