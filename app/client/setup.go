package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"

	"delta/app/config"
	"delta/app/setup"
	"delta/core/text"
)

// The types of a setup; see package setup.
type (
	SetupRequest = setup.Request
	SetupPlan    = setup.Plan
	SetupOutcome = setup.Outcome
)

// ModelNames lists the chat models that setup knows, best first.
func ModelNames() string { return setup.Models().Of(setup.Chat).Names() }

// NewSetupRequest asks for a model as it was typed in this process's folder.
func NewSetupRequest(model string, local bool) SetupRequest {
	dir, _ := WorkingDir() // without one, a file is looked for in the home folder
	return SetupRequest{Model: text.Encode(model), Dir: dir, Local: local}
}

// ModelSet says whether the settings, as this process sees them, name any model.
func (c *Client) ModelSet() bool {
	settings, _ := config.Load(c.folder) // a bad value counts as none
	return setup.ModelSet(settings)
}

// Here returns a client that passes the daemon over, so that this process's
// environment counts. It lasts as long as c, and needs no closing.
func (c *Client) Here() *Client {
	refuse := func(context.Context, string, string) (net.Conn, error) { return nil, errNoDaemon }
	return &Client{folder: c.folder, open: c.core, socket: &http.Transport{DialContext: refuse}}
}

// PlanSetup says what Setup would do, and changes nothing.
func (c *Client) PlanSetup(ctx context.Context, request SetupRequest) (SetupPlan, error) {
	return call[SetupPlan](ctx, c, http.MethodPost, "/v1/setup/plan", request)
}

// Setup carries out a plan's Accept. Steps and progress reach on; ending ctx stops it.
func (c *Client) Setup(ctx context.Context, accept SetupRequest, on func(Event)) (SetupOutcome, error) {
	answer, err := c.send(ctx, http.MethodPost, "/v1/setup", accept)
	if err != nil {
		return SetupOutcome{}, err
	}
	defer answer.Close()
	for decoder := json.NewDecoder(answer); ; {
		var line setup.Line
		err := decoder.Decode(&line)
		switch {
		case line.Outcome != nil && (line.Outcome.Success || ctx.Err() == nil):
			return *line.Outcome, nil
		case err != nil || line.Outcome != nil:
			return SetupOutcome{}, cmp.Or(ctx.Err(), errors.New("the daemon stopped before setup was done; start it again, and the download resumes"))
		}
		on(line.Event)
	}
}
