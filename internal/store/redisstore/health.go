package redisstore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"streakd/internal/fault"
)

// Format is the version of the keys and records that this build reads and writes.
const Format = 1

// NoDatabase is the owner of a Redis that is the only store.
const NoDatabase = "none"

const (
	ownerSetting  = "owner"
	formatSetting = "format"
)

// unfitError says why a Redis that answers must not be used.
type unfitError struct {
	// summary is safe to show to a client; advice is for the operator.
	summary, advice string
}

func (e *unfitError) Error() string { return e.summary + ": " + e.advice }

// health is what is known about the servers, as opposed to the users on them.
type health struct {
	mu sync.Mutex
	// masters has every run and line of replication that was seen as a master.
	masters   map[string]bool
	upheavals atomic.Uint64
	unfit     atomic.Pointer[unfitError]
}

func (h *health) refusal() error {
	if unfit := h.unfit.Load(); unfit != nil {
		return &fault.Error{Code: fault.Unavailable, Message: unfit.summary, Cause: errors.New(unfit.advice)}
	}
	return nil
}

// Upheavals grows whenever Redis may have lost writes: a master restarted or was replaced, or was flushed.
// A new master is counted before any reply from it is returned.
func (s *Store) Upheavals() uint64 { return s.health.upheavals.Load() }

// serverInfo is the answer to INFO.
type serverInfo string

func (info serverInfo) value(name string) string {
	_, rest, _ := strings.Cut(string(info), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

func (s *Store) onConnect(ctx context.Context, conn *redis.Conn) error {
	info, err := conn.Info(ctx).Result()
	s.noteMaster(serverInfo(info))
	return err
}

func (s *Store) noteMaster(info serverInfo) {
	if info.value("role") != "master" {
		return
	}
	// A failover and a failback leave run_id alone, but change master_replid.
	identity := info.value("run_id") + info.value("master_replid")
	s.health.mu.Lock()
	defer s.health.mu.Unlock()
	if !s.health.masters[identity] {
		s.health.masters[identity] = true
		s.health.upheavals.Add(1)
	}
}

func (s *Store) inspectMasters(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.options.Patience)
	defer cancel()
	return s.eachMaster(ctx, func(ctx context.Context, master redis.Cmdable) error {
		text, err := master.Info(ctx).Result()
		if err != nil {
			return unavailable(err)
		}
		info := serverInfo(text)
		s.noteMaster(info)
		switch policy := info.value("maxmemory_policy"); {
		case strings.HasPrefix(policy, "allkeys-") && info.value("maxmemory") != "0":
			return &unfitError{"Redis may evict calendars", fmt.Sprintf(
				"its maxmemory-policy is %s and it has a memory limit; set the policy to noeviction", policy)}
		case s.cluster == nil && info.value("cluster_enabled") == "1":
			return &unfitError{"Redis is a cluster", "start its URL with redis+cluster://"}
		case info.value("redis_mode") == "sentinel" || info.value("server_mode") == "sentinel":
			return &unfitError{"Redis is a sentinel", "write its URL as redis+sentinel://HOST:PORT?master_name=NAME"}
		case info.value("role") == "slave":
			return &unfitError{"Redis is a replica", "give the URL of its master, or of its sentinels"}
		}
		return nil
	})
}

// Owner is the id of the database that this Redis belongs to, NoDatabase, or empty for a new Redis.
func (s *Store) Owner(ctx context.Context) (string, error) { return s.Setting(ctx, ownerSetting) }

// Claim pairs an unowned Redis with the owner. It refuses one that has another, unless told to take it over.
func (s *Store) Claim(ctx context.Context, owner string, takeOver bool) error {
	format, err := s.settingOr(ctx, formatSetting, strconv.Itoa(Format))
	if err != nil {
		return err
	}
	if n, err := strconv.Atoi(format); err != nil || n > Format {
		return &unfitError{"Redis holds a newer format", fmt.Sprintf(
			"it has format %s and this streakd reads up to %d; upgrade streakd", format, Format)}
	}
	current, err := s.settingOr(ctx, ownerSetting, owner)
	switch {
	case err != nil || current == owner:
		return err
	case takeOver:
		return s.PutSetting(ctx, ownerSetting, owner)
	case current == NoDatabase:
		return &unfitError{"Redis is in use without a database", "start with --database none, or stop " +
			"every gateway and run `streakd adopt` with these flags to copy it into this database"}
	default:
		return &unfitError{"Redis belongs to another database", "give every gateway the same --database " +
			"(mysql:// or postgres:// for several machines), or use another --key-prefix; if that database " +
			"is lost, run `streakd adopt` with these flags to pair Redis anew"}
	}
}

// settingOr first gives the setting a value if it has none, which also means that Redis was emptied.
func (s *Store) settingOr(ctx context.Context, name, initial string) (string, error) {
	value, err := s.Setting(ctx, name)
	if err != nil || value != "" {
		return value, err
	}
	s.health.upheavals.Add(1)
	if _, err := s.SwapSetting(ctx, name, "", initial); err != nil {
		return "", err
	}
	return s.Setting(ctx, name)
}

// Recheck repeats the checks of Open and Claim. While one fails, reads and commits are refused.
func (s *Store) Recheck(ctx context.Context, owner string) {
	ctx, cancel := context.WithTimeout(ctx, s.options.Patience)
	defer cancel()
	err := s.inspectMasters(ctx)
	if err == nil {
		err = s.Claim(ctx, owner, false)
	}
	// A Redis that does not answer says nothing either way, and requests find that out for themselves.
	if unfit, _ := errors.AsType[*unfitError](err); unfit != nil || err == nil {
		if previous := s.health.unfit.Swap(unfit); previous == nil && unfit != nil {
			slog.Error("refusing to use Redis", "error", unfit)
		}
	}
}
