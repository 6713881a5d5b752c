package extension

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"

	"github.com/aymanbagabas/go-udiff"

	"delta/core/capability"
	"delta/core/gate"
	"delta/core/proposal"
	"delta/core/store"
	"delta/core/text"
)

// SaveAction is the action of storing a new version.
const SaveAction = "extension.save"

// Proposal returns the effect that saves a draft, or nil if that very code is in use.
func (r *Registry) Proposal(ctx context.Context, draft *Extension) (*proposal.Effect, error) {
	what := "the extension " + draft.Name
	shown := proposal.Program{Name: draft.Name, Description: draft.Description, Abilities: draft.Abilities(), Phrases: draft.Phrases, Code: draft.Source}
	replaces := 0
	if l, err := r.Lineage(ctx, draft.Name); err != nil && !errors.Is(err, ErrUnknown) {
		return nil, err
	} else if err == nil && l.InUse > 0 {
		current, err := l.Version(0)
		if err != nil || current.Source == draft.Source {
			return nil, err
		}
		what, shown.Diff, replaces = "a new version of "+draft.Name, Diff(current, draft), current.Version
	}
	return &proposal.Effect{Action: SaveAction, Resource: draft.Name, Will: "save " + what, Did: "saved " + what, Program: &shown,
		Data: map[string]string{"goal": draft.Goal, "tainted": strconv.FormatBool(draft.Tainted), "replaces": strconv.Itoa(replaces)}}, nil
}

// Keep is the proposal.Keeper of SaveAction.
func (r *Registry) Keep(ctx context.Context, tx *sql.Tx, effect proposal.Effect) error {
	e, err := Parse(effect.Program.Code)
	if err != nil {
		return err
	}
	if l, err := r.lineage(ctx, tx, e.Name); err != nil && !errors.Is(err, ErrUnknown) {
		return err
	} else if strconv.Itoa(l.InUse) != effect.Data["replaces"] {
		return fmt.Errorf("the extension %s has changed since the preview; ask again for a fresh one", e.Name)
	}
	e.Goal, e.Tainted = effect.Data["goal"], effect.Data["tainted"] == "true"
	return r.save(ctx, tx, e)
}

// save gives e its version, and puts it in use. Code that is there already keeps its number.
func (r *Registry) save(ctx context.Context, tx *sql.Tx, e *Extension) error {
	l, err := r.lineage(ctx, tx, e.Name)
	if err != nil && !errors.Is(err, ErrUnknown) {
		return err
	}
	e.Version, e.CreatedAt = 1, r.gate.Now()
	for _, old := range l.Versions {
		if e.Version = old.Version + 1; old.Version == l.InUse && old.Source == e.Source {
			*e = *old
			return nil
		}
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO extension_versions (name, version, meta, goal, tainted, created_at, source) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		e.Name, e.Version, store.JSON(e.Meta), e.Goal, e.Tainted, store.Time(&e.CreatedAt), []byte(e.Source))
	if err != nil {
		return err
	}
	return use(ctx, tx, e.Name, e.Version)
}

func use(ctx context.Context, tx *sql.Tx, name string, version int) error {
	_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO extensions (name, version) VALUES (?, ?)`, name, version)
	return err
}

// Add saves an extension that the owner supplies by hand.
func (r *Registry) Add(ctx context.Context, rules *gate.RuleSet, source string) (*Extension, error) {
	e, err := Parse(source)
	if err != nil {
		return nil, err
	}
	return e, r.gate.ByHand(ctx, rules, SaveAction, e.Name, func(tx *sql.Tx) error { return r.save(ctx, tx, e) })
}

// Rollback puts another version in use: the one given, or with zero the one before.
func (r *Registry) Rollback(ctx context.Context, rules *gate.RuleSet, name string, version int) (e *Extension, err error) {
	err = r.gate.ByHand(ctx, rules, "extension.rollback", name, func(tx *sql.Tx) error {
		l, err := r.lineage(ctx, tx, name)
		if err != nil {
			return err
		}
		if version == 0 && l.InUse == l.Versions[0].Version {
			return fmt.Errorf("the extension %s has no earlier version", l.Versions[0].Name)
		} else if version == 0 {
			version = max(l.InUse-1, 1)
		}
		if e, err = l.Version(version); err != nil {
			return err
		}
		return use(ctx, tx, e.Name, e.Version)
	})
	return e, err
}

// Remove deletes the saved versions of an extension, with their record, storage, grants
// and waiting questions. A built-in of that name is then in use again; one that was alone is switched off.
func (r *Registry) Remove(ctx context.Context, rules *gate.RuleSet, name string) error {
	return r.gate.ByHand(ctx, rules, "extension.remove", name, func(tx *sql.Tx) error {
		l, err := r.lineage(ctx, tx, name)
		if err != nil {
			return err
		}
		e, err := l.Version(0)
		if err != nil {
			return err
		}
		for _, table := range []string{"extensions", "extension_versions", "extension_runs"} {
			if _, err := tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE name = ?`, name); err != nil {
				return err
			}
		}
		if e.BuiltIn && len(l.Versions) == 1 {
			err = use(ctx, tx, e.Name, 0)
		}
		return errors.Join(err, capability.Storage{}.Clear(ctx, tx, e.AgentID()), proposal.RevokeAll(ctx, tx, e.AgentID()+"@"),
			proposal.Withdraw(ctx, r.gate, tx, e.AgentID()))
	})
}

// Diff shows how one version differs from another.
func Diff(from, to *Extension) string {
	label := func(e *Extension) string {
		if e.Version == 0 {
			return e.Name + " (new)"
		}
		return fmt.Sprintf("%s (version %d)", e.Name, e.Version)
	}
	return text.Block(udiff.Unified(label(from), label(to), from.Source, to.Source))
}
