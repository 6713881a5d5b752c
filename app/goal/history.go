package goal

import (
	"context"
	"database/sql"
	"os"

	"github.com/gofrs/flock"

	"delta/app/api"
	"delta/core/change"
	"delta/core/store"
	"delta/core/text"
)

// The states of a run. Once it has a change set, the journal's word counts.
const (
	stateRunning     = "running"
	stateAnswered    = "answered"
	stateWaiting     = "waiting"
	stateApplied     = string(change.Applied)
	statePreviewed   = "previewed"
	stateDenied      = "denied"
	stateExpired     = "expired"
	stateFailed      = "failed"
	stateStopped     = "stopped"
	stateInterrupted = "interrupted"
)

// begin records the run, and holds a lock that shows other processes that it is alive.
func (r *run) begin(ctx context.Context) (release func(), err error) {
	r.Result.Conversation, r.request.Conversation, r.Continue = r.conversation.ID, r.conversation.ID, false
	if err := os.MkdirAll(r.Folder.Join("running"), 0o700); err != nil {
		return nil, &change.Problem{Path: string(r.Folder), Cause: err}
	}
	lock := flock.New(r.Folder.Join("running", r.RunID))
	if err := lock.Lock(); err != nil {
		return nil, &change.Problem{Path: string(r.Folder), Cause: err}
	}
	release = func() {
		_ = os.Remove(lock.Path()) // a file that stays is just not locked
		_ = lock.Close()
	}
	now := r.Gate.Now()
	err = r.DB.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO runs (id, conversation_id, goal, request, state, summary, model_calls, created_at)
			VALUES (?, ?, ?, ?, ?, '', 0, ?) ON CONFLICT (id) DO UPDATE SET request = excluded.request, state = excluded.state`,
			r.RunID, r.conversation.ID, r.words(), store.JSON(r.request), stateRunning, store.Time(&now))
		if err != nil {
			return err
		}
		return r.keep(ctx, tx)
	})
	if err != nil {
		release()
	}
	return release, err
}

func (r *run) finish(ctx context.Context) error {
	return r.DB.Write(ctx, func(tx *sql.Tx) error {
		// Another face may have answered the question already.
		_, err := tx.ExecContext(ctx, `UPDATE runs SET state = iif(state = ?, ?, state), summary = ?, model_calls = model_calls + ? WHERE id = ?`,
			stateRunning, r.state, r.Summary, r.ModelCalls, r.RunID)
		for _, ran := range r.ran {
			if err == nil {
				err = r.Extensions.Note(ctx, tx, ran)
			}
		}
		if err != nil {
			return err
		}
		return r.keep(ctx, tx, r.unkept...)
	})
}

func (s *Service) isLive(runID string) bool {
	lock := flock.New(s.Folder.Join("running", runID), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func (s *Service) setState(ctx context.Context, runID, state string) error {
	return s.DB.Do(ctx, `UPDATE runs SET state = ? WHERE id = ?`, state, runID)
}

func (s *Service) request(ctx context.Context, runID string) (req request, err error) {
	err = s.DB.QueryRowContext(ctx, `SELECT request FROM runs WHERE id = ?`, runID).Scan(store.JSON(&req))
	return req, err
}

// History lists the latest runs, newest first; with no limit, all.
func (s *Service) History(ctx context.Context, limit int) ([]api.Run, error) {
	if limit <= 0 {
		limit = -1
	}
	return s.runs(ctx, `ORDER BY id DESC LIMIT ?`, limit)
}

func (s *Service) runs(ctx context.Context, clauses string, args ...any) ([]api.Run, error) {
	runs, err := store.All(ctx, s.DB, func(r *api.Run) []any {
		return []any{&r.ID, store.Time(&r.At), &r.Goal, &r.State, &r.Summary, &r.ModelCalls}
	}, `SELECT id, created_at, goal, state, summary, model_calls FROM runs `+clauses, args...)
	for i := range runs {
		r := &runs[i]
		state, err := s.Journal.StateOf(ctx, r.ID)
		if err != nil {
			return nil, err
		}
		r.Goal, r.Undoable = text.Line(r.Goal), state == change.Applied || state == change.PartlyUndone
		switch {
		case state != "" && state != change.RolledBack:
			r.State = string(state)
		case r.State == stateRunning && !s.isLive(r.ID), r.State == stateWaiting && state == change.RolledBack:
			r.State = stateInterrupted
		}
	}
	return runs, err
}
