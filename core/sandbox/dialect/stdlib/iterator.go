package stdlib

import (
	"go.starlark.net/starlark"

	"delta/core/sandbox/dialect/pyfmt"
)

// Iterator gives each item once, as Python's iterators and generators do.
type Iterator struct {
	opaque
	// Pull returns the next item, or nil at the end.
	Pull func() starlark.Value
}

// NewIterator goes through items.
func NewIterator(items []starlark.Value) *Iterator {
	return &Iterator{Pull: func() (item starlark.Value) {
		if len(items) > 0 {
			item, items = items[0], items[1:]
		}
		return item
	}}
}

func (it *Iterator) Type() string               { return "iterator" }
func (it *Iterator) Iterate() starlark.Iterator { return it }
func (it *Iterator) Done()                      {}

// String uses the iterator up, so that a script that returns one shows its items.
func (it *Iterator) String() string {
	items, _ := Items(it)
	return pyfmt.Repr(starlark.NewList(items))
}

func (it *Iterator) Next(item *starlark.Value) bool {
	next := it.Pull()
	if next != nil {
		*item = next
	}
	return next != nil
}
