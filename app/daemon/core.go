// Package daemon wires Delta's features into one set of routes, and serves them.
//
// Any number of processes may Open a core on one data folder. Only one may Serve,
// and that one owns the background duties.
package daemon

import (
	"context"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"time"

	"delta/app/api"
	"delta/app/audit"
	"delta/app/config"
	"delta/app/extensions"
	"delta/app/goal"
	"delta/app/models"
	"delta/app/setup"
	"delta/core/change"
	"delta/core/event"
	"delta/core/extension"
	"delta/core/gate"
	"delta/core/proposal"
	"delta/core/sandbox"
	"delta/core/store"
)

// Options say which Delta to open.
type Options struct {
	Folder config.Folder
	// Assets holds the embedded files, with the default rules under policies/.
	Assets  fs.FS
	Version string
	// Desktop says that this process is the tray app.
	Desktop bool
}

// Core is Delta's routes over one data folder. It checks no token.
type Core struct {
	opts   Options
	mux    *http.ServeMux
	db     *store.DB
	gate   *gate.Gate
	goals  *goal.Service
	models *models.Set
	events event.Bus[api.Event]
}

// Open makes the data folder if need be, and opens what is in it.
func Open(opts Options) (*Core, error) {
	if err := opts.Folder.Create(); err != nil {
		return nil, err
	}
	db, err := store.Open(context.Background(), opts.Folder.Join("delta.db"))
	if err != nil {
		return nil, err
	}
	c := &Core{opts: opts, mux: http.NewServeMux(), db: db, gate: gate.New(db, time.Now)}
	c.mux.HandleFunc("GET /v1/events", c.streamEvents)
	c.mux.Handle("POST /v1/popup", api.JSON(c.popup))
	audit.Mount(c.mux, db, c.rules)
	setup.New(opts.Folder).Mount(c.mux)
	if err := c.openGoals(context.Background()); err != nil {
		_ = db.Close()
		return nil, err
	}
	return c, nil
}

func (c *Core) openGoals(ctx context.Context) error {
	journal, err := change.NewJournal(c.db, c.gate, string(c.opts.Folder))
	if err != nil {
		return err
	}
	worker, err := sandbox.FindWorker()
	if err != nil {
		return err
	}
	c.models = &models.Set{Folder: c.opts.Folder, Keeper: worker, DB: c.db, Now: time.Now}
	c.models.Mount(c.mux)
	registry := extension.NewRegistry(c.db, c.gate, c.opts.Assets)
	desk := proposal.NewDesk(c.db, c.gate, journal, goal.Keepers(registry))
	c.goals = &goal.Service{Folder: c.opts.Folder, Assets: c.opts.Assets, DB: c.db, Gate: c.gate, Journal: journal,
		Desk: desk, Extensions: registry, Worker: worker,
		Rules: c.rules, Model: c.models.Choose, Publish: func(e api.Event) { c.events.Publish(e) }}
	c.goals.Mount(c.mux)
	(&extensions.Service{Registry: registry, Desk: desk, Terms: c.goals.Terms}).Mount(c.mux)
	// Reading the ledger must work even now; the next change reports the fault.
	if err := journal.Recover(ctx); err != nil {
		slog.Error("recovery failed", "error", err)
	}
	c.tidy(ctx)
	return nil
}

func (c *Core) tidy(ctx context.Context) {
	if err := c.goals.Tidy(ctx); err != nil && ctx.Err() == nil {
		slog.Warn("tidying failed", "error", err)
	}
}

// Close releases the data folder and the local model. No request may be in progress.
func (c *Core) Close() error {
	c.models.Close()
	return c.db.Close()
}

// rules reads the rules afresh, so that an edit counts from the next goal on.
func (c *Core) rules() (*gate.RuleSet, error) {
	defaults, err := fs.Sub(c.opts.Assets, "policies")
	if err != nil {
		return nil, err
	}
	return gate.LoadRules(defaults, os.DirFS(c.opts.Folder.Join("policies")))
}

// tend does the background duties until ctx ends.
func (c *Core) tend(ctx context.Context) {
	hourly := time.NewTicker(time.Hour)
	defer hourly.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-hourly.C:
			c.tidy(ctx)
		}
	}
}
