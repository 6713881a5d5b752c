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

// Built is the variable by which a test that runs itself again passes on its worker.
const Built = "SANDBOXTEST_WORKER"

// Main is a TestMain that builds a worker, and sets *worker to its path while the tests run.
func Main(m *testing.M, worker *string) int {
	if *worker = os.Getenv(Built); *worker != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "delta-worker")
	if err == nil {
		defer os.RemoveAll(dir)
		*worker = filepath.Join(dir, "delta")
		err = Build("worker", *worker)
	}
	if err != nil {
		fmt.Println(err)
		return 1
	}
	return m.Run()
}

// Build builds one of the programs below this package.
func Build(program, to string) error {
	build := exec.Command("go", "build", "-o", to, "delta/core/sandbox/sandboxtest/"+program)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the %s: %w\n%s", program, err, out)
	}
	return nil
}
