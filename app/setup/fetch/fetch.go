// Package fetch downloads large files, from Hugging Face or any address.
//
// A file appears under its name only when it is whole and its checksum is right.
// Until then it is NAME.part, from which the next try resumes. Callers keep two
// downloads of one file apart.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"delta/core/text"
)

// tries is how many requests in a row may bring nothing new.
const tries = 3

// File is what a download must turn out to be.
type File struct {
	Name string
	Size int64
	// Sum is a hex SHA-256, or the 40 digits of a git blob's id, as the hub gives for small files.
	Sum string
}

// Downloader fetches files. The zero value works.
type Downloader struct {
	// Patience is how long a server may stay silent; zero means a minute.
	Patience time.Duration
	// Pause is the first wait before another try; zero means a second.
	Pause time.Duration
	// Free tells the free bytes in a folder; nil asks the system.
	Free func(dir string) (int64, error)
	// token goes to the host first asked, and to no other.
	token string
}

// statusError is a server's refusal.
type statusError struct {
	host string
	code int
}

func (e statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.host, e.code, http.StatusText(e.code))
}

// passing marks a fault that another try may not meet.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

func refusal(response *http.Response) error {
	err := statusError{response.Request.URL.Host, response.StatusCode}
	if err.code >= 500 || err.code == http.StatusTooManyRequests {
		return passing{err}
	}
	return err
}

// Get leaves the file at path. progress hears how many of its bytes are there.
func (d Downloader) Get(ctx context.Context, address string, file File, path string, progress func(int64)) error {
	if Holds(ctx, path, file) {
		progress(file.Size)
		return nil
	}
	part := path + ".part"
	for resumed := sizeOf(part) > 0; ; resumed = false {
		if err := d.Room(path, Missing(path, file)); err != nil {
			return err
		}
		if err := d.complete(ctx, address, file, part, progress); err != nil {
			return err
		}
		if Holds(ctx, part, file) {
			return os.Rename(part, path)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := os.Remove(part); err != nil {
			return err
		}
		// What an earlier run left may have been the fault.
		if !resumed {
			return fmt.Errorf("%s arrived with the wrong checksum, and was thrown away", text.Name(file.Name))
		}
	}
}

// complete asks for the rest of a file for as long as that brings more of it.
func (d Downloader) complete(ctx context.Context, address string, file File, part string, progress func(int64)) error {
	most := sizeOf(part)
	for fruitless := 0; sizeOf(part) < file.Size; {
		err := d.extend(ctx, address, file, part, progress)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, again := errors.AsType[passing](err); !again {
			return err
		}
		if fruitless++; sizeOf(part) > most {
			most, fruitless = sizeOf(part), 0
		}
		if fruitless == tries {
			return err
		}
		if err := d.wait(ctx, fruitless); err != nil {
			return err
		}
	}
	return nil
}

func (d Downloader) wait(ctx context.Context, failures int) error {
	if d.Pause == 0 {
		d.Pause = time.Second
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d.Pause << failures):
		return nil
	}
}

func (d Downloader) patience() time.Duration {
	if d.Patience == 0 {
		return time.Minute
	}
	return d.Patience
}

var errSilent = errors.New("the server went silent")

// extend makes one request, and adds what it brings to part.
func (d Downloader) extend(ctx context.Context, address string, file File, part string, progress func(int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(d.patience(), func() { cancel(errSilent) })
	defer silence.Stop()

	have := sizeOf(part)
	response, err := d.request(ctx, http.MethodGet, address, have)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusOK:
		have = 0 // the server ignores Range
	case response.StatusCode != http.StatusPartialContent && response.StatusCode != http.StatusRequestedRangeNotSatisfiable:
		return refusal(response)
	case !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", have)):
		_ = os.Remove(part) // the next try then asks for all of it
		return passing{errors.New("the server sent another piece than was asked for")}
	}
	if length := response.ContentLength; length >= 0 && have+length != file.Size {
		return fmt.Errorf("%s sent something other than %s, such as a sign-in page", response.Request.URL.Host, text.Name(file.Name))
	}
	return receive(io.LimitReader(response.Body, file.Size-have), part, have, file.Size, func(n int64) {
		silence.Reset(d.patience())
		progress(n)
	})
}

// receive writes body into path from an offset on, until the file has its size.
func receive(body io.Reader, path string, have, size int64, progress func(int64)) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer out.Close()
	if err := out.Truncate(have); err != nil {
		return err
	}
	for buffer := make([]byte, 1<<18); have < size; {
		n, readErr := body.Read(buffer)
		if _, err := out.Write(buffer[:n]); err != nil {
			return err
		}
		have += int64(n)
		progress(have)
		if readErr != nil && have < size {
			return passing{fmt.Errorf("the download broke off: %w", readErr)}
		}
	}
	return errors.Join(out.Sync(), out.Close())
}

// request follows redirects, but for a HEAD only within the host: the hub's own answer holds the checksum.
func (d Downloader) request(ctx context.Context, method, address string, from int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	if d.token != "" {
		request.Header.Set("Authorization", "Bearer "+d.token)
	}
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) >= 10 {
			return errors.New("it redirects without end")
		}
		// Go itself would pass the token on to a subdomain, or to another port.
		if next.URL.Host != request.URL.Host || next.URL.Scheme != request.URL.Scheme {
			next.Header.Del("Authorization")
			if method == http.MethodHead && next.Response.Header.Get(linkedSum) != "" {
				return http.ErrUseLastResponse
			}
		}
		return nil
	}}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// Its own text has the whole address, which may be signed.
		return nil, passing{fmt.Errorf("%s can't be reached: %w", request.URL.Host, failure.Err)}
	}
	return response, err
}
