package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"delta/core/capability/document"
)

// documentWall bounds the wait for one document, so that a search goes on to the next.
const documentWall = 2 * time.Minute

// Parse reads a document in a worker that can reach no other file.
func (s Sandbox) Parse(ctx context.Context, file *os.File, withText bool) (document.Document, error) {
	wall := min(s.Limits.Wall, documentWall)
	ctx, cancel := context.WithTimeoutCause(ctx, wall, fmt.Errorf("reading it took over %v", wall))
	defer cancel()
	w, err := s.start(ctx, file, order{WithText: withText})
	if err != nil {
		return document.Document{}, err
	}
	defer w.stop()
	var said utterance
	if w.hear(&said) != nil || said.Document == nil {
		// It is the file that failed, not the extension that asked for it.
		return document.Document{}, errors.New(w.causeOfDeath(ctx).Error())
	}
	return *said.Document, nil
}

// parse is the worker's end of Parse.
func (w *worker) parse(withText bool) int {
	file := os.NewFile(3, "document")
	info, err := file.Stat()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	w.say(utterance{Document: new(document.Parse(file, info.Size(), withText))})
	return 0
}
