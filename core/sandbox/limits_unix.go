//go:build unix

package sandbox

import (
	"math"
	"runtime/debug"
	"syscall"
)

// ownGroup keeps a terminal's Ctrl+C from the worker, so that Delta is the one to stop it.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// limit binds this process, and names what it could not.
func limit(l Limits) (missing []string) {
	memory := uint64(l.MemoryMiB) << 20
	// Collect garbage before the kernel steps in.
	debug.SetMemoryLimit(int64(memory / 4 * 3))
	debug.SetMaxStack(int(memory / 8))
	for _, r := range []struct {
		name     string
		resource int
		value    uint64
	}{
		{"a memory limit", syscall.RLIMIT_DATA, memory},
		{"a CPU limit", syscall.RLIMIT_CPU, uint64(math.Ceil(l.CPU.Seconds()))},
		{"a ban on core dumps", syscall.RLIMIT_CORE, 0},
	} {
		var now syscall.Rlimit
		if err := syscall.Getrlimit(r.resource, &now); err == nil {
			r.value = min(r.value, now.Max)
		}
		if syscall.Setrlimit(r.resource, &syscall.Rlimit{Cur: r.value, Max: r.value}) != nil {
			missing = append(missing, r.name)
		}
	}
	return missing
}
