// Package parts gets the real programs and models that the tests run against,
// and keeps them in the user's cache folder, under delta-test.
//
// Only Fetch downloads anything. Tests use what is there, and say how to get the rest.
package parts

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// HowToFetch is the command that runs Fetch.
const HowToFetch = "go run ./cmd/e2e/parts/fetch"

// cached returns a path in the cache, which is in the same place on every system.
func cached(name ...string) string {
	dir := os.Getenv("XDG_CACHE_HOME")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(os.Getenv("HOME"), ".cache")
	}
	return filepath.Join(dir, "delta-test", filepath.Join(name...))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Fetch gets each part that is missing, saying what and why on progress first.
// It goes on past a part that it can't get, and returns why for each.
func Fetch(ctx context.Context, progress io.Writer) []error {
	if err := os.MkdirAll(cached(), 0o755); err != nil {
		return []error{fmt.Errorf("the cache can't be made (%w); set XDG_CACHE_HOME to another folder", err)}
	}
	lock := flock.New(cached("fetch.lock"))
	if _, err := lock.TryLockContext(ctx, time.Second); err != nil {
		return []error{fmt.Errorf("the cache can't be locked: %w", err)}
	}
	defer lock.Close()
	var problems []error
	for _, fetch := range []func(context.Context, io.Writer) error{fetchLlamaServer, fetchChatModel} {
		if err := fetch(ctx, progress); err != nil {
			problems = append(problems, err)
		}
	}
	return problems
}
