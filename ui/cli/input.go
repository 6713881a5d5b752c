package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// lineReader reads a line only when asked, and lets the wait be cancelled. A
// read that was given up serves the next call, so no line is lost.
type lineReader struct {
	in      *bufio.Reader
	pending chan readLine
}

type readLine struct {
	text string
	err  error
}

func newLineReader(in io.Reader) *lineReader { return &lineReader{in: bufio.NewReader(in)} }

// next returns the next line, trimmed, or io.EOF.
func (r *lineReader) next(ctx context.Context) (string, error) {
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if r.pending == nil {
		pending := make(chan readLine, 1)
		r.pending = pending
		go func() {
			text, err := r.in.ReadString('\n')
			if text != "" && errors.Is(err, io.EOF) {
				err = nil
			}
			pending <- readLine{strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")), err}
		}()
	}
	select {
	case line := <-r.pending:
		r.pending = nil
		return line.text, line.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
