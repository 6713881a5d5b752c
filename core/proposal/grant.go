package proposal

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"delta/core/change"
	"delta/core/gate"
	"delta/core/place"
	"delta/core/store"
	"delta/core/text"
)

// Grant is the owner's "always" for some actions of one subject, inside some folders.
// It is a fact that the default rules heed; the user's own rules still ask and deny.
type Grant struct {
	ID      string   `json:"id"`
	Subject string   `json:"subject"`
	Actions []string `json:"actions"`
	// Scope lists folders, text.Encode'd.
	Scope     []string  `json:"scope"`
	CreatedAt time.Time `json:"createdAt"`
}

func (g Grant) covers(action, encodedPath string) bool {
	return slices.Contains(g.Actions, action) && slices.ContainsFunc(g.Scope, func(dir string) bool { return place.Within(encodedPath, dir) })
}

// maxScope is the most folders that a person can be expected to read through.
const maxScope = 8

// Grant returns what "always" would mean for the proposal: its actions, in the folders
// that the extension was pointed at or acted in. In the home folder itself, or above it,
// that is just the file. It is nil if there is no such thing, or if it comes to many folders.
func (p *Proposal) Grant() *Grant {
	if p.Subject == "" || len(p.Set.Ops) == 0 {
		return nil
	}
	g, folders := &Grant{Subject: p.Subject}, map[string]bool{}
	home := place.RealHome()
	for _, op := range p.Set.Ops {
		if !slices.Contains(g.Actions, ActionOf(op)) {
			g.Actions = append(g.Actions, ActionOf(op))
		}
		for _, path := range []string{op.Path, op.To} {
			if path == "" || (path == op.Path && op.Kind == change.Copy) {
				continue
			}
			if at := slices.IndexFunc(p.PointedAt, func(dir string) bool { return place.Within(path, dir) }); at >= 0 {
				path = p.PointedAt[at]
			} else if dir := filepath.Dir(path); op.Kind != change.Mkdir && !place.Within(home, dir) {
				path = dir
			}
			folders[text.Encode(path)] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		if !g.covers(g.Actions[0], dir) {
			if g.Scope = append(g.Scope, dir); len(g.Scope) > maxScope {
				return nil
			}
		}
	}
	slices.Sort(g.Actions)
	return g
}

const grantColumns = `id, subject, actions, scope, created_at`

func (g *Grant) fields() []any {
	return []any{&g.ID, &g.Subject, store.JSON(&g.Actions), store.JSON(&g.Scope), store.Time(&g.CreatedAt)}
}

func (g *Grant) insert(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO grants (`+grantColumns+`) VALUES (?, ?, ?, ?, ?)`, g.fields()...)
	return err
}

// Grants lists the grants of a subject, or with none all of them, oldest first.
func (d *Desk) Grants(ctx context.Context, subject string) ([]Grant, error) {
	return store.All(ctx, d.db, (*Grant).fields, `SELECT `+grantColumns+` FROM grants WHERE subject = ?1 OR ?1 = '' ORDER BY id`, subject)
}

// Revoke ends a grant.
func (d *Desk) Revoke(ctx context.Context, rules *gate.RuleSet, id string) (g Grant, err error) {
	found, err := store.All(ctx, d.db, (*Grant).fields, `SELECT `+grantColumns+` FROM grants WHERE id = ?`, id)
	if err != nil {
		return g, err
	} else if len(found) == 0 {
		return g, fmt.Errorf("no grant has the id %s; `delta grant list` lists them", text.Name(id))
	}
	return found[0], d.gate.ByHand(ctx, rules, "grant.revoke", id, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM grants WHERE id = ?`, id)
		return err
	})
}

// RevokeAll ends, as part of tx, the grants whose subjects start with prefix.
func RevokeAll(ctx context.Context, tx *sql.Tx, prefix string) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM grants WHERE substr(subject, 1, length(?1)) = ?1 COLLATE NOCASE`, prefix)
	return err
}
