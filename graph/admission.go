package graph

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"streakd/internal/fault"
)

const (
	// maxRunning lets thousands of clients ask at midnight together, and is under a second of work.
	maxRunning = 8192
	// Requests above heavyCost share a budget, which bounds the memory of their answers.
	heavyCost     = 2000
	heavyPatience = time.Second
	// maxHeavy leaves most places to ordinary requests, however many heavy ones come.
	maxHeavy = 256
)

var errBusy = fault.New(fault.Unavailable, "the server is too busy; try again shortly")

// admission sheds what the gateway cannot serve soon, instead of queueing it.
type admission struct {
	running, heavy atomic.Int32
	budget         *semaphore.Weighted
}

func newAdmission() *admission { return &admission{budget: semaphore.NewWeighted(maxAdminCost)} }

// admit runs the request, or returns errBusy.
func (a *admission) admit(ctx context.Context, cost int, run func()) error {
	defer a.running.Add(-1)
	if a.running.Add(1) > maxRunning {
		return errBusy
	}
	if cost > heavyCost {
		defer a.heavy.Add(-1)
		ctx, cancel := context.WithTimeout(ctx, heavyPatience)
		defer cancel()
		if a.heavy.Add(1) > maxHeavy || a.budget.Acquire(ctx, int64(cost)) != nil {
			return errBusy
		}
		defer a.budget.Release(int64(cost))
	}
	run()
	return nil
}
