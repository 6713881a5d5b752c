package change

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"delta/core/gate"
	"delta/core/store"
	"delta/core/text"
)

// Undoing is what an undo did.
type Undoing struct {
	RunID string
	// Summary is that of the set that was undone.
	Summary string
	// Ops are the set's own operations that were taken back.
	Ops []Op
	// Conflicts name what could not be, a line each.
	Conflicts []string
}

// Undo takes back a run's set, or with no id the latest that still stands. What has
// changed since is left alone and named; a later Undo tries it again. With no id, it
// does so once, and then goes on to the run before.
func (j *Journal) Undo(ctx context.Context, rules *gate.RuleSet, runID string, progress func(done, total int)) (u Undoing, err error) {
	err = j.locked(ctx, func(d *disk) error {
		p, res, err := j.undoable(ctx, runID, &u)
		if err != nil {
			return err
		}
		ruling := j.gate.Judge(rules, gate.HandIntent("change.undo", u.RunID))
		begin, err := j.gate.ByOwner(ctx, ruling)
		if err != nil {
			return err
		}
		back := &reversal{Stage: newStage(d, ""), plan: p, result: res, held: map[string]bool{}, holding: map[string]bool{}}
		u.Ops, u.Conflicts = back.run()
		state := Undone
		if len(u.Conflicts) > 0 {
			state = PartlyUndone
		}
		commit := func(tx *sql.Tx) error { return j.markUndone(context.WithoutCancel(ctx), tx, p.ID, state, res) }
		err = j.apply(ctx, d, Job{Set: back.Set(), RunID: u.RunID, IntentID: ruling.IntentID, Summary: string(state) + ": " + u.Summary,
			Begin: begin, Commit: commit, Progress: progress, undoes: p.ID})
		if err == nil {
			d.restoreTimes(p.Times)
		}
		return err
	})
	return u, err
}

func (j *Journal) undoable(ctx context.Context, runID string, u *Undoing) (*plan, *result, error) {
	var id string
	var state State
	res := new(result)
	err := j.db.QueryRowContext(ctx, `SELECT id, run_id, state, summary, result FROM change_sets s JOIN change_results USING (id)
		WHERE undoes = '' AND (run_id = ?1 OR (?1 = '' AND (state = 'applied' OR (state = 'partly undone' AND
			(SELECT count(*) FROM change_sets u WHERE u.run_id = s.run_id AND u.undoes = s.id AND u.state = 'applied') < 2))))
		ORDER BY s.rowid DESC LIMIT 1`, runID).
		Scan(&id, &u.RunID, &state, &u.Summary, store.Packed(res))
	switch {
	case errors.Is(err, sql.ErrNoRows) && runID == "":
		return nil, nil, errors.New("there is nothing to undo")
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil, fmt.Errorf("no run with the id %s has changed any files; `delta history` lists the runs", text.Name(runID))
	case err != nil:
		return nil, nil, err
	case state == Undone:
		return nil, nil, errors.New("that run was already undone")
	}
	if res.Undone == nil {
		res.Undone = map[int]bool{}
	}
	p, err := j.loadPlan(ctx, id)
	return p, res, err
}

func (j *Journal) markUndone(ctx context.Context, tx *sql.Tx, id string, state State, res *result) error {
	if state == Undone {
		res = new(result)
	}
	_, err := tx.ExecContext(ctx, `UPDATE change_sets SET state = ? WHERE id = ?`, state, id)
	if err == nil {
		_, err = tx.ExecContext(ctx, `UPDATE change_results SET result = ? WHERE id = ?`, store.Packed(res), id)
	}
	return err
}

// reversal stages the opposite of a plan over the disk as it is now.
type reversal struct {
	*Stage
	plan   *plan
	result *result
	// held are the paths of operations that stay applied, and holding the folders
	// above them. An earlier operation on any of these has to stay too.
	held, holding map[string]bool
}

func (r *reversal) run() (undone []Op, conflicts []string) {
	for i, op := range slices.Backward(r.plan.Ops) {
		if r.result.Undone[i] {
			continue
		}
		mark := r.Mark()
		var err error
		if r.isHeld(op.Path) || r.isHeld(op.To) {
			if op.Kind != Mkdir {
				conflicts = append(conflicts, text.Path(op.Path)+" was left, as a later step that involves it could not be undone")
			}
		} else if err = r.reverse(i, op); err == nil {
			r.result.Undone[i], undone = true, append(undone, op)
			continue
		} else {
			conflicts = append(conflicts, err.Error())
		}
		r.Rewind(mark)
		if r.hold(op.To); op.Kind != Copy {
			r.hold(op.Path)
		}
	}
	slices.Reverse(undone)
	slices.Reverse(conflicts)
	return undone, conflicts
}

func (r *reversal) hold(path string) {
	if path == "" {
		return
	}
	for r.held[path] = true; len(path) > 1; path, _ = split(path) {
		r.holding[path] = true
	}
}

func (r *reversal) isHeld(path string) bool {
	if len(r.held) == 0 || r.holding[path] {
		return r.holding[path]
	}
	for ; len(path) > 1; path, _ = split(path) {
		if r.held[path] {
			return true
		}
	}
	return false
}

func (r *reversal) reverse(i int, op Op) error {
	switch op.Kind {
	case Mkdir:
		return r.unmakeFolder(op.Path)
	case Move:
		return r.bringBack(op.To, op.Path, text.Path(op.To)+" is no longer there")
	case Copy:
		return r.unmake(op.To, r.result.Made[i], r.fateOfCopy(op, r.result.Made[i]))
	case Delete:
		return r.untrash(op)
	}
	if err := r.unmake(op.Path, r.result.Made[i], discard); err != nil || op.Replaces == "" {
		return err
	}
	return r.bringBack(op.Kept, op.Path, "the earlier content of "+text.Path(op.Path)+" is no longer kept")
}

func (r *reversal) bringBack(from, to, missing string) error {
	source, err := r.locate(from, followNone)
	if err != nil {
		return err
	} else if source.node == nil {
		return errors.New(missing)
	}
	target, err := r.locate(to, followNone)
	if err != nil {
		return err
	} else if target.node != nil {
		return fmt.Errorf("%s is taken by something newer, which was left alone", text.Path(to))
	}
	return r.carry(Op{Kind: Move}, source, target)
}

func (r *reversal) untrash(op Op) error {
	missing := text.Path(op.Path) + " is no longer in the Trash"
	if op.Receipt != "" {
		// Once the Trash is emptied, its names are given out again.
		if receipt, _ := r.disk.readSmall(receiptPath(op.Kept)); receipt != op.Receipt {
			return errors.New(missing)
		}
		at, err := r.existing(receiptPath(op.Kept), followNone)
		if err == nil {
			err = r.remove(Op{Kind: discard}, at)
		}
		if err != nil {
			return err
		}
	}
	return r.bringBack(op.Kept, op.Path, missing)
}

// unmake removes what the set made, if it is still just that.
func (r *reversal) unmake(path string, made fingerprint, fate Kind) error {
	at, err := r.locate(path, followNone)
	if err != nil || at.node == nil {
		return err
	}
	if now, err := r.fingerprint(at.node, r.plan.scratch()); err != nil {
		return err
	} else if now != made {
		return fmt.Errorf("%s was edited afterwards, so it was left alone", text.Path(path))
	}
	return r.remove(Op{Kind: fate}, at)
}

// fateOfCopy sends a copy to the Trash if it may be the last of its content.
func (r *reversal) fateOfCopy(op Op, made fingerprint) Kind {
	if original, err := r.existing(op.Path, followNone); err == nil {
		if now, err := r.fingerprint(original.node, r.plan.scratch()); err == nil && now == made {
			return discard
		}
	}
	return Delete
}

func (r *reversal) unmakeFolder(path string) error {
	at, err := r.locate(path, followNone)
	if err != nil || at.node == nil {
		return err
	}
	if !at.node.Mode.IsDir() {
		return fmt.Errorf("%s is no longer the folder that Delta made, so it was left alone", text.Path(path))
	}
	if names, err := r.list(at.node); err != nil {
		return err
	} else if len(names) > 0 {
		return fmt.Errorf("%s is newer, so its folder was kept", text.Path(filepath.Join(path, names[0])))
	}
	return r.remove(Op{Kind: rmdir}, at)
}
