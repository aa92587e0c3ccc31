package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"streakd/internal/testbed"
)

// commandCost is what one command of the binary took.
type commandCost struct {
	elapsed time.Duration
	// peakMemory is zero where it cannot be read.
	peakMemory  int64
	outputLines int
}

// Write counts the lines of the command's output.
func (c *commandCost) Write(output []byte) (int, error) {
	c.outputLines += bytes.Count(output, []byte("\n"))
	return len(output), nil
}

// command runs the binary on the site's stores, and waits for it to succeed.
func (s *site) command(ctx context.Context, args ...string) (commandCost, error) {
	var cost commandCost
	var messages bytes.Buffer
	cmd := s.gateway.Command(args...)
	cmd.Stdout, cmd.Stderr = &cost, &messages
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return cost, err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()

	// The peak that a process reports at its exit includes its parent's memory, so it is read while it runs.
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if peak, err := testbed.PeakMemory(cmd.Process.Pid); err == nil {
				cost.peakMemory = peak
			}
		case err := <-exited:
			cost.elapsed = time.Since(began)
			if err != nil {
				err = fmt.Errorf("streakd %v: %w\n%s", args, err, messages.Bytes())
			}
			return cost, err
		}
	}
}
