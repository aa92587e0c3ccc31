//go:build !linux

package testbed

import (
	"os/exec"
	"syscall"
)

// signalWhenOrphaned does nothing: only Linux tells a child that its parent has died.
func signalWhenOrphaned(*exec.Cmd, syscall.Signal) {}
