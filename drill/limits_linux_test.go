package drill

import "golang.org/x/sys/unix"

const (
	canLimit = true
	noLimit  = unix.RLIM_INFINITY
)

// limitFileSize makes a running process's writes fail beyond an offset, as on a full disk.
func limitFileSize(pid int, bytes uint64) error { return setSoftLimit(pid, unix.RLIMIT_FSIZE, bytes) }

// limitMemory makes a running process's allocations fail beyond a total, which ends a Go program.
func limitMemory(pid int, bytes uint64) error { return setSoftLimit(pid, unix.RLIMIT_DATA, bytes) }

func setSoftLimit(pid, resource int, value uint64) error {
	var limit unix.Rlimit
	if err := unix.Prlimit(pid, resource, nil, &limit); err != nil {
		return err
	}
	limit.Cur = min(value, limit.Max)
	return unix.Prlimit(pid, resource, &limit, nil)
}
