package sandbox

import (
	"os"
	"slices"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"github.com/landlock-lsm/go-landlock/landlock"
	llsyscall "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// confine takes from this process every right to files, addresses and programs,
// and names what the kernel lacks for that.
func confine() (missing []string) {
	if version, err := llsyscall.LandlockGetABIVersion(); err != nil || version < 1 || landlock.V5.BestEffort().Restrict() != nil {
		missing = append(missing, "Landlock")
	}
	if filterCalls() != nil {
		missing = append(missing, "seccomp")
	}
	return missing
}

// filterCalls allows only what Go's runtime needs, and the descriptors that are already open.
func filterCalls() error {
	machine, err := arch.GetInfo("")
	if err != nil {
		return err
	}
	names := slices.DeleteFunc([]string{
		"read", "pread64", "write", "close", "lseek", "fstat",
		"mmap", "munmap", "madvise", "mprotect", "futex", "sched_yield", "sched_getaffinity",
		"nanosleep", "clock_nanosleep", "clock_gettime", "gettimeofday", "restart_syscall", "getrandom",
		"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "getpid", "gettid", "exit", "exit_group",
		"epoll_create1", "epoll_ctl", "epoll_pwait", "epoll_wait", "eventfd2",
	}, func(name string) bool {
		_, known := machine.SyscallNames[name]
		return !known
	})
	only := func(name string, operation seccomp.Operation, value uint64) seccomp.NameWithConditions {
		return seccomp.NameWithConditions{Name: name, Conditions: seccomp.ArgumentConditions{{Argument: 0, Operation: operation, Value: value}}}
	}
	allowed := seccomp.SyscallGroup{Action: seccomp.ActionAllow, Names: names, NamesWithCondtions: []seccomp.NameWithConditions{
		only("clone", seccomp.BitsSet, unix.CLONE_THREAD),
		only("tgkill", seccomp.Equal, uint64(os.Getpid())),
	}}
	return seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync,
		Policy: seccomp.Policy{DefaultAction: seccomp.ActionErrno, Syscalls: []seccomp.SyscallGroup{allowed}}})
}
