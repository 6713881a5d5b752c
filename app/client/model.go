package client

import (
	"context"
	"errors"
	"net/http"

	"delta/app/api"
)

// The types of `delta status` and `delta doctor`; see package api.
type (
	Model       = api.Model
	ModelStatus = api.ModelStatus
	Usage       = api.Usage
	Check       = api.Check
)

// The kinds of Model, and the Check that fails `delta doctor`.
const (
	ModelServer = api.ModelServer
	ModelGemini = api.ModelGemini
	ModelLocal  = api.ModelLocal
	CheckFail   = api.CheckFail
)

// DaemonModel asks a running daemon, whose environment may differ from this one, about its model.
func (c *Client) DaemonModel(ctx context.Context) (ModelStatus, error) {
	return decode[ModelStatus](c.toDaemon(ctx, http.MethodGet, "/v1/model", nil))
}

// Warm has the daemon load the local model, if that is the one in use, and returns
// once it is ready. With no daemon to keep it, it does nothing.
func (c *Client) Warm(ctx context.Context) error {
	_, err := decode[struct{}](c.toDaemon(ctx, http.MethodPost, "/v1/warm", nil))
	if errors.Is(err, errNoDaemon) {
		return nil
	}
	return err
}
