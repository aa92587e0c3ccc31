//go:build unix

package testbed

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// unprivileged returns a command that works in dir. SQL servers refuse to run as root, so for root
// it runs as nobody, who is given the folder.
func unprivileged(dir, program string, args ...string) (*exec.Cmd, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if os.Geteuid() != 0 {
		return cmd, nil
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return cmd, os.Chown(dir, nobody, nobody)
}
