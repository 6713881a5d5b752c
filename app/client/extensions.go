package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"delta/app/api"
	"delta/core/change"
	"delta/core/text"
)

// The types of extensions and grants; see package api.
type (
	Extension = api.Extension
	Param     = api.Param
	Version   = api.Version
	Grant     = api.Grant
	Draft     = api.Draft
	Diff      = api.Diff
)

// maxCode is past what the core accepts, so that the core is the one to say so.
const maxCode = 257 << 10

// ReadCode reads an extension's file, or in for "-", in the form that the core takes.
func ReadCode(path string, in io.Reader) (string, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", &change.Problem{Path: path, Cause: err}
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, maxCode))
	if err != nil {
		return "", &change.Problem{Path: path, Cause: err}
	}
	return text.Encode(text.FromFile(data)), nil
}

// Encode and Decode carry any bytes, such as a file's name, through JSON.
func Encode(s string) string { return text.Encode(s) }

func Decode(s string) string { return text.Decode(s) }

func about(name string) string { return "?name=" + url.QueryEscape(name) }

// Extensions lists the extensions in use, by name.
func (c *Client) Extensions(ctx context.Context) ([]Extension, error) {
	return call[[]Extension](ctx, c, http.MethodGet, "/v1/extensions", nil)
}

// Extension returns a version with its code, history and grants; zero is the one in use.
func (c *Client) Extension(ctx context.Context, name string, version int) (Extension, error) {
	return call[Extension](ctx, c, http.MethodGet, fmt.Sprintf("/v1/extension%s&version=%d", about(name), version), nil)
}

// AddExtension checks code and saves it as a new version.
func (c *Client) AddExtension(ctx context.Context, code string) (Extension, error) {
	return call[Extension](ctx, c, http.MethodPost, "/v1/extensions", api.Source{Code: code})
}

// RemoveExtension returns the built-in that is in use again, if there is one.
func (c *Client) RemoveExtension(ctx context.Context, name string) (Extension, error) {
	return call[Extension](ctx, c, http.MethodDelete, "/v1/extension"+about(name), nil)
}

// Rollback puts another version in use; zero is the one before.
func (c *Client) Rollback(ctx context.Context, name string, version int) (Extension, error) {
	return call[Extension](ctx, c, http.MethodPost, fmt.Sprintf("/v1/extension/rollback%s&version=%d", about(name), version), nil)
}

// Diff compares two versions. A zero to is the one in use, and a zero from the one before to.
func (c *Client) Diff(ctx context.Context, name string, from, to int) (Diff, error) {
	return call[Diff](ctx, c, http.MethodGet, fmt.Sprintf("/v1/extension/diff%s&from=%d&to=%d", about(name), from, to), nil)
}

// Grants lists what may happen without a question, oldest first.
func (c *Client) Grants(ctx context.Context) ([]Grant, error) {
	return call[[]Grant](ctx, c, http.MethodGet, "/v1/grants", nil)
}

// Revoke ends a grant.
func (c *Client) Revoke(ctx context.Context, id string) (Grant, error) {
	return call[Grant](ctx, c, http.MethodDelete, "/v1/grants?id="+url.QueryEscape(id), nil)
}

// RepairGoal is the goal of mending an extension. complaint may be empty.
func RepairGoal(name, complaint string) Goal {
	goal := Goal{Goal: "Repair the extension " + name, Repair: name}
	if complaint != "" {
		goal.Goal += ": " + complaint
	}
	return goal
}
