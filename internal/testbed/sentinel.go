package testbed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"
)

const (
	sentinelMasterName = "streakd"
	sentinelCount      = 3
)

// SentinelGroup is a master and its replica, watched by three sentinels.
type SentinelGroup struct {
	URL string
	// Nodes are the two servers that hold data; the first starts as the master.
	Nodes     []*RedisServer
	Sentinels []*RedisServer
}

// Sentinel starts a group that lasts as long as the test.
func Sentinel(t testing.TB) *SentinelGroup {
	t.Helper()
	return SentinelWith(t, RedisOptions{})
}

// SentinelWith is Sentinel with a password or TLS, which the sentinels use too.
func SentinelWith(t testing.TB, options RedisOptions) *SentinelGroup {
	t.Helper()
	group, err := StartSentinel(options)
	return forTest(t, group, err)
}

// StartSentinel starts a group and waits until the replica is in step.
func StartSentinel(options RedisOptions) (*SentinelGroup, error) {
	group := &SentinelGroup{}
	if err := group.start(options); err != nil {
		group.Close()
		return nil, err
	}
	query := url.Values{"master_name": {sentinelMasterName}, "addr": addrsOf(group.Sentinels[1:])}
	if options.Password != "" {
		query.Set("password", options.Password)
	}
	group.URL = options.url("+sentinel", group.Sentinels[0].Addr, query)
	return group, nil
}

func (g *SentinelGroup) start(options RedisOptions) error {
	for range 2 {
		node, err := StartRedis(options)
		if err != nil {
			return err
		}
		g.Nodes = append(g.Nodes, node)
	}
	master, replica := g.Nodes[0], g.Nodes[1]
	if err := replica.Follow(master); err != nil {
		return err
	}
	configuration := fmt.Sprintf(`sentinel monitor %[1]s %[2]s %[3]d 2
sentinel down-after-milliseconds %[1]s 2000
sentinel failover-timeout %[1]s 4000
`, sentinelMasterName, loopback, master.port)
	if options.Password != "" {
		configuration += fmt.Sprintf("sentinel auth-pass %s %q\n", sentinelMasterName, options.Password)
	}
	options.Args = []string{"--sentinel"}
	for range sentinelCount {
		sentinel, err := startRedis(options, configuration)
		if err != nil {
			return err
		}
		g.Sentinels = append(g.Sentinels, sentinel)
	}
	return nil
}

// Follow makes the server a replica of master, and waits until it is in step.
func (s *RedisServer) Follow(master *RedisServer) error {
	if err := s.client.Do(context.Background(), "REPLICAOF", loopback, strconv.Itoa(master.port)).Err(); err != nil {
		return err
	}
	return await(s.inStep)
}

func (s *RedisServer) inStep(ctx context.Context) error {
	return s.expectInfo(ctx, "replication", "master_link_status", "up")
}

// Roles returns the node that every sentinel names as the master, and the other one.
func (g *SentinelGroup) Roles(ctx context.Context) (master, replica *RedisServer, err error) {
	var named []string
	for _, sentinel := range g.Sentinels {
		reply := redis.NewStringSliceCmd(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", sentinelMasterName)
		if err := sentinel.client.Process(ctx, reply); err != nil {
			return nil, nil, err
		}
		named = append(named, net.JoinHostPort(reply.Val()[0], reply.Val()[1]))
	}
	index := slices.Index(addrsOf(g.Nodes), named[0])
	if index < 0 || len(slices.Compact(named)) > 1 {
		return nil, nil, errors.New("the sentinels do not agree on a master")
	}
	return g.Nodes[index], g.Nodes[1-index], nil
}

// AwaitMaster waits until every sentinel names node as the master.
func (g *SentinelGroup) AwaitMaster(node *RedisServer) error {
	return await(func(ctx context.Context) error {
		master, _, err := g.Roles(ctx)
		if err == nil && master != node {
			return fmt.Errorf("the master is still %s", master.Addr)
		}
		return err
	})
}

// AwaitQuorum waits until the sentinels know one another, without which they cannot replace a dead master.
func (g *SentinelGroup) AwaitQuorum() error {
	return await(func(ctx context.Context) error {
		for _, sentinel := range g.Sentinels {
			peers := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", "SENTINELS", sentinelMasterName)
			if err := sentinel.client.Process(ctx, peers); err != nil {
				return err
			}
			if len(peers.Val()) < sentinelCount-1 {
				return fmt.Errorf("the sentinel at %s knows %d others", sentinel.Addr, len(peers.Val()))
			}
		}
		return nil
	})
}

// Failover has the sentinels promote the replica, and waits until the old master follows it.
func (g *SentinelGroup) Failover() error {
	var master, replica *RedisServer
	err := await(func(ctx context.Context) (err error) {
		if master, replica, err = g.Roles(ctx); err != nil {
			return err
		}
		// Refused until the sentinel has seen the replica in good health.
		return g.Sentinels[0].client.Do(ctx, "SENTINEL", "FAILOVER", sentinelMasterName).Err()
	})
	if err != nil {
		return err
	}
	if err := g.AwaitMaster(replica); err != nil {
		return err
	}
	// The sentinels would do this themselves, but only after about ten seconds.
	return master.Follow(replica)
}

// Close ends every server and removes its files.
func (g *SentinelGroup) Close() {
	for _, server := range slices.Concat(g.Sentinels, g.Nodes) {
		server.Close()
	}
}
