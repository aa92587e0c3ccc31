package drill

import (
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"streakd/internal/testbed"
)

const gateways = 2

func TestDrill(t *testing.T) {
	if testing.Short() {
		t.Skip("the drill takes minutes")
	}
	t.Run("RedisAndPostgreSQL", drillRedisAndPostgres)
	t.Run("SentinelAndMySQL", drillSentinelAndMySQL)
	t.Run("ClusterAndSQLite", drillClusterAndSQLite)
	t.Run("RedisAlone", drillRedisAlone)
	t.Run("ClusterAlone", drillClusterAlone)
	t.Run("Embedded", drillEmbedded)
}

func proxiedRedis(t *testing.T) (*testbed.RedisServer, *testbed.TCPProxy) {
	server := testbed.Redis(t)
	proxy := testbed.Proxy(t, server.Addr)
	proxy.StopCounting()
	return server, proxy
}

func drillRedisAndPostgres(t *testing.T) {
	server, proxy := proxiedRedis(t)
	database := testbed.Postgres(t)
	s := newSite(t, gateways, server.Client(), map[string]string{"redis": "redis://" + proxy.Addr, "database": database.NewDatabase(t)})
	s.drill(t, killGateway, killBetweenCommitAndCopy(proxy), flushRedis, restartFromSnapshot(server), flushScripts,
		dropReplies(proxy), stallRedis(proxy), stopDatabase(database))
}

func drillSentinelAndMySQL(t *testing.T) {
	group, database := testbed.Sentinel(t), testbed.MySQL(t)
	options, err := redis.ParseFailoverURL(strings.Replace(group.URL, "+sentinel", "", 1))
	require.NoError(t, err)
	client := redis.NewFailoverClient(options)
	t.Cleanup(func() { _ = client.Close() })

	s := newSite(t, gateways, client, map[string]string{"redis": group.URL, "database": database.NewDatabase(t)})
	s.drill(t, stopDatabase(database), failOverToLaggingReplica("Sentinel fails over to a replica that lags", group),
		failOverToLaggingReplica("Sentinel fails back, likewise", group), killGateway, killSentinelMaster(group))
}

func drillClusterAndSQLite(t *testing.T) {
	cluster := testbed.ClusterWith(t, testbed.ClusterOptions{Replicas: true})
	kill, bringBack := killClusterMaster(cluster)
	s := newSite(t, gateways, cluster.Client(), map[string]string{"redis": cluster.URL})
	s.drill(t, withFullDisk(t, moveSlots(cluster), kill, bringBack, flushScripts, killGateway)...)
}

// With no database, a Redis that loses data loses it for good, so no failure here does that.
func drillRedisAlone(t *testing.T) {
	server, proxy := proxiedRedis(t)
	s := newSite(t, gateways, server.Client(), map[string]string{"redis": "redis://" + proxy.Addr, "database": "none"})
	s.drill(t, killGateway, flushScripts, dropReplies(proxy), stallRedis(proxy))
}

func drillClusterAlone(t *testing.T) {
	cluster := testbed.Cluster(t)
	newSite(t, gateways, cluster.Client(), map[string]string{"redis": cluster.URL, "database": "none"}).drill(t, moveSlots(cluster))
}

func drillEmbedded(t *testing.T) {
	newSite(t, gateways, nil, nil).drill(t, withFullDisk(t, killGateway)...)
}

func withFullDisk(t *testing.T, failures ...failure) []failure {
	if !canLimit {
		t.Logf("left out, as it needs Linux: %s", fillSQLite.name)
		return failures
	}
	return append(failures, fillSQLite)
}
