package capability

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"delta/core/change"
	"delta/core/gate"
	"delta/core/proposal"
	"delta/core/text"
)

// maxEntries bounds one listing.
const maxEntries = 1_000_000

// resolve expands a path as a person or a model wrote it.
func (s *Session) resolve(path string) (string, error) {
	if path == "" {
		return "", errors.New("the path is empty")
	}
	return s.Terms.Places.Expand(path), nil
}

// look finds a path and has the action on it judged: where it leads, the name that it
// was asked by, and where its content lies now if a staged move brought it there.
// Even a path that is not there is judged, so that an error gives nothing away.
func (s *Session) look(ctx context.Context, action, path string, follow bool) (change.Entry, error) {
	asked, err := s.resolve(path)
	if err != nil {
		return change.Entry{}, err
	}
	found, lookErr := s.Stage.Look(asked, follow)
	if err := s.permitEntry(ctx, action, found, asked); err != nil {
		return change.Entry{}, err
	}
	return found, lookErr
}

func (s *Session) permitEntry(ctx context.Context, action string, e change.Entry, asked string) error {
	err := s.permit(ctx, s.Terms.Part(action, e.Path, asked))
	if err == nil && e.Origin != "" && e.Origin != e.Path {
		err = s.permit(ctx, s.Terms.Part(action, e.Origin, ""))
	}
	return err
}

// hidden reports, and notes, that the rules deny an entry that a walk came upon.
func (s *Session) hidden(ctx context.Context, action string, e change.Entry) (bool, error) {
	for _, path := range []string{e.Path, e.Origin} {
		// Under the default rules, a path with no guard fares as its folder did.
		if path == "" || (!s.Terms.Custom && s.Terms.Places.Guard(path) == "") {
			continue
		}
		if part := s.Terms.Part(action, path, ""); s.decide(part) == gate.Deny {
			s.Skip(text.Path(e.Path) + " is off limits under the rules")
			return true, s.note(ctx, gate.Deny, part)
		}
	}
	return false, nil
}

// Stat describes a path. A link at its end is not followed.
func (s *Session) Stat(ctx context.Context, path string) (change.Entry, error) {
	return s.look(ctx, proposal.FSList, path, false)
}

// Open opens a file to read it.
func (s *Session) Open(ctx context.Context, path string) (*os.File, change.Entry, error) {
	found, err := s.look(ctx, proposal.FSRead, path, true)
	if err != nil {
		return nil, found, err
	}
	file, err := s.Stage.Open(found)
	if err == nil {
		s.taint()
	}
	return file, found, err
}

// Filter chooses the entries of a listing.
type Filter struct {
	// Glob matches names, ignoring case; with a slash in it, paths below the folder.
	Glob              string
	Recursive, Hidden bool
}

// Listing is a folder's entries, sorted by path.
type Listing struct {
	Dir     string
	Entries []change.Entry
}

// Rel returns an entry's path below the folder.
func (l Listing) Rel(e change.Entry) string {
	return strings.TrimPrefix(e.Path[len(l.Dir):], string(filepath.Separator))
}

// List lists a folder. Links in it are not followed, and what is denied is skipped.
func (s *Session) List(ctx context.Context, dir string, filter Filter) (Listing, error) {
	return s.list(ctx, proposal.FSList, dir, filter)
}

func (s *Session) list(ctx context.Context, action, dir string, filter Filter) (Listing, error) {
	if filter.Glob = strings.ToLower(filter.Glob); !doublestar.ValidatePattern(filter.Glob) {
		return Listing{}, fmt.Errorf("%q is not a glob; write one like *.{jpg,png}", filter.Glob)
	}
	top, err := s.look(ctx, action, dir, true)
	if err != nil {
		return Listing{}, err
	}
	entries, err := s.Stage.List(top)
	if err != nil {
		return Listing{}, err
	}
	s.taint()
	listing := Listing{Dir: top.Path, Entries: make([]change.Entry, 0, len(entries))}
	if err := s.gather(ctx, &listing, entries, filter); err != nil {
		return Listing{}, err
	}
	if filter.Recursive {
		slices.SortFunc(listing.Entries, func(a, b change.Entry) int { return strings.Compare(a.Path, b.Path) })
	}
	return listing, nil
}

func (s *Session) gather(ctx context.Context, listing *Listing, entries []change.Entry, filter Filter) error {
	for _, e := range entries {
		name := filepath.Base(e.Path)
		wanted, deeper := filter.matches(name, listing.Rel(e)), filter.Recursive && e.Mode.IsDir()
		if (name[0] == '.' && !filter.Hidden) || (!wanted && !deeper) {
			continue
		}
		if hidden, err := s.hidden(ctx, proposal.FSList, e); err != nil {
			return err
		} else if hidden {
			continue
		}
		if wanted {
			if listing.Entries = append(listing.Entries, e); len(listing.Entries) > maxEntries {
				return fmt.Errorf("%s holds over a million entries; name a smaller folder or a glob", text.Path(listing.Dir))
			}
		}
		if deeper {
			if err := s.descend(ctx, listing, e, filter); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Session) descend(ctx context.Context, listing *Listing, dir change.Entry, filter Filter) error {
	if err := s.permitEntry(ctx, proposal.FSList, dir, ""); err != nil {
		return err
	}
	entries, err := s.Stage.List(dir)
	if err != nil {
		s.Skip(err.Error())
	}
	return s.gather(ctx, listing, entries, filter)
}

func (f Filter) matches(name, rel string) bool {
	if f.Glob == "" || f.Glob == "*" {
		return true
	} else if strings.Contains(f.Glob, "/") {
		name = rel
	}
	return doublestar.MatchUnvalidated(f.Glob, strings.ToLower(name))
}

// Peek describes a path if the rules allow that without a question. Otherwise it seems not to be there.
func (s *Session) Peek(ctx context.Context, path string) change.Entry {
	found, err := s.Stage.Look(path, true)
	part := s.Terms.Part(proposal.FSList, found.Path, path)
	if err != nil || !found.Exists || s.decide(part) != gate.Allow || s.permit(ctx, part) != nil {
		return change.Entry{}
	}
	return found
}
