// Command probe serves as a worker, and then tries what a confined process must not do.
//
//	probe FILE PORT [SYSCALL]
//
// FILE and the loopback PORT are the test's own. SYSCALL is refused from the
// start, as on a kernel that lacks it. Each try's error goes to standard error.
package main

import (
	"fmt"
	"os"
	"strconv"
	"syscall"

	seccomp "github.com/elastic/go-seccomp-bpf"

	"delta/core/sandbox"
)

func main() {
	file := os.Args[1]
	port, err := strconv.Atoi(os.Args[2])
	if lacking := os.Args[3:]; err == nil && len(lacking) > 0 {
		err = seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: seccomp.Policy{
			DefaultAction: seccomp.ActionAllow, Syscalls: []seccomp.SyscallGroup{{Action: seccomp.ActionErrno, Names: lacking}}}})
	}
	if err != nil || sandbox.Serve() != 0 {
		panic(err)
	}
	report := func(what string, err error) { fmt.Fprintf(os.Stderr, "%s: %v\n", what, err) }
	_, err = syscall.Open(file, syscall.O_RDONLY, 0)
	report("read", err)
	_, err = syscall.Open(file+".new", syscall.O_WRONLY|syscall.O_CREAT, 0o600)
	report("create", err)
	report("chmod", syscall.Chmod(file, 0o700))
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if report("socket", err); err == nil {
		report("connect", syscall.Connect(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}))
	}
	report("exec", syscall.Exec(file, []string{file}, nil))
}
