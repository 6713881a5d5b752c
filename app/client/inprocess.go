package client

import (
	"context"
	"io"
	"net/http"
	"sync"
)

// serveInProcess runs a handler as a server would, streaming what it writes.
// Closing the body cancels the request and waits for the handler.
func serveInProcess(handler http.Handler, req *http.Request) (status int, body io.ReadCloser) {
	ctx, cancel := context.WithCancel(req.Context())
	reader, writer := io.Pipe()
	w := &pipeResponse{body: writer, header: http.Header{}, status: make(chan int, 1)}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer writer.Close()
		defer w.Flush()
		handler.ServeHTTP(w, req.WithContext(ctx))
	}()
	return <-w.status, &pipeBody{PipeReader: reader, cancel: cancel, done: done}
}

type pipeResponse struct {
	body   io.Writer
	header http.Header
	status chan int
	once   sync.Once
}

func (w *pipeResponse) Header() http.Header { return w.header }

func (w *pipeResponse) WriteHeader(status int) { w.once.Do(func() { w.status <- status }) }

func (w *pipeResponse) Flush() { w.WriteHeader(http.StatusOK) }

func (w *pipeResponse) Write(p []byte) (int, error) {
	w.Flush()
	return w.body.Write(p)
}

type pipeBody struct {
	*io.PipeReader
	cancel func()
	done   <-chan struct{}
}

func (b *pipeBody) Close() error {
	b.cancel()
	err := b.PipeReader.Close()
	<-b.done
	return err
}
