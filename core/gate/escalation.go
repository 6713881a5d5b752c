package gate

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"delta/core/ledger"
	"delta/core/store"
	"delta/core/text"
)

// Patience is how long an escalation waits before it expires.
const Patience = 24 * time.Hour

// State is where an escalation stands.
type State string

// An escalation leaves Pending exactly once.
const (
	Pending  State = "pending"
	Approved State = "approved"
	Refused  State = "denied"
	Expired  State = "expired"
)

// Escalation is a question that the rules put to the owner.
type Escalation struct {
	ID        string    `json:"id"`
	IntentID  string    `json:"intentId"`
	AgentID   string    `json:"agentId"`
	Person    bool      `json:"person"`
	Reasons   []string  `json:"reasons"`
	ExpiresAt time.Time `json:"expiresAt"`
	State     State     `json:"-"`
}

// Override answers an escalation.
type Override struct {
	EscalationID string   `json:"escalationId"`
	IntentID     string   `json:"intentId"`
	Decision     Decision `json:"decision"`
	// By is who answered.
	By     string `json:"by"`
	Reason string `json:"reason,omitempty"`
	// Person says that a person looked at the question.
	Person bool `json:"person"`
	// Grant is the "always" that came with the answer, if one did.
	Grant any `json:"grant,omitempty"`
}

// ErrNeedsPerson is the error for any other approval of a question for a person.
var ErrNeedsPerson = errors.New("a person has to look at this one")

func (g *Gate) openEscalation(ctx context.Context, tx *sql.Tx, r *Ruling) error {
	e := Escalation{ID: r.EscalationID, IntentID: r.IntentID, AgentID: r.intent.AgentID, Person: r.Person,
		Reasons: r.Reasons, ExpiresAt: g.now().Add(Patience).UTC().Truncate(time.Millisecond)}
	_, err := tx.ExecContext(ctx, `INSERT INTO escalations (`+escalationColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		e.ID, e.IntentID, e.AgentID, e.Person, store.JSON(e.Reasons), Pending, store.Time(&e.ExpiresAt))
	if err != nil {
		return err
	}
	return ledger.Append(ctx, tx, g.now(), ledger.Record{Type: ledger.Escalation, Payload: e})
}

const escalationColumns = `id, intent_id, agent_id, person, reasons, state, expires_at`

func (e *Escalation) fields() []any {
	return []any{&e.ID, &e.IntentID, &e.AgentID, &e.Person, store.JSON(&e.Reasons), &e.State, store.Time(&e.ExpiresAt)}
}

// Escalation returns one escalation. One past its time is Expired, whether or not that is recorded yet.
func (g *Gate) Escalation(ctx context.Context, q store.Querier, id string) (Escalation, error) {
	var e Escalation
	err := q.QueryRowContext(ctx, `SELECT `+escalationColumns+` FROM escalations WHERE id = ?`, id).Scan(e.fields()...)
	if errors.Is(err, sql.ErrNoRows) {
		return e, fmt.Errorf("no question has the id %s; `delta approvals` lists those that wait", text.Name(id))
	}
	if e.State == Pending && !g.now().Before(e.ExpiresAt) {
		e.State = Expired
	}
	return e, err
}

// ErrAnswered matches the error for a second answer to one question.
var ErrAnswered = errors.New("that question was already answered")

type answered State

func (a answered) Error() string { return "that question was already " + string(a) }

func (a answered) Is(target error) bool { return target == ErrAnswered }

// CheckOpen fails unless the escalation can still be answered.
func (e Escalation) CheckOpen() error {
	switch e.State {
	case Pending:
		return nil
	case Expired:
		return errors.New("that question expired after 24 hours; ask again for a fresh preview")
	}
	return answered(e.State)
}

// Resolve records the one answer to an escalation.
func (g *Gate) Resolve(ctx context.Context, tx *sql.Tx, o Override) error {
	e, err := g.Escalation(ctx, tx, o.EscalationID)
	if err == nil {
		err = e.CheckOpen()
	}
	if err != nil {
		return err
	}
	if o.Decision != Allow {
		o.Decision = Deny
		return g.close(ctx, tx, e, Refused, o)
	}
	if e.Person && !o.Person {
		return ErrNeedsPerson
	}
	return g.close(ctx, tx, e, Approved, o)
}

func (g *Gate) close(ctx context.Context, tx *sql.Tx, e Escalation, state State, o Override) error {
	if _, err := tx.ExecContext(ctx, `UPDATE escalations SET state = ? WHERE id = ?`, state, e.ID); err != nil {
		return err
	}
	o.EscalationID, o.IntentID = e.ID, e.IntentID
	return ledger.Append(ctx, tx, g.now(), ledger.Record{Type: ledger.Override, Payload: o})
}

// Overdue reports whether Expire has work to do.
func (g *Gate) Overdue(ctx context.Context) (overdue bool, err error) {
	err = g.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM escalations WHERE state = 'pending' AND expires_at <= ?)`,
		g.now().UnixMilli()).Scan(&overdue)
	return overdue, err
}

// Expire denies the escalations that are past their time, and returns their ids.
func (g *Gate) Expire(ctx context.Context, tx *sql.Tx) ([]string, error) {
	overdue, err := store.All(ctx, tx, (*Escalation).fields,
		`SELECT `+escalationColumns+` FROM escalations WHERE state = 'pending' AND expires_at <= ?`, g.now().UnixMilli())
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(overdue))
	for i, e := range overdue {
		ids[i] = e.ID
		if err := g.close(ctx, tx, e, Expired, Override{Decision: Deny, By: "expiry"}); err != nil {
			return nil, err
		}
	}
	return ids, nil
}
