package change

import (
	"errors"
	"io/fs"
	"syscall"

	"delta/core/text"
)

var (
	errSpecial  = errors.New("it is a device, socket or pipe, not a file")
	errReadOnly = errors.New("it is read-only; make it writable first")
	errChanged  = errors.New("it has changed since the preview; ask again for a fresh one")
	errMount    = errors.New("it is a mounted drive, which can't be moved or deleted")
)

// Problem is a failure at one path, worded for people.
type Problem struct {
	Path  string
	Cause error
}

// problem names path as the place of err, unless err already names one.
func problem(path string, err error) error {
	if _, named := errors.AsType[*Problem](err); err == nil || named {
		return err
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return &Problem{Path: path, Cause: err}
}

func (p *Problem) Unwrap() error { return p.Cause }

func (p *Problem) Error() string {
	path := text.Path(p.Path)
	switch cause := p.Cause; {
	case errors.Is(cause, fs.ErrNotExist):
		return path + " does not exist; check the name"
	case errors.Is(cause, fs.ErrExist):
		return path + " is in the way; move it and try again"
	case errors.Is(cause, fs.ErrPermission):
		return "you have no permission for " + path + "; check its owner and mode, and its folder's"
	case errors.Is(cause, syscall.ENOSPC), errors.Is(cause, syscall.EDQUOT), errors.Is(cause, syscall.EFBIG):
		return "the disk is too full for " + path + "; free some space and try again"
	case errors.Is(cause, syscall.EROFS):
		return path + " is on a read-only disk; mount it writable or choose another place"
	case errors.Is(cause, syscall.ENOTDIR):
		return path + " is a file, not a folder"
	case errors.Is(cause, syscall.EISDIR):
		return path + " is a folder, not a file"
	case errors.Is(cause, syscall.ENAMETOOLONG):
		return path + " has a name over 255 bytes; choose a shorter one"
	case errors.Is(cause, syscall.ELOOP):
		return path + " is a link that leads round in a circle"
	}
	return path + ": " + p.Cause.Error()
}

// Stuck is the one failure of an apply that leaves changes behind, until recovery succeeds.
type Stuck struct{ Cause, Rollback error }

func (s *Stuck) Error() string {
	return s.Cause.Error() + "; putting things back failed too (" + s.Rollback.Error() + "), and Delta will try again at its next start"
}
