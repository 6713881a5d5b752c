package sandbox

import (
	"context"
	"errors"
	"os"

	"delta/core/capability/document"
)

// Parse reads a document in a worker that can reach no other file.
func (s Sandbox) Parse(context.Context, *os.File, bool) (document.Document, error) {
	return document.Document{}, errors.ErrUnsupported
}
