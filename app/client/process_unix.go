//go:build unix

package client

import (
	"fmt"
	"os"
	"syscall"
)

// detached gives a child a session of its own, so that closing the terminal does not end it.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// Become replaces this process with a program. It returns only if that fails.
func Become(program string) error {
	return fmt.Errorf("%s can't be run: %w", program, syscall.Exec(program, []string{program}, os.Environ()))
}
