package daemon

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"delta/app/api"
)

const popupPatience = 30 * time.Second

// ServeHTTP serves every feature's routes. It logs no query and no body, which hold the owner's words.
func (c *Core) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	c.mux.ServeHTTP(w, r)
	level := slog.LevelInfo
	if r.Method == http.MethodGet {
		level = slog.LevelDebug
	}
	slog.Log(r.Context(), level, "request", "method", r.Method, "path", r.URL.Path, "ms", time.Since(start).Milliseconds())
}

func (c *Core) streamEvents(w http.ResponseWriter, r *http.Request) {
	events, stop := c.events.Listen()
	defer stop()
	emit := api.Stream(w)
	for {
		select {
		case e, ok := <-events:
			if !ok {
				return
			}
			emit(e)
		case <-r.Context().Done():
			return
		}
	}
}

func (c *Core) popup(r *http.Request) (struct{}, error) {
	// The tray app may be a client of a headless daemon.
	if c.events.Publish(api.Event{Type: api.EventPopup}) > 0 {
		return struct{}{}, nil
	}
	if !c.opts.Desktop {
		return struct{}{}, errors.New("the tray app is not running; on a desktop, run `delta stop` and then `delta start`")
	}
	// The socket answers a moment before the tray app listens, as in `delta start && delta popup`.
	ctx, cancel := context.WithTimeout(r.Context(), popupPatience)
	defer cancel()
	for c.events.Publish(api.Event{Type: api.EventPopup}) == 0 {
		select {
		case <-ctx.Done():
			return struct{}{}, errors.New("the tray app does not answer; run `delta restart`")
		case <-time.After(20 * time.Millisecond):
		}
	}
	return struct{}{}, nil
}
