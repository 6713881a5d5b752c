package capability

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"delta/core/change"
)

// Function is one thing that an extension can call through the gate. This table
// is the only list of them: the worker, the check and the guide all follow it.
type Function struct {
	// Name is "module.function".
	Name   string
	Params []Param
	// Needs are the capabilities that an extension must declare to call it.
	Needs []string
	// Doc says in a line what it does and gives.
	Doc string
	// Stages says that it only stages, so a caller that ignores its result need not wait.
	Stages bool

	call func(ctx context.Context, s *Session, args []string) (Result, error)
}

// Type is the type of a Param. Every argument travels as a string.
type Type int

// The types of argument.
const (
	// Path is a string, or an entry for its path.
	Path Type = iota
	Text
	// Flag travels as "true" or "".
	Flag
	// Value is any value that JSON can hold, and travels as JSON.
	Value
	// Paths is one Path or a list of them, joined by NUL.
	Paths
)

// Param is a parameter of a Function.
type Param struct {
	Name string
	Type Type
	// Default is its default as an extension would write it; empty means that it is required.
	Default string
}

// Result is what a Function gives: the field that Kind names.
type Result struct {
	Kind    Kind
	Text    string
	Entries []File
}

// Kind is the type of a Result.
type Kind int

// The kinds of result.
const (
	None Kind = iota
	String
	// JSON is a value in Text. Its objects answer to both x["key"] and x.key.
	JSON
	// Stored is a value in Text, whose objects are plain dicts.
	Stored
	OneEntry
	Entries
)

// File is an entry as an extension sees it. Times are Unix nanoseconds, and zero if unknown.
type File struct {
	Path string
	// Rel is where the path below the listed folder starts.
	Rel                                int
	Size                               int64
	Mode                               fs.FileMode
	Modified, Added, Created, Accessed int64
}

func fileOf(e change.Entry, rel string) File {
	return File{Path: e.Path, Rel: len(e.Path) - len(rel), Size: e.Size, Mode: e.Mode,
		Modified: e.Modified, Added: e.Changed, Created: e.Created, Accessed: e.Accessed}
}

func entriesOf(l Listing, err error) (Result, error) {
	files := make([]File, len(l.Entries))
	for i, e := range l.Entries {
		files[i] = fileOf(e, l.Rel(e))
	}
	return Result{Kind: Entries, Entries: files}, err
}

func stringOf(s string, err error) (Result, error) { return Result{Kind: String, Text: s}, err }

// Functions returns every function that needs a capability.
func Functions() []Function {
	return slices.Concat(fileFunctions(), documentFunctions(), archiveFunctions(), systemFunctions(), storageFunctions())
}

// Signature writes the function as an extension would call it.
func (f Function) Signature() string {
	params := make([]string, len(f.Params))
	for i, p := range f.Params {
		if params[i] = p.Name; p.Default != "" {
			params[i] += "=" + p.Default
		}
	}
	return f.Name + "(" + strings.Join(params, ", ") + ")"
}

// Call runs the function for an extension that has declared the given capabilities.
func (f Function) Call(ctx context.Context, s *Session, declared, args []string) (Result, error) {
	for _, need := range f.Needs {
		if !slices.Contains(declared, need) {
			return Result{}, fmt.Errorf("%s needs %q in META[\"required_capabilities\"]", f.Name, need)
		}
	}
	if len(args) != len(f.Params) {
		return Result{}, errors.New("the call has the wrong number of arguments")
	}
	return f.call(ctx, s, args)
}
