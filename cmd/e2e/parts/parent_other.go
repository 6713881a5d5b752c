//go:build !linux

package parts

import "syscall"

func endWithParent() *syscall.SysProcAttr { return nil }
