// Package change is the only code that alters the user's files.
//
// A Stage collects operations over a picture of the disk, and touches nothing. A
// Journal applies them whole or not at all, even across a crash, and undoes them.
// Paths in an Op are absolute and hold no links, and none is followed when it is
// applied. Nothing is ever renamed over something else.
package change

import "io/fs"

// Kind is what an operation does.
type Kind string

// The kinds of operation.
const (
	Write  Kind = "write"
	Mkdir  Kind = "mkdir"
	Move   Kind = "move"
	Copy   Kind = "copy"
	Delete Kind = "delete"

	// Only an undo removes things for good: what the set itself had made.
	discard Kind = "discard"
	rmdir   Kind = "rmdir"
)

// Op is one operation. It is stored, so fields are only ever added.
type Op struct {
	Kind Kind
	Path string
	// To is where a move or copy lands.
	To   string
	Note string
	// Folder says that Path is one, and Within lists what it holds, relative to it.
	Folder bool
	Within []string
	// Links are those of Within that are links, sorted; "" is Path itself.
	Links []string
	// For is the kind of the operation that needs this folder, if nobody asked for it.
	For Kind
	// Via is the path that was asked for, if it led to Path through a link.
	Via string

	// Content is the staged file that a write puts in place.
	Content string
	// Replaces is where the content that a write replaces lay when it was staged.
	Replaces string
	Diff     string

	// Kept is where a deleted or replaced file goes, and Receipt its entry in the
	// Trash. Both are chosen when the set is applied.
	Kept, Receipt string
	// Across says that Path goes to another file system.
	Across bool
}

// Set is a change set, and what must still be true for it to be applied.
type Set struct {
	Ops    []Op
	Expect []Expectation
	// Folders are those on disk whose entries change.
	Folders []string
}

// Info describes a file. Times are Unix nanoseconds, and zero if unknown.
type Info struct {
	Mode                                 fs.FileMode
	Size                                 int64
	Modified, Changed, Accessed, Created int64
	Inode                                uint64

	volume volume
}

// IsLink reports whether the file is a symbolic link.
func (i Info) IsLink() bool { return i.Mode&fs.ModeSymlink != 0 }

// volume tells apart the places between which rename fails.
type volume struct{ device, mount uint64 }
