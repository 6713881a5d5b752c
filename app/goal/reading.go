package goal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"delta/app/api"
	"delta/core/agent"
	"delta/core/gate"
	"delta/core/proposal"
	"delta/core/text"
)

// answerPoll is how often a waiting run looks for an answer, which any process may give.
const answerPoll = 100 * time.Millisecond

var errDeclined = errors.New("you said no")

// askToRead puts a read to the owner in mid-run. Every failure ends the goal.
func (r *run) askToRead(ctx context.Context, ruling *gate.Ruling, read proposal.Read) (person bool, err error) {
	if person, err = r.putRead(ctx, ruling, read); err != nil {
		return false, agent.Halt{Cause: err}
	}
	return person, nil
}

func (r *run) putRead(ctx context.Context, ruling *gate.Ruling, read proposal.Read) (person bool, err error) {
	if r.Yes && !ruling.Person {
		return false, r.DB.Write(ctx, func(tx *sql.Tx) error {
			if err := r.Gate.Record(ctx, tx, ruling); err != nil {
				return err
			}
			return r.Gate.Resolve(ctx, tx, proposal.YesOverride(ruling.EscalationID))
		})
	}
	p := &proposal.Proposal{RunID: r.RunID, Asker: r.session.Asker, Work: r.session.Terms.Places.Work, Read: &read}
	if err := r.Desk.Park(ctx, ruling, p); err != nil {
		return false, err
	}
	if !r.Attended {
		r.Summary = p.Summary(false)
		return false, r.wait(ctx, ruling.EscalationID, p)
	}
	q, err := r.asked(ctx, ruling.EscalationID, p)
	if err != nil {
		return false, err
	}
	r.send(api.Event{Type: api.EventQuestion, Question: &q})
	if err := r.awaitAnswer(ctx, q.ID); err != nil {
		return false, fmt.Errorf("%s was not read: %w", text.Path(read.Path), err)
	}
	return true, nil
}

func (r *run) awaitAnswer(ctx context.Context, id string) error {
	lasting := context.WithoutCancel(ctx)
	ticker := time.NewTicker(answerPoll)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			_ = r.Desk.Decline(lasting, id, "stopped") // it may just have been answered
			return context.Cause(ctx)
		case <-ticker.C:
		}
		switch e, err := r.Gate.Escalation(lasting, r.DB, id); {
		case err != nil:
			return err
		case e.State == gate.Approved:
			return nil
		case e.State == gate.Refused:
			return errDeclined
		case e.State == gate.Expired:
			return e.CheckOpen()
		}
	}
}
