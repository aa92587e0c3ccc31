//go:build !unix

package testbed

import "os/exec"

// unprivileged returns a command that works in dir; there is no root to step down from.
func unprivileged(dir, program string, args ...string) (*exec.Cmd, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	return cmd, nil
}
