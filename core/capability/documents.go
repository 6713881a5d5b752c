package capability

import (
	"context"
	"os"

	"delta/core/capability/document"
)

// Parser reads a document somewhere that a hostile one can do no harm.
type Parser interface {
	// Parse gives the metadata, and the text too if it is wanted.
	Parse(ctx context.Context, file *os.File, withText bool) (document.Document, error)
}

// Documents is how a session reads PDFs and office files. With the zero value, it skips them.
type Documents struct {
	Parser Parser
	// Cache is the folder that keeps what was parsed; empty means that nothing is kept.
	Cache string
}
