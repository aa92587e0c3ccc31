//go:build !linux

package drill

import "errors"

// Only Linux can change the limits of a process that is running.
const (
	canLimit = false
	noLimit  = 0
)

func limitFileSize(int, uint64) error { return errors.ErrUnsupported }

func limitMemory(int, uint64) error { return errors.ErrUnsupported }
