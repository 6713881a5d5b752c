package gate

import (
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"delta/core/ledger"
)

func (f *fixture) resolve(o Override) error {
	return f.db.Write(f.t.Context(), func(tx *sql.Tx) error { return f.Resolve(f.t.Context(), tx, o) })
}

func (f *fixture) expire() (ids []string) {
	f.t.Helper()
	must(f.t, f.db.Write(f.t.Context(), func(tx *sql.Tx) (err error) {
		ids, err = f.Expire(f.t.Context(), tx)
		return err
	}))
	return ids
}

func (f *fixture) wantState(id string, want State) {
	f.t.Helper()
	if e, err := f.Escalation(f.t.Context(), f.db, id); err != nil || e.State != want {
		f.t.Fatalf("got %s, %v; want %s", e.State, err, want)
	}
}

func (f *fixture) answered() string {
	f.t.Helper()
	return string(f.recorded(ledger.Intent, ledger.Judgment, ledger.Escalation, ledger.Override)[3].Payload)
}

func TestAQuestionIsResolvedOnce(t *testing.T) {
	f := newFixture(t)
	judgment := f.submit("return escalate('why')", Intent{Action: "fs.move"})
	var all sync.WaitGroup
	var taken atomic.Int32
	for range 10 {
		all.Go(func() {
			if err := f.resolve(Override{EscalationID: judgment.EscalationID, Decision: Allow}); err == nil {
				taken.Add(1)
			} else if !strings.Contains(err.Error(), "already approved") {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if err := f.resolve(Override{EscalationID: judgment.EscalationID, Decision: Deny}); err == nil || taken.Load() != 1 {
		t.Errorf("%d approvals were taken, and a late denial gave %v", taken.Load(), err)
	}
	f.clock = f.clock.Add(2 * Patience)
	f.expire()
	f.wantState(judgment.EscalationID, Approved)
	if payload := f.answered(); !strings.Contains(payload, judgment.IntentID) {
		t.Errorf("the answer does not name its intent: %s", payload)
	}
}

func TestAnythingButAllowDenies(t *testing.T) {
	for _, decision := range []Decision{Deny, Escalate, "", "ALLOW"} {
		f := newFixture(t)
		id := f.submit("return None", Intent{Action: "fs.move"}).EscalationID
		must(t, f.resolve(Override{EscalationID: id, Decision: decision}))
		f.wantState(id, Refused)
		if payload := f.answered(); !strings.Contains(payload, `"decision":"deny"`) {
			t.Errorf("%q was recorded as %s", decision, payload)
		}
	}
}

func TestOnlyAPersonApprovesAQuestionForAPerson(t *testing.T) {
	f := newFixture(t)
	judgment, err := f.Submit(t.Context(), rulesOf(t, "return escalate('a')", "return escalate('b', person=True)", "return allow()"), Intent{Action: "fs.write"})
	must(t, err)
	id := judgment.EscalationID
	if err := f.resolve(Override{EscalationID: id, Decision: Allow, By: "--yes"}); !errors.Is(err, ErrNeedsPerson) {
		t.Fatalf("got %v", err)
	}
	f.wantState(id, Pending)
	must(t, f.resolve(Override{EscalationID: id, Decision: Allow, Person: true}))
	f.wantState(id, Approved)
	f.answered()
}

func TestAQuestionExpiresAfter24Hours(t *testing.T) {
	f := newFixture(t)
	id := f.submit("return None", Intent{Action: "fs.move"}).EscalationID
	f.clock = f.clock.Add(24*time.Hour - time.Millisecond)
	if overdue, err := f.Overdue(t.Context()); overdue || err != nil || len(f.expire()) != 0 {
		t.Fatalf("it expired early (%v)", err)
	}
	f.wantState(id, Pending)

	f.clock = f.clock.Add(time.Millisecond)
	if err := f.resolve(Override{EscalationID: id, Decision: Allow, Person: true}); err == nil || !strings.Contains(err.Error(), "expired") {
		t.Fatalf("a late approval gave %v", err)
	}
	if overdue, err := f.Overdue(t.Context()); !overdue || err != nil || !slices.Equal(f.expire(), []string{id}) || len(f.expire()) != 0 {
		t.Fatalf("it did not expire just once (%v)", err)
	}
	f.clock = f.clock.Add(-time.Hour) // setting the clock back does not revive it
	f.wantState(id, Expired)
	if payload := f.answered(); !strings.Contains(payload, `"decision":"deny","by":"expiry"`) {
		t.Errorf("got %s", payload)
	}
}

func TestAnUnknownQuestionIsNamed(t *testing.T) {
	if err := newFixture(t).resolve(Override{EscalationID: "a\nb", Decision: Allow}); err == nil || !strings.Contains(err.Error(), `no question has the id "a\nb"`) {
		t.Errorf("got %v", err)
	}
}

func TestTheOwnersOwnActAnswersItsQuestionButNotADeny(t *testing.T) {
	f := newFixture(t)
	record, err := f.ByOwner(t.Context(), f.Judge(rulesOf(t, "return escalate('a', person=True)"), Intent{Action: "change.undo"}))
	must(t, err)
	must(t, f.db.Write(t.Context(), record))
	f.answered()

	f = newFixture(t)
	record, err = f.ByOwner(t.Context(), f.Judge(rulesOf(t, "return deny('never')"), Intent{Action: "change.undo"}))
	if _, denied := errors.AsType[*Denied](err); !denied || record != nil {
		t.Errorf("got %v", err)
	}
	f.recorded(ledger.Intent, ledger.Judgment)
}
