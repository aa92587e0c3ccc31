package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

const (
	startTimeout = 90 * time.Second
	stopTimeout  = 30 * time.Second
	probeTimeout = 2 * time.Second
	pollInterval = 5 * time.Millisecond
	logTailBytes = 4000
)

// process is a child that does not outlive this program.
type process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
	exitErr error
}

// launch starts cmd, appending its output to the file at logPath. If this program dies, the child gets orphanSignal.
func launch(cmd *exec.Cmd, logPath string, orphanSignal syscall.Signal) (*process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stderr = log
	if cmd.Stdout == nil {
		cmd.Stdout = log
	}
	signalWhenOrphaned(cmd, orphanSignal)

	p := &process{cmd: cmd, logPath: logPath, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the signal when the parent thread ends, so the thread is held for the child's whole life.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.exitErr = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

func (p *process) pid() int { return p.cmd.Process.Pid }

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // fails only when it has ended already
	<-p.exited
}

// stop asks the process to end, and kills it if it will not. The error is nil only for exit status 0.
func (p *process) stop(signal syscall.Signal) error {
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.kill() // Windows has no signals
	}
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		p.kill()
	}
	return p.explain(p.exitErr)
}

// awaitReady waits until probe succeeds. If it never does, the process is killed.
func (p *process) awaitReady(probe func(context.Context) error) error {
	err := await(func(ctx context.Context) error {
		if !p.running() {
			return nil
		}
		return probe(ctx)
	})
	if !p.running() {
		err = errors.Join(errors.New("ended while starting"), p.exitErr)
	}
	if err != nil {
		p.kill()
	}
	return p.explain(err)
}

// explain adds the program's name and the end of its log to an error.
func (p *process) explain(err error) error {
	if err == nil {
		return nil
	}
	log := p.log()
	return fmt.Errorf("%s: %w\n%s", filepath.Base(p.cmd.Path), err, log[max(0, len(log)-logTailBytes):])
}

func (p *process) log() string {
	log, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(log)
}

// await polls until probe succeeds, and returns its last error if that takes too long.
func await(probe func(context.Context) error) error {
	deadline := time.Now().Add(startTimeout)
	for {
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		err := probe(ctx)
		cancel()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pollInterval)
	}
}
