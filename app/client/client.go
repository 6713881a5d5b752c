// Package client is all that a face knows of Delta.
//
// Each call goes to the daemon over its Unix socket or, when none is running, to
// the same handlers in this process. So every command works either way.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"

	"delta/app/api"
	"delta/app/config"
)

// Core is Delta's routes, opened in this process.
type Core interface {
	http.Handler
	io.Closer
}

// Client is safe for concurrent use.
type Client struct {
	folder config.Folder
	socket *http.Transport
	open   func() (Core, error)

	mu    sync.Mutex
	local Core
}

var errNoDaemon = errors.New("no daemon is running; run `delta start`")

// refusal is an error with which the core answered.
type refusal string

func (r refusal) Error() string { return string(r) }

// New returns a client for a data folder. It calls open, once, if it finds no daemon.
func New(folder config.Folder, open func() (Core, error)) *Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		if folder.CheckSocketFolder() != nil {
			return nil, errNoDaemon
		}
		conn, err := new(net.Dialer).DialContext(ctx, "unix", folder.Socket())
		if err != nil {
			return nil, errNoDaemon
		}
		return conn, nil
	}
	// Without keep-alive, a failed dial proves that the request was never sent.
	return &Client{folder: folder, open: open, socket: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
}

// Close waits for the core in this process to finish, if one was opened.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.local == nil {
		return nil
	}
	return c.local.Close()
}

func (c *Client) core() (Core, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.local == nil {
		core, err := c.open()
		if err != nil {
			return nil, err
		}
		c.local = core
	}
	return c.local, nil
}

func newRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return http.NewRequestWithContext(ctx, method, "http://localhost"+path, bytes.NewReader(encoded))
}

// toDaemon sends a request over the socket alone.
func (c *Client) toDaemon(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	req, err := newRequest(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	token, err := os.ReadFile(c.folder.Token())
	if err != nil {
		return nil, errNoDaemon // a daemon writes its token before it listens
	}
	req.Header.Set("Authorization", "Bearer "+string(bytes.TrimSpace(token)))
	resp, err := c.socket.RoundTrip(req) //nolint:bodyclose // successBody closes it or hands it on
	if err != nil {
		return nil, err
	}
	return successBody(resp.StatusCode, resp.Body)
}

func (c *Client) send(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	answer, err := c.toDaemon(ctx, method, path, body)
	if !errors.Is(err, errNoDaemon) {
		return answer, err
	}
	core, err := c.core()
	if err != nil {
		return nil, err
	}
	req, err := newRequest(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	return successBody(serveInProcess(core, req))
}

func successBody(status int, body io.ReadCloser) (io.ReadCloser, error) {
	if status == http.StatusOK {
		return body, nil
	}
	defer body.Close()
	var problem api.Problem
	if json.NewDecoder(body).Decode(&problem) != nil || problem.Error == "" {
		return nil, refusal(fmt.Sprintf("the daemon answered %d; if Delta was updated, run `delta restart`", status))
	}
	return nil, refusal(problem.Error)
}

func call[T any](ctx context.Context, c *Client, method, path string, body any) (T, error) {
	return decode[T](c.send(ctx, method, path, body))
}

func decode[T any](body io.ReadCloser, err error) (T, error) {
	var value T
	if err != nil {
		return value, err
	}
	defer body.Close()
	err = json.NewDecoder(body).Decode(&value)
	return value, err
}

func (c *Client) stream(ctx context.Context, method, path string, body any, on func(Event)) error {
	answer, err := c.send(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	for decoder := json.NewDecoder(answer); ; {
		var e Event
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		on(e)
	}
}

// run follows a streamed action to its result.
func (c *Client) run(ctx context.Context, path string, body any, on func(Event)) (Result, error) {
	var result *Result
	err := c.stream(ctx, http.MethodPost, path, body, func(e Event) {
		if e.Type == EventResult {
			result = e.Result
		} else if on != nil {
			on(e)
		}
	})
	switch {
	case result != nil:
		return *result, nil
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case err == nil || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return Result{}, errors.New("the daemon stopped before it answered; `delta history` shows what was done")
	}
	return Result{}, err
}
