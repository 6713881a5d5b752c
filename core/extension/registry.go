package extension

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"delta/core/gate"
	"delta/core/sandbox/dialect"
	"delta/core/store"
	"delta/core/text"
)

// Registry holds every version of every extension. A built-in is version 1 of its
// name and comes from the binary, so it improves with Delta. It is safe for concurrent use.
type Registry struct {
	db      *store.DB
	gate    *gate.Gate
	builtIn func() ([]*Extension, error)
}

// NewRegistry returns a registry whose built-ins are extensions/*.star in assets.
func NewRegistry(db *store.DB, g *gate.Gate, assets fs.FS) *Registry {
	return &Registry{db: db, gate: g, builtIn: sync.OnceValues(func() ([]*Extension, error) { return readBuiltIns(assets) })}
}

func readBuiltIns(assets fs.FS) (all []*Extension, err error) {
	files, err := fs.Glob(assets, "extensions/*.star")
	for _, file := range files {
		source, err := fs.ReadFile(assets, file)
		if err != nil {
			return nil, err
		}
		// A test checks the built-ins, so that no start has to.
		e, err := parse(string(source), func(*dialect.Script, Meta) error { return nil })
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		e.Version, e.BuiltIn = 1, true
		all = append(all, e)
	}
	return all, err
}

func named(name string) func(*Extension) bool {
	return func(e *Extension) bool { return strings.EqualFold(e.Name, name) }
}

// All returns the version in use of every extension, by name. Saved ones come without their Source.
func (r *Registry) All(ctx context.Context) ([]*Extension, error) {
	builtIn, err := r.builtIn()
	if err != nil {
		return nil, err
	}
	type row struct {
		name  string
		saved bool
		Extension
	}
	rows, err := store.All(ctx, r.db, func(r *row) []any { return []any{&r.name, &r.saved, &r.Version, store.JSON(&r.Meta), &r.Tainted} },
		`SELECT name, meta IS NOT NULL, version, coalesce(meta, '{}'), coalesce(tainted, 0) FROM extensions LEFT JOIN extension_versions USING (name, version)`)
	all := slices.Clone(builtIn)
	for i := range rows {
		if rows[i].saved || rows[i].Version == 0 {
			all = slices.DeleteFunc(all, func(e *Extension) bool { return e.BuiltIn && named(rows[i].name)(e) })
		}
		if rows[i].saved {
			all = append(all, &rows[i].Extension)
		}
	}
	slices.SortFunc(all, func(a, b *Extension) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}

// Lineage is every version of one extension.
type Lineage struct {
	// Versions are oldest first.
	Versions []*Extension
	// InUse is zero for a built-in that was removed.
	InUse int
}

// ErrUnknown is the error for a name that no extension has.
var ErrUnknown = errors.New("there is no extension")

func unknown(name string) error {
	return fmt.Errorf("%w called %s; `delta ext list` lists them", ErrUnknown, text.Name(name))
}

// Lineage returns the versions of an extension.
func (r *Registry) Lineage(ctx context.Context, name string) (Lineage, error) {
	return r.lineage(ctx, r.db, name)
}

func (r *Registry) lineage(ctx context.Context, q store.Querier, name string) (l Lineage, err error) {
	saved, err := store.All(ctx, q, func(e *Extension) []any {
		return []any{&e.Version, store.JSON(&e.Meta), &e.Goal, &e.Tainted, store.Time(&e.CreatedAt), &e.Source}
	}, `SELECT version, meta, goal, tainted, created_at, source FROM extension_versions WHERE name = ? ORDER BY version`, name)
	if err != nil {
		return l, err
	}
	builtIn, err := r.builtIn()
	// The user may have had the name before Delta did.
	if at := slices.IndexFunc(builtIn, named(name)); at >= 0 && (len(saved) == 0 || saved[0].Version > 1) {
		l.Versions, l.InUse = []*Extension{builtIn[at]}, 1
	}
	for i := range saved {
		l.Versions = append(l.Versions, &saved[i])
	}
	if err == nil && l.Versions == nil {
		return l, unknown(name)
	} else if err == nil {
		err = q.QueryRowContext(ctx, `SELECT version FROM extensions WHERE name = ?`, name).Scan(&l.InUse)
	}
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return l, err
}

// Version returns one version; zero is the one in use.
func (l Lineage) Version(version int) (*Extension, error) {
	name := l.Versions[0].Name
	if version == 0 && l.InUse == 0 {
		return nil, fmt.Errorf("the built-in %s was removed; `delta ext rollback %[1]s` brings it back", name)
	}
	for _, e := range l.Versions {
		if e.Version == version || (version == 0 && e.Version == l.InUse) {
			return e, nil
		}
	}
	return nil, fmt.Errorf("the extension %s has no version %d; `delta ext show %[1]s` lists them", name, version)
}

// Get returns the version of an extension that is in use.
func (r *Registry) Get(ctx context.Context, name string) (*Extension, error) {
	l, err := r.Lineage(ctx, name)
	if err != nil {
		return nil, err
	}
	return l.Version(0)
}

// Record is how the runs of one version have gone.
type Record struct {
	Runs     int       `json:"runs"`
	Failures int       `json:"failures"`
	LastAt   time.Time `json:"lastRunAt,omitzero"`
	// LastError and LastArgs are those of the latest run, if it failed.
	LastError string `json:"lastError,omitempty"`
	LastArgs  string `json:"-"`
}

// Record returns the record of a version.
func (r *Registry) Record(ctx context.Context, e *Extension) (record Record, err error) {
	err = r.db.QueryRowContext(ctx, `SELECT runs, failures, last_at, last_error, last_args FROM extension_runs WHERE name = ? AND version = ?`,
		e.Name, e.Version).Scan(&record.Runs, &record.Failures, store.Time(&record.LastAt), &record.LastError, &record.LastArgs)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return record, err
}

// Ran is one run of a saved version. Err is set if its code was at fault.
type Ran struct {
	Extension *Extension
	Args      map[string]any
	Err       error
}

// Note adds a run to its version's record, as part of tx.
func (r *Registry) Note(ctx context.Context, tx *sql.Tx, ran Ran) error {
	cause, args := "", any("")
	if ran.Err != nil {
		cause, args = text.Line(ran.Err.Error()), store.JSON(ran.Args)
	}
	now := r.gate.Now()
	_, err := tx.ExecContext(ctx, `INSERT INTO extension_runs (name, version, runs, failures, last_at, last_error, last_args) VALUES (?, ?, 1, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET runs = runs + 1, failures = failures + excluded.failures, last_at = excluded.last_at,
			last_error = excluded.last_error, last_args = excluded.last_args`,
		ran.Extension.Name, ran.Extension.Version, ran.Err != nil, store.Time(&now), cause, args)
	return err
}
