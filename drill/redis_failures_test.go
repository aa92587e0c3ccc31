package drill

import (
	"context"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streakd/internal/testbed"
)

var (
	flushRedis = failure{name: "Redis is flushed", losesRedisData: true, cause: func(t *testing.T, l *load) {
		l.onEveryMaster(t, func(ctx context.Context, master redis.Cmdable) error { return master.FlushAll(ctx).Err() })
	}}
	flushScripts = failure{name: "Redis's scripts are flushed", cause: func(t *testing.T, l *load) {
		l.onEveryMaster(t, func(ctx context.Context, master redis.Cmdable) error { return master.ScriptFlush(ctx).Err() })
	}}
)

func (s *site) onEveryMaster(t *testing.T, run func(context.Context, redis.Cmdable) error) {
	if cluster, ok := s.redis.(*redis.ClusterClient); ok {
		require.NoError(t, cluster.ForEachMaster(t.Context(), func(ctx context.Context, master *redis.Client) error { return run(ctx, master) }))
		return
	}
	require.NoError(t, run(t.Context(), s.redis))
}

func restartFromSnapshot(server *testbed.RedisServer) failure {
	return failure{name: "Redis restarts from an old snapshot", losesRedisData: true, cause: func(t *testing.T, _ *load) {
		require.NoError(t, server.Snapshot())
		time.Sleep(outage)
		server.Kill()
		require.NoError(t, server.Start())
	}}
}

func dropReplies(proxy *testbed.TCPProxy) failure {
	return failure{name: "40 of Redis's replies are dropped", cause: func(t *testing.T, _ *load) {
		// Mostly replies to writes, two in a row so that a second try is lost too; "sign:" matches reads as well.
		for range 10 {
			texts := []string{"eval", "eval", "eval", "sign:"}
			want := proxy.Dropped() + len(texts)
			for _, text := range texts {
				proxy.DropReplyTo(text)
			}
			require.Eventually(t, func() bool { return proxy.Dropped() >= want }, 10*time.Second, 50*time.Millisecond)
		}
	}}
}

// unavailableWithin is the 2 seconds that a gateway promises, and room for a busy machine.
const unavailableWithin = 3 * time.Second

func stallRedis(proxy *testbed.TCPProxy) failure {
	return failure{name: "Redis stalls", cause: func(t *testing.T, l *load) {
		proxy.Stall()
		defer proxy.Resume()
		began := time.Now()
		_, err := l.read(l.anyGateway(), l.busyAccount())
		assert.Equal(t, "UNAVAILABLE", testbed.ErrorCode(err), "a read while Redis is stalled: %v", err)
		assert.Less(t, time.Since(began), unavailableWithin)
		time.Sleep(outage)
	}}
}
