package client

import (
	"context"
	"errors"
	"net/http"
)

// Status describes the daemon. With none running, that is the zero Status and no error.
func (c *Client) Status(ctx context.Context) (Status, error) {
	status, err := decode[Status](c.toDaemon(ctx, http.MethodGet, "/v1/status", nil))
	if errors.Is(err, errNoDaemon) {
		return Status{}, nil
	}
	return status, err
}
