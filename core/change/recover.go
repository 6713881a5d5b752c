package change

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"delta/core/gate"
	"delta/core/store"
)

// Keeping is how long replaced content is kept for an undo.
const Keeping = 30 * 24 * time.Hour

type openSet struct {
	id, intentID string
	state        State
}

func (j *Journal) openSets(ctx context.Context) ([]openSet, error) {
	return store.All(ctx, j.db, func(s *openSet) []any { return []any{&s.id, &s.intentID, &s.state} },
		`SELECT id, intent_id, state FROM change_sets WHERE state = 'applying' OR sweep IS NOT NULL`)
}

// Recover rolls back a set that a crash left half applied. It does not wait for the
// lock: whoever holds it has recovered already.
func (j *Journal) Recover(ctx context.Context) error {
	if open, err := j.openSets(ctx); err != nil || len(open) == 0 {
		return err
	}
	lock := j.newLock()
	if free, err := lock.TryLock(); !free {
		return err
	}
	defer lock.Close()
	d := new(disk)
	defer d.release()
	return j.recover(context.WithoutCancel(ctx), d)
}

func (j *Journal) recover(ctx context.Context, d *disk) error {
	open, err := j.openSets(ctx)
	if err != nil {
		return err
	}
	for _, set := range open {
		p, err := j.loadPlan(ctx, set.id)
		if err == nil && set.state == applying {
			err = j.rollBack(ctx, d, set, p)
		} else if err == nil {
			j.sweep(ctx, d, p.ID, newScript(p).asides)
		}
		if err != nil {
			return fmt.Errorf("an interrupted change can't be put back yet, so no other can be made: %w", err)
		}
	}
	return nil
}

func (j *Journal) loadPlan(ctx context.Context, id string) (*plan, error) {
	p := new(plan)
	return p, j.db.QueryRowContext(ctx, `SELECT plan FROM change_plans WHERE id = ?`, id).Scan(store.Packed(p))
}

func (j *Journal) rollBack(ctx context.Context, d *disk, set openSet, p *plan) error {
	r, err := j.newRunner(d, p)
	if err != nil {
		return err
	}
	defer r.wave.Close()
	if r.current, err = r.wave.read(); err != nil {
		return err
	} else if r.current < 0 || r.current >= len(r.waves) {
		return problem(r.wave.Name(), errors.New("it does not belong to this journal"))
	}
	if err := r.back(true); err != nil {
		return err
	}
	slog.Warn("rolled back a change that was interrupted", "set", set.id, "left", r.left)
	return j.close(ctx, set.id, set.intentID, strings.Join(append([]string{"Delta was interrupted"}, r.left...), "; "))
}

// sweep removes what a committed set had set aside. What fails is tried again later.
func (j *Journal) sweep(ctx context.Context, d *disk, setID string, asides []string) {
	if len(asides) == 0 {
		return
	}
	var err error
	for _, aside := range asides {
		if err = errors.Join(err, j.beforeStep()); err == nil {
			err = d.removeAll(aside)
		}
	}
	if err == nil {
		err = d.sync()
	}
	if err == nil {
		err = j.db.Do(ctx, `UPDATE change_sets SET sweep = NULL WHERE id = ?`, setID)
	}
	if err != nil {
		slog.Warn("temporary files are left for now", "set", setID, "error", err)
	}
}

// Tidy drops replaced content that is past its time, and staged content that no
// question can still be waiting on.
func (j *Journal) Tidy(ctx context.Context) error {
	now := j.gate.Now()
	old, err := store.Strings(ctx, j.db, `SELECT id FROM change_sets WHERE keeps AND created_at < ? AND state != 'applying'`, now.Add(-Keeping).UnixMilli())
	for _, id := range old {
		err = errors.Join(err, j.locked(ctx, func(*disk) error {
			if err := os.RemoveAll(j.kept(id)); err != nil {
				return err
			}
			return j.db.Do(ctx, `UPDATE change_sets SET keeps = 0 WHERE id = ?`, id)
		}))
	}
	runs, _ := os.ReadDir(j.staged("")) // there is none until something is written
	for _, run := range runs {
		if info, err := run.Info(); err == nil && now.Sub(info.ModTime()) > 2*gate.Patience {
			j.Discard(ctx, run.Name())
		}
	}
	return err
}

// tidyPatience is how long StateOf waits for a committed set to be tidied up after.
const tidyPatience = 10 * time.Second

// StateOf returns the state of a run's change set, and "" if it has none. It calls
// no set done while its temporary files are still being removed.
func (j *Journal) StateOf(ctx context.Context, runID string) (state State, err error) {
	var latest bool
	err = j.db.QueryRowContext(ctx, `SELECT state, (SELECT run_id = ?1 AND state = 'applied' FROM change_sets ORDER BY rowid DESC LIMIT 1)
		FROM change_sets WHERE run_id = ?1 AND undoes = '' AND state != 'applying' ORDER BY rowid DESC LIMIT 1`, runID).Scan(&state, &latest)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	if latest {
		ctx, cancel := context.WithTimeout(ctx, tidyPatience)
		defer cancel()
		lock := j.newLock()
		defer lock.Close()
		_, _ = lock.TryRLockContext(ctx, lockPoll) // the state is true either way
	}
	return state, err
}
