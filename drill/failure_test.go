package drill

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	// recoveryLimit is how long after the servers are back a read may still fail or be stale.
	recoveryLimit = 5 * time.Second
	// outage is how long a failure is left standing, and calm how long the load runs between two.
	outage = time.Second
	calm   = 700 * time.Millisecond
)

// failure is one thing that goes wrong.
type failure struct {
	name string
	// losesRedisData excuses the loss of what another program wrote to Redis, and nothing else.
	losesRedisData bool
	// cause returns when every server is back.
	cause func(*testing.T, *load)
}

// drill causes the failures in turn under load, and then audits every user.
func (s *site) drill(t *testing.T, failures ...failure) {
	defer s.report(t)
	l := s.startLoad(t)
	rounds := shortOrLong(1, 8)
	slowest := make([]time.Duration, len(failures))
	time.Sleep(calm)
	for range rounds {
		for i, f := range failures {
			slowest[i] = max(slowest[i], l.suffer(t, f))
			time.Sleep(calm)
		}
	}
	l.stop()
	for i, f := range failures {
		t.Logf("%d x %s: right again after at most %s", rounds, f.name, slowest[i].Round(time.Millisecond))
	}

	s.audit(t)
	if s.redis != nil && s.hasLedger {
		// Redis could be hiding what the database lacks.
		l.suffer(t, flushRedis)
		s.audit(t)
	}
}

// suffer causes a failure, and returns how long after it a request last failed or a read was wrong.
func (l *load) suffer(t *testing.T, f failure) time.Duration {
	j := l.journal
	excuseUntil := func(back time.Time) {
		j.locked(func() {
			j.staleAllowedUntil = back.Add(recoveryLimit)
			if f.losesRedisData {
				j.redisLostAt = back
			}
		})
	}
	excuseUntil(time.Now().Add(time.Hour))
	f.cause(t, l)
	back := time.Now()
	excuseUntil(back)

	var recovery time.Duration
	untilRight := func(check func() error) {
		for {
			sent := time.Since(back)
			err := check()
			if err == nil {
				return
			}
			require.Less(t, sent, recoveryLimit, "after %s: %v", f.name, err)
			recovery = time.Since(back)
			time.Sleep(20 * time.Millisecond)
		}
	}
	for _, gateway := range l.gateways {
		require.True(t, gateway.Running(), "after %s, a gateway has ended", f.name)
	}
	for accounts := range slices.Chunk(j.everyAccount(), usersPerRead) {
		for _, gateway := range l.gateways {
			untilRight(func() error { return l.expectPromisesKept(gateway, accounts...) })
		}
	}
	for _, gateway := range l.gateways {
		w := j.addition(l.busyAccount())
		untilRight(func() error { return l.send(gateway, w) })
	}
	assert.Less(t, recovery, recoveryLimit, "after %s", f.name)
	return recovery
}
