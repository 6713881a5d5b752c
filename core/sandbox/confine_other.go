//go:build !linux

package sandbox

// confine can do nothing here. The language itself still has no I/O.
func confine() (missing []string) { return []string{"Landlock", "seccomp"} }
