package change

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"delta/core/gate"
	"delta/core/store"
)

// State is where a change set stands.
type State string

// The states of a change set.
const (
	applying     State = "applying"
	Applied      State = "applied"
	RolledBack   State = "rolled back"
	Undone       State = "undone"
	PartlyUndone State = "partly undone"
)

// Journal applies, undoes and recovers change sets. Across all processes that
// share a data folder, one does so at a time. It is safe for concurrent use.
type Journal struct {
	db   *store.DB
	gate *gate.Gate
	dir  string

	// Tests replace these.
	beforeStep func() error
	mountPoint func(*disk, string) string
}

// NewJournal returns the journal of a data folder.
func NewJournal(db *store.DB, g *gate.Gate, data string) (*Journal, error) {
	dir, err := filepath.EvalSymlinks(data)
	return &Journal{db: db, gate: g, dir: dir, beforeStep: func() error { return nil }, mountPoint: mountPoint}, err
}

// NewStage returns a stage whose written content lasts until Discard.
func (j *Journal) NewStage(runID string) *Stage { return NewStage(j.staged(runID)) }

// Discard removes the content that a run staged, unless recovery still needs it.
func (j *Journal) Discard(ctx context.Context, runID string) {
	if _, err := os.Stat(j.staged(runID)); err != nil {
		return
	}
	open, err := store.Strings(context.WithoutCancel(ctx), j.db, `SELECT id FROM change_sets WHERE run_id = ? AND state = 'applying'`, runID)
	if err == nil && len(open) == 0 {
		_ = os.RemoveAll(j.staged(runID)) // Tidy tries again
	}
}

func (j *Journal) staged(runID string) string { return filepath.Join(j.dir, "staged", runID) }

func (j *Journal) kept(setID string) string { return filepath.Join(j.dir, "undo", setID) }

// Job is a set that the gate has let through.
type Job struct {
	Set
	RunID, IntentID, Summary string
	// Begin records the decision, in the transaction that journals the set. It is
	// committed even if the files turn out to have changed.
	Begin func(*sql.Tx) error
	// Commit, if set, stores whatever must stand or fall with the set.
	Commit   func(*sql.Tx) error
	Progress func(done, total int)

	undoes string
}

// result is what an undo needs to know of a set that was applied.
type result struct {
	Made map[int]fingerprint
	// Undone marks the operations that a partial undo has taken back.
	Undone map[int]bool
}

// Apply makes every change of a job, or none.
func (j *Journal) Apply(ctx context.Context, job Job) error {
	return j.locked(ctx, func(d *disk) error { return j.apply(ctx, d, job) })
}

const lockPoll = 5 * time.Millisecond

func (j *Journal) newLock() *flock.Flock { return flock.New(filepath.Join(j.dir, "change.lock")) }

// locked runs work under the lock, once any set that a crash left is dealt with.
func (j *Journal) locked(ctx context.Context, work func(*disk) error) error {
	lock := j.newLock()
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return problem(lock.Path(), err)
	}
	defer lock.Close()
	d := new(disk)
	defer d.release()
	if err := j.recover(context.WithoutCancel(ctx), d); err != nil {
		return err
	}
	return work(d)
}

func (j *Journal) apply(ctx context.Context, d *disk, job Job) error {
	// Once a step may have run, the record must be written whatever becomes of ctx.
	record := context.WithoutCancel(ctx)
	p, err := j.prepare(d, job.Set)
	if err != nil {
		return j.refuse(record, job, err)
	}
	r, err := j.newRunner(d, p)
	if err != nil {
		return err
	}
	defer r.wave.Close()
	if err := r.enter(0); err != nil {
		return err
	}
	if err := j.db.Write(record, func(tx *sql.Tx) error { return j.begin(record, tx, job, p) }); err != nil {
		_ = os.Remove(j.kept(p.ID))
		return err
	}
	err = r.forward(ctx, job.Progress)
	if err == nil {
		err = j.beforeStep()
	}
	if err == nil {
		err = j.db.Write(record, func(tx *sql.Tx) error { return j.commit(record, tx, job, r) })
	}
	if err == nil {
		j.sweep(record, d, p.ID, r.asides)
		return nil
	}
	if stuck := r.back(false); stuck != nil {
		return &Stuck{Cause: err, Rollback: stuck}
	}
	// If the disk is too full for this, the next start finds nothing to put back.
	_ = j.close(record, p.ID, job.IntentID, err.Error())
	if retry, ok := copyInstead(job, r, err); ok {
		return j.apply(ctx, d, retry)
	}
	return err
}

// copyInstead handles file systems, such as overlays, that refuse to rename a folder.
func copyInstead(job Job, r *runner, err error) (Job, bool) {
	if !errors.Is(err, syscall.EXDEV) || r.done == len(r.steps) || job.Ops[r.steps[r.done].op].Across {
		return job, false
	}
	failed := r.steps[r.done].op
	job.Ops, job.Expect, job.Begin = slices.Clone(job.Ops), nil, func(*sql.Tx) error { return nil }
	for i := range job.Ops {
		job.Ops[i].Across = job.Ops[i].Across || job.Ops[i].Folder || i == failed
	}
	return job, true
}

// prepare checks a set against the disk, and chooses where what it removes will go.
func (j *Journal) prepare(d *disk, set Set) (*plan, error) {
	if err := recheck(set.Expect); err != nil {
		return nil, err
	}
	times, err := d.folderTimes(set.Folders)
	if err != nil {
		return nil, err
	}
	p := &plan{ID: store.NewID(), Ops: set.Ops, Times: times}
	// A set of plain moves, which may be very long, is its own plan.
	if !slices.ContainsFunc(p.Ops, func(op Op) bool { return op.Kind == Delete || op.Kind == Write || op.Within != nil }) {
		return p, nil
	}
	p.Ops = slices.Clone(set.Ops)
	bins := &trash{disk: d, now: j.gate.Now(), top: j.mountPoint, bins: map[volume]*bin{}, numbers: map[string]int{}, taken: map[string]bool{}}
	moving := movingFolders(p.Ops)
	for i := range p.Ops {
		op := &p.Ops[i]
		op.Within, op.Links, op.Diff = nil, nil, ""
		if op.Kind == Delete {
			err = bins.place(op, steadyFolder(op.Path, moving))
		} else if op.Replaces != "" {
			op.Kept = join(j.kept(p.ID), strconv.Itoa(i))
			op.Across, err = keepFolder(d, j.kept(p.ID), steadyFolder(op.Path, moving))
		}
		if err != nil {
			return nil, err
		}
		op.Across = op.Across || set.Ops[i].Across
	}
	return p, nil
}

// keepFolder makes the folder for replaced content, and says if it is on another drive than near.
func keepFolder(d *disk, dir, near string) (across bool, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return false, problem(dir, err)
	}
	kept, err := d.lstat(dir)
	if err != nil {
		return false, err
	}
	original, err := d.lstat(near)
	return kept.volume != original.volume, err
}

func (j *Journal) newRunner(d *disk, p *plan) (*runner, error) {
	wave, err := openWaveFile(filepath.Join(j.dir, "change.wave"))
	return &runner{script: newScript(p), disk: d, wave: wave, before: j.beforeStep, made: map[int]fingerprint{}}, err
}

// refuse records the decision, and that nothing came of it.
func (j *Journal) refuse(ctx context.Context, job Job, cause error) error {
	err := j.db.Write(ctx, func(tx *sql.Tx) error {
		if err := job.Begin(tx); err != nil {
			return err
		}
		return j.gate.Conclude(ctx, tx, gate.Outcome{IntentID: job.IntentID, Status: "stopped", Detail: cause.Error()})
	})
	if err != nil {
		return err
	}
	return cause
}

func (j *Journal) begin(ctx context.Context, tx *sql.Tx, job Job, p *plan) error {
	if err := job.Begin(tx); err != nil {
		return err
	}
	now := j.gate.Now()
	keeps := slices.ContainsFunc(p.Ops, func(op Op) bool { return op.Replaces != "" })
	_, err := tx.ExecContext(ctx, `INSERT INTO change_sets (id, run_id, intent_id, undoes, state, summary, created_at, keeps)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, p.ID, job.RunID, job.IntentID, job.undoes, applying, job.Summary, store.Time(&now), keeps)
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO change_plans (id, plan) VALUES (?, ?)`, p.ID, store.Packed(p))
	}
	return err
}

func (j *Journal) commit(ctx context.Context, tx *sql.Tx, job Job, r *runner) error {
	var sweep any
	if len(r.asides) > 0 {
		sweep = "due"
	}
	_, err := tx.ExecContext(ctx, `UPDATE change_sets SET state = ?, sweep = ? WHERE id = ?`, Applied, sweep, r.plan.ID)
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO change_results (id, result) VALUES (?, ?)`, r.plan.ID, store.Packed(result{Made: r.made}))
	}
	if err == nil && job.Commit != nil {
		err = job.Commit(tx)
	}
	if err != nil {
		return err
	}
	return j.gate.Conclude(ctx, tx, gate.Outcome{IntentID: job.IntentID, Status: string(Applied), Detail: job.Summary})
}

// close records that a set was rolled back.
func (j *Journal) close(ctx context.Context, setID, intentID, why string) error {
	_ = os.Remove(j.kept(setID)) // only if it is empty
	return j.db.Write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE change_sets SET state = ? WHERE id = ?`, RolledBack, setID); err != nil {
			return err
		}
		return j.gate.Conclude(ctx, tx, gate.Outcome{IntentID: intentID, Status: string(RolledBack), Detail: why})
	})
}
