package gate

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"delta/core/ledger"
	"delta/core/store"
	"delta/core/text"
)

// Gate judges intents and keeps the record. It is safe for concurrent use.
type Gate struct {
	db  *store.DB
	now func() time.Time
}

// New returns a gate that records in db.
func New(db *store.DB, now func() time.Time) *Gate { return &Gate{db: db, now: now} }

// Now is the gate's clock.
func (g *Gate) Now() time.Time { return g.now() }

// Ruling is an intent that has been judged but not yet recorded. Nothing may be
// done on the strength of it until Record has been committed.
type Ruling struct {
	Judgment
	intent Intent
	rules  *RuleSet
}

// Judge evaluates an intent. It takes no lock, however long the intent is.
func (g *Gate) Judge(rules *RuleSet, intent Intent) *Ruling {
	judge := rules.NewJudge(intent, g.now())
	ruling := &Ruling{Judgment: judge.judgment(), intent: judge.intent, rules: rules}
	if ruling.Decision == Escalate {
		ruling.EscalationID = store.NewID()
	}
	return ruling
}

// Record writes a ruling to the ledger, and opens its escalation if it has one.
func (g *Gate) Record(ctx context.Context, tx *sql.Tx, r *Ruling) error {
	if len(r.intent.Parts) > 0 {
		parts, err := encodeParts(r.intent.Parts)
		if err != nil {
			return err
		}
		hash, err := ledger.Attach(ctx, tx, parts)
		if err != nil {
			return err
		}
		r.intent.Parts, r.intent.Attachments = nil, map[string]string{"parts": hash}
	}
	hash, err := ledger.Attach(ctx, tx, r.rules.sources)
	if err != nil {
		return err
	}
	r.Attachments = map[string]string{"rules": hash}
	err = ledger.Append(ctx, tx, g.now(), ledger.Record{Type: ledger.Intent, Payload: r.intent}, ledger.Record{Type: ledger.Judgment, Payload: r.Judgment})
	if err != nil || r.Decision != Escalate || r.EscalationID == "" {
		return err
	}
	return g.openEscalation(ctx, tx, r)
}

// Submit judges an intent and records it. With an error, nothing may happen.
func (g *Gate) Submit(ctx context.Context, rules *RuleSet, intent Intent) (Judgment, error) {
	ruling := g.Judge(rules, intent)
	if err := g.Admit(ctx, ruling); err != nil {
		return Judgment{Decision: Deny}, err
	}
	return ruling.Judgment, nil
}

// Outcome is what became of an intent that was let through.
type Outcome struct {
	IntentID string `json:"intentId"`
	Status   string `json:"status"`
	Detail   string `json:"detail,omitempty"`
}

// Conclude records an outcome.
func (g *Gate) Conclude(ctx context.Context, tx *sql.Tx, outcome Outcome) error {
	return ledger.Append(ctx, tx, g.now(), ledger.Record{Type: ledger.Outcome, Payload: outcome})
}

// Denied is the error for an intent that the rules refuse.
type Denied struct{ Judgment Judgment }

func (d *Denied) Error() string {
	for _, a := range d.Judgment.Answers {
		if a.Failed {
			return "denied, because " + text.Line(a.Reason)
		}
	}
	for _, a := range d.Judgment.Answers {
		if a.Decision == Deny {
			subject := text.Path(text.Decode(a.Resource))
			return strings.TrimSuffix("denied by the rule "+text.Line(a.Rule)+" for "+subject+": "+text.Line(a.Reason), ": ")
		}
	}
	return "denied"
}
