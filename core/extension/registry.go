package extension

import (
	"context"
	"fmt"
	"io/fs"
	"sync"
)

// Registry holds the extensions. It is safe for concurrent use.
type Registry struct {
	builtIn func() ([]*Extension, error)
}

// NewRegistry returns a registry whose built-ins are extensions/*.star in assets.
func NewRegistry(assets fs.FS) *Registry {
	return &Registry{builtIn: sync.OnceValues(func() ([]*Extension, error) { return readBuiltIns(assets) })}
}

func readBuiltIns(assets fs.FS) (all []*Extension, err error) {
	files, err := fs.Glob(assets, "extensions/*.star")
	for _, file := range files {
		source, err := fs.ReadFile(assets, file)
		if err != nil {
			return nil, err
		}
		e, err := Parse(string(source))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		e.Version, e.BuiltIn = 1, true
		all = append(all, e)
	}
	return all, err
}

// All returns the version in use of every extension, by name.
func (r *Registry) All(context.Context) ([]*Extension, error) { return r.builtIn() }
