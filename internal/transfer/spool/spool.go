// Package spool holds bytes that are read again later: a few in memory, more in a temporary file.
// It knows nothing of what they mean.
package spool

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

const bytesInMemory = 1 << 20

// Spool is written to its end, and then read. The zero value is empty.
type Spool struct {
	// pending is what has not gone to the file.
	pending []byte
	file    *os.File
	filed   int64
}

func (s *Spool) Write(b []byte) (int, error) {
	if s.pending = append(s.pending, b...); len(s.pending) >= bytesInMemory {
		if err := s.flush(); err != nil {
			return 0, fmt.Errorf("cannot use the temporary folder; set TMPDIR to one that has room: %w", err)
		}
	}
	return len(b), nil
}

func (s *Spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "streakd-import-"); err != nil {
			return err
		}
		// Where an open file can lose its name, even a killed import leaves no user's data behind.
		_ = os.Remove(s.file.Name())
	}
	_, err = s.file.Write(s.pending)
	s.filed, s.pending = s.Len(), s.pending[:0]
	return err
}

func (s *Spool) Len() int64 { return s.filed + int64(len(s.pending)) }

func (s *Spool) ReadAt(b []byte, offset int64) (n int, err error) {
	if offset < s.filed {
		if n, err = s.file.ReadAt(b[:min(int64(len(b)), s.filed-offset)], offset); err != nil || n == len(b) {
			return n, err
		}
	}
	more, err := bytes.NewReader(s.pending).ReadAt(b[n:], offset+int64(n)-s.filed)
	return n + more, err
}

// Section reads the bytes from one offset up to another.
func (s *Spool) Section(from, to int64) io.Reader { return io.NewSectionReader(s, from, to-from) }

func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
