package capability

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"delta/core/change"
	"delta/core/proposal"
	"delta/core/text"
)

const (
	searchChunk = 64 << 10
	maxExcerpt  = 160
)

// Hit is where a file holds the text that was searched for.
type Hit struct {
	Line    int
	Excerpt string
}

// Search lists the files below a folder that hold some text, ignoring case, each
// with its first hit. What is denied or can't be read is skipped.
func (s *Session) Search(ctx context.Context, dir, needle string, filter Filter) (Listing, []Hit, error) {
	if needle == "" || len(needle) > searchChunk/4 {
		return Listing{}, nil, errors.New("the text to search for must be a word or a few")
	}
	filter.Recursive = true
	all, err := s.list(ctx, proposal.FSRead, dir, filter)
	if err != nil {
		return Listing{}, nil, err
	}
	found := Listing{Dir: all.Dir}
	var hits []Hit
	for _, e := range all.Entries {
		if !e.Mode.IsRegular() {
			continue
		}
		if hidden, err := s.hidden(ctx, proposal.FSRead, e); err != nil {
			return Listing{}, nil, err
		} else if hidden {
			continue
		}
		if err := s.permitEntry(ctx, proposal.FSRead, e, ""); err != nil {
			return Listing{}, nil, err
		}
		if hit, err := s.searchFile(ctx, e, needle); err != nil {
			s.Skip(err.Error())
		} else if hit.Line > 0 {
			found.Entries, hits = append(found.Entries, e), append(hits, hit)
		}
	}
	return found, hits, ctx.Err()
}

func (s *Session) searchFile(ctx context.Context, e change.Entry, needle string) (Hit, error) {
	file, err := s.Stage.Open(e)
	if err != nil {
		return Hit{}, err
	}
	defer file.Close()
	content, err := s.textOf(ctx, file, e)
	if errors.Is(err, errNotText) {
		return Hit{}, nil
	} else if err != nil {
		return Hit{}, &change.Problem{Path: e.Path, Cause: err}
	}
	return firstHit(ctx, content, needle)
}

// firstHit scans in constant memory, however long the lines are.
func firstHit(ctx context.Context, content io.Reader, needle string) (Hit, error) {
	want := []byte(strings.ToLower(needle))
	// Changing case can change a character's length, but never triples it.
	overlap := 3 * len(want)
	window := make([]byte, 0, searchChunk+overlap)
	for line := 1; ctx.Err() == nil; {
		n, err := io.ReadFull(content, window[len(window):cap(window)])
		window = window[:len(window)+n]
		lower := bytes.ToLower(window)
		if at := bytes.Index(lower, want); at >= 0 {
			before := bytes.Count(lower[:at], []byte("\n"))
			return Hit{Line: line + before, Excerpt: excerpt(bytes.Split(window, []byte("\n"))[before], at-bytes.LastIndexByte(lower[:at], '\n')-1)}, nil
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		} else if err != nil {
			return Hit{}, err
		}
		passed := len(window) - overlap
		line += bytes.Count(window[:passed], []byte("\n"))
		window = window[:copy(window, window[passed:])]
	}
	return Hit{}, nil
}

func excerpt(line []byte, at int) string {
	start := min(max(at-maxExcerpt/4, 0), len(line))
	return strings.TrimSpace(text.Clip(strings.ToValidUTF8(string(line[start:]), ""), maxExcerpt))
}

// AsText returns a file's content as UTF-8, unless it looks binary.
func AsText(file io.Reader) (content io.Reader, isText bool) {
	buffered := bufio.NewReader(file)
	head, _ := buffered.Peek(buffered.Size()) // a short file ends early, and other errors come again
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), true
	}
	return buffered, bytes.IndexByte(head, 0) < 0
}
