package drill

import (
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streakd/internal/testbed"
)

var killGateway = failure{name: "a gateway is killed", cause: func(t *testing.T, l *load) {
	gateway := l.anyGateway()
	gateway.Kill()
	time.Sleep(outage)
	require.NoError(t, gateway.Start())
}}

// quietAccount returns a new user whom the load leaves alone, with a write that Redis has.
func (l *load) quietAccount(t *testing.T, gateway *testbed.GatewayProcess) *account {
	a := l.journal.account("quiet-" + rand.Text())
	w, _ := l.journal.adjustment(a)
	require.NoError(t, l.send(gateway, w))
	return a
}

func killBetweenCommitAndCopy(proxy *testbed.TCPProxy) failure {
	return failure{name: "a gateway is killed between the commit and the copy", cause: func(t *testing.T, l *load) {
		// The script that is swallowed may be a catch-up, which comes before the commit.
		for range 5 {
			if l.killAtScript(t, proxy) {
				return
			}
		}
		t.Fatal("no write that was kept from Redis ever showed in the ledger after the restart")
	}}
}

// killAtScript kills a gateway as it sends a write to Redis, and reports whether the database has that write.
func (l *load) killAtScript(t *testing.T, proxy *testbed.TCPProxy) bool {
	gateway := l.anyGateway()
	a := l.quietAccount(t, gateway)
	w, key := l.journal.adjustment(a)
	swallowed := proxy.Swallow("eval", a.id)
	answered := make(chan error, 1)
	go func() { answered <- l.send(gateway, w) }()
	select {
	case <-swallowed:
		gateway.Kill()
	case err := <-answered:
		t.Fatalf("the write was answered before it reached Redis; its error: %v", err)
	}
	require.Error(t, <-answered)
	require.NoError(t, gateway.Start())

	entries, err := readLedger(gateway, a)
	require.NoError(t, err)
	committed := slices.ContainsFunc(entries, func(e entry) bool { return e.Reason == key })
	// Nobody sends it again, yet what is in the ledger must reach the wallet that every gateway shows.
	l.journal.locked(func() { a.adjustments[key] = committed })
	return committed
}
