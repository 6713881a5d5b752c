package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
)

// Ask runs a goal. Events reach on, which may be nil, before Ask returns; ending
// ctx stops the goal. A goal that fails is a Result, not an error.
func (c *Client) Ask(ctx context.Context, goal Goal, on func(Event)) (Result, error) {
	return c.run(ctx, "/v1/goals", goal, on)
}

// Answer approves or denies a question. When a run is waiting on that question,
// the Result only confirms the answer, and the run goes on in its own Ask.
func (c *Client) Answer(ctx context.Context, id string, answer Answer, on func(Event)) (Result, error) {
	return c.run(ctx, "/v1/approvals/"+url.PathEscape(id), answer, on)
}

// Undo takes back a run's changes; an empty id means the latest that still stand.
func (c *Client) Undo(ctx context.Context, runID string, on func(Event)) (Result, error) {
	return c.run(ctx, "/v1/undo?run="+url.QueryEscape(runID), nil, on)
}

// Approvals lists the waiting questions, oldest first.
func (c *Client) Approvals(ctx context.Context) ([]Question, error) {
	return call[[]Question](ctx, c, http.MethodGet, "/v1/approvals", nil)
}

// Approval returns one waiting question with its whole preview.
func (c *Client) Approval(ctx context.Context, id string) (Question, error) {
	return call[Question](ctx, c, http.MethodGet, "/v1/approvals/"+url.PathEscape(id), nil)
}

// History lists the latest runs, newest first.
func (c *Client) History(ctx context.Context, limit int) ([]Run, error) {
	return call[[]Run](ctx, c, http.MethodGet, "/v1/runs?limit="+strconv.Itoa(limit), nil)
}

// Events passes on what every face does, until ctx ends or the stream does.
func (c *Client) Events(ctx context.Context, on func(Event)) error {
	return c.stream(ctx, http.MethodGet, "/v1/events", nil, on)
}

// Popup asks the tray app to show its popup.
func (c *Client) Popup(ctx context.Context) error {
	_, err := call[struct{}](ctx, c, http.MethodPost, "/v1/popup", nil)
	return err
}
