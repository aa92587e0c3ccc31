// Package redisstore keeps users in Redis, Sentinel or Cluster, in the keys that package layout spells.
// It knows no rules, and nothing of the database that may stand behind it.
package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"streakd/internal/batch"
	"streakd/internal/fault"
	"streakd/internal/layout"
)

type Options struct {
	URL    string
	Prefix string
	// Patience bounds every trip to Redis, the wait for a turn included.
	Patience time.Duration
	// Now is the calendar's clock, which tells how far ahead a user may have keys.
	Now func() time.Time
}

type Store struct {
	options Options
	client  redis.UniversalClient
	// cluster is the same client, or nil.
	cluster *redis.ClusterClient
	keys    layout.Keys
	health  health

	lanesMu sync.Mutex
	lanes   map[string]*lane
}

// lane shares pipelines among the requests for one master, so that a stuck master holds up no other.
type lane struct {
	reads   *batch.Queue[[]redis.Cmder]
	commits *batch.Queue[*commit]
}

// Open connects and checks the server. It writes nothing: call Claim before use.
func Open(ctx context.Context, options Options) (*Store, error) {
	s := &Store{options: options, lanes: map[string]*lane{}, health: health{masters: map[string]bool{}}}
	client, err := newClient(options.URL, options.Patience, s.onConnect)
	if err != nil {
		return nil, err
	}
	s.client = client
	s.cluster, _ = client.(*redis.ClusterClient)
	s.keys = layout.Keys{Prefix: options.Prefix, Tagged: s.cluster != nil}
	if s.keys.Tagged && strings.ContainsAny(options.Prefix, "{}") {
		err = errors.New("on a cluster the key prefix cannot have braces: they would become the hash tag")
	} else {
		err = s.inspectMasters(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) Keys() layout.Keys { return s.keys }

func (s *Store) laneFor(ctx context.Context, keys layout.UserKeys) (*lane, error) {
	address := ""
	if s.cluster != nil {
		master, err := s.cluster.MasterForKey(ctx, string(keys))
		if err != nil {
			return nil, err
		}
		address = master.Options().Addr
	}
	s.lanesMu.Lock()
	defer s.lanesMu.Unlock()
	if s.lanes[address] == nil {
		s.lanes[address] = &lane{
			reads:   batch.NewQueue(s.options.Patience, s.sendReads),
			commits: batch.NewQueue(s.options.Patience, s.sendCommits),
		}
	}
	return s.lanes[address], nil
}

// dispatch gives each lane its share of the jobs as one batch, and waits for them all.
func dispatch[Job any](ctx context.Context, s *Store, jobs []Job, keysOf func(int) layout.UserKeys, queue func(*lane) *batch.Queue[Job]) error {
	if err := s.health.refusal(); err != nil || len(jobs) == 0 {
		return err
	}
	if s.cluster == nil || len(jobs) == 1 {
		l, err := s.laneFor(ctx, keysOf(0))
		if err != nil {
			return err
		}
		return queue(l).Add(jobs...).Wait()
	}
	shares := map[*lane][]Job{}
	for i, job := range jobs {
		l, err := s.laneFor(ctx, keysOf(i))
		if err != nil {
			return err
		}
		shares[l] = append(shares[l], job)
	}
	var tickets []batch.Ticket
	for l, share := range shares {
		tickets = append(tickets, queue(l).Add(share...))
	}
	var failed error
	for _, ticket := range tickets {
		failed = errors.Join(failed, ticket.Wait())
	}
	return failed
}

// eachMaster may call visit from several goroutines at once.
func (s *Store) eachMaster(ctx context.Context, visit func(context.Context, redis.Cmdable) error) error {
	if s.cluster == nil {
		return visit(ctx, s.client)
	}
	return s.cluster.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error { return visit(ctx, master) })
}

func (s *Store) Setting(ctx context.Context, name string) (string, error) {
	value, err := s.client.Get(ctx, s.keys.Setting(name)).Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return value, unavailable(err)
}

// A swap that go-redis sends twice finds its own value, which counts as done.
var swapScript = redis.NewScript(`
local current = redis.call('GET', KEYS[1]) or ''
if current ~= ARGV[1] and current ~= ARGV[2] then return 0 end
redis.call('SET', KEYS[1], ARGV[2])
return 1`)

func (s *Store) SwapSetting(ctx context.Context, name, old, value string) (bool, error) {
	swapped, err := swapScript.Run(ctx, s.client, []string{s.keys.Setting(name)}, old, value).Bool()
	return swapped, unavailable(err)
}

func (s *Store) PutSetting(ctx context.Context, name, value string) error {
	return unavailable(s.client.Set(ctx, s.keys.Setting(name), value, 0).Err())
}

func (s *Store) Ping(ctx context.Context) error {
	if err := s.health.refusal(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, s.options.Patience)
	defer cancel()
	return unavailable(s.eachMaster(ctx, func(ctx context.Context, master redis.Cmdable) error {
		return master.Ping(ctx).Err()
	}))
}

func (s *Store) Close() error {
	s.lanesMu.Lock()
	defer s.lanesMu.Unlock()
	for _, l := range s.lanes {
		l.reads.Close()
		l.commits.Close()
	}
	if err := s.client.Close(); err != nil {
		return fmt.Errorf("closing Redis: %w", err)
	}
	return nil
}

// IsWrongType reports whether another program has put something other than a string in a user's key.
func IsWrongType(err error) bool { return redis.HasErrorPrefix(err, "WRONGTYPE") }

func unavailable(err error) error {
	return fault.Wrap(fault.Unavailable, "Redis is not available", err)
}
