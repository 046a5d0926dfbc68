package testenv

import "syscall"

// processGroup also ends a server whose test binary has panicked.
func processGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
