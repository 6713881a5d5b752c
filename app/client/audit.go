package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"

	"delta/app/api"
	"delta/core/gate"
	"delta/core/ledger"
)

// The types of the ledger and the rules.
type (
	Entry  = ledger.Entry
	Report = ledger.Report
	Rule   = gate.Rule
)

// Audit returns the ledger's newest entries, oldest first.
func (c *Client) Audit(ctx context.Context, limit int) ([]Entry, error) {
	return call[[]Entry](ctx, c, http.MethodGet, "/v1/audit?limit="+strconv.Itoa(limit), nil)
}

// Export passes every entry to each, oldest first. It fails unless they all came.
func (c *Client) Export(ctx context.Context, each func(Entry) error) error {
	body, err := c.send(ctx, http.MethodGet, "/v1/audit/export", nil)
	if err != nil {
		return err
	}
	defer body.Close()
	for decoder := json.NewDecoder(body); ; {
		var line struct {
			Entry
			api.Problem
		}
		switch err := decoder.Decode(&line); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("the export broke off, so run it again: %w", err)
		case line.Error != "":
			return refusal(line.Error)
		}
		if err := each(line.Entry); err != nil {
			return err
		}
	}
}

// Verify checks the stored ledger. A broken chain is a Report, not an error.
func (c *Client) Verify(ctx context.Context) (Report, error) {
	return call[Report](ctx, c, http.MethodGet, "/v1/audit/verify", nil)
}

// VerifyExport checks an exported ledger. It needs no data folder.
func VerifyExport(r io.Reader) (Report, error) { return ledger.VerifyExport(r) }

// Rules lists the rules in force, by name.
func (c *Client) Rules(ctx context.Context) ([]Rule, error) {
	return call[[]Rule](ctx, c, http.MethodGet, "/v1/policies", nil)
}

// CheckRule loads a rule file without putting it in force. An unsound one is a Broken rule, not an error.
func CheckRule(path string) (Rule, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Rule{}, err
	}
	return *gate.Compile(filepath.Base(path), data), nil
}
