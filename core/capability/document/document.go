// Package document takes the text and metadata out of PDFs and office files.
//
// A hostile file can make Parse spin or take all memory, so only a confined
// worker calls it.
package document

import "time"

// Document is what a file says. Fields that it lacks are zero.
type Document struct {
	Text                             string
	Title, Author, Subject, Keywords string
	Created, Modified                time.Time
	Pages                            int
	// Flaw says why some or all of the text is missing.
	Flaw string
}
