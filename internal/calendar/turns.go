package calendar

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"streakd/internal/fault"
)

// A user's own writes may come in a burst, and then at one in every WriteInterval, on each gateway.
const (
	WriteBurst    = 600
	WriteInterval = 500 * time.Millisecond
)

// turns lines up the writes to each user, so that they conflict only with other gateways', and paces them.
type turns struct {
	mu    sync.Mutex
	users map[string]*turn
	// sweepAt is the size at which the idle users are next forgotten.
	sweepAt int
}

type turn struct {
	running sync.Mutex

	// The rest is guarded by turns.mu.
	waiting int
	// restedAt is when the user's whole burst is available again.
	restedAt time.Time
	outages  int
	outage   error
}

// take runs write in its turn. When the store fails one write, those queued behind it fail with it, instead
// of each waiting out a timeout of its own.
func (t *turns) take(user string, paced bool, write func() error) (err error) {
	turn, outages, err := t.join(user, paced)
	if err != nil {
		return err
	}
	turn.running.Lock()
	defer turn.running.Unlock()

	t.mu.Lock()
	turn.waiting--
	if turn.outages != outages {
		err = turn.outage
	}
	t.mu.Unlock()
	if err != nil {
		return err
	}
	if err = write(); isOutage(err) {
		t.mu.Lock()
		turn.outages, turn.outage = turn.outages+1, err
		t.mu.Unlock()
	}
	return err
}

func (t *turns) join(user string, paced bool) (*turn, int, error) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.users) >= t.sweepAt {
		t.sweep(now)
	}
	if t.users[user] == nil {
		t.users[user] = &turn{}
	}
	turn := t.users[user]
	if paced {
		debt := max(0, turn.restedAt.Sub(now)) + WriteInterval
		if debt > WriteBurst*WriteInterval {
			return nil, 0, fault.New(fault.LimitExceeded, "too many writes: after a burst of %d, one in every %s is allowed", WriteBurst, WriteInterval)
		}
		turn.restedAt = now.Add(debt)
	}
	turn.waiting++
	return turn, turn.outages, nil
}

func (t *turns) sweep(now time.Time) {
	if t.users == nil {
		t.users = map[string]*turn{}
	}
	maps.DeleteFunc(t.users, func(_ string, turn *turn) bool {
		if turn.waiting > 0 || turn.restedAt.After(now) || !turn.running.TryLock() {
			return false
		}
		turn.running.Unlock()
		return true
	})
	t.sweepAt = 2*len(t.users) + 1024
}

func isOutage(err error) bool {
	return fault.CodeOf(err) == fault.Unavailable && !errors.Is(err, context.Canceled) && !errors.Is(err, errMigrating)
}
