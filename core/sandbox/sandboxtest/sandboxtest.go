// Package sandboxtest gives tests a real worker. The test binary can't be one,
// since the race detector needs more memory than a worker may have.
package sandboxtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Main is a TestMain that builds a worker, and sets *worker to its path while the tests run.
func Main(m *testing.M, worker *string) int {
	dir, err := os.MkdirTemp("", "delta-worker")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(dir)
	*worker = filepath.Join(dir, "delta")
	build := exec.Command("go", "build", "-o", *worker, "delta/core/sandbox/sandboxtest/worker")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Printf("building the worker: %v\n%s", err, out)
		return 1
	}
	return m.Run()
}
