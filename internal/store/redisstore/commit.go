package redisstore

import (
	"context"
	_ "embed"
	"errors"
	"math/rand/v2"

	"github.com/redis/go-redis/v9"

	"streakd/internal/batch"
	"streakd/internal/layout"
	"streakd/internal/metrics"
	"streakd/internal/store"
)

//go:embed commit.lua
var commitSource string

var (
	commitHash    = redis.NewScript(commitSource).Hash()
	commitBatches = metrics.Batches.WithLabelValues("redis", "commit")

	errOutcomeUnknown = errors.New("the reply to a commit was lost, and the user has changed since")
)

// commit is one run of the script, and what came of it.
type commit struct {
	keys layout.UserKeys
	// args are EVALSHA's, whole.
	args []any
	// head is what the script leaves in the head key.
	head []byte

	// maybeApplied is set once a reply has been lost.
	maybeApplied bool
	conflict     bool
	err          error
}

// sentOnce stops go-redis from sending a command again by itself after a lost reply: the second run would
// find the first one's version, and look like a conflict.
type sentOnce struct{ *redis.Cmd }

func (sentOnce) NoRetry() bool { return true }

func (s *Store) Commit(ctx context.Context, changes ...*store.Change) ([]*store.Change, error) {
	commits := make([]*commit, len(changes))
	for i, change := range changes {
		commits[i] = s.newCommit(change)
	}
	err := dispatch(ctx, s, commits,
		func(i int) layout.UserKeys { return commits[i].keys },
		func(l *lane) *batch.Queue[*commit] { return l.commits })
	if err != nil {
		return nil, unavailable(err)
	}
	var conflicts []*store.Change
	for i, c := range commits {
		if err = c.err; err == nil && changes[i].Erase && !c.conflict {
			err = s.eraseUntagged(ctx, changes[i].Before.User)
		}
		if err != nil {
			return nil, unavailable(err)
		}
		if c.conflict {
			conflicts = append(conflicts, changes[i])
		}
	}
	return conflicts, nil
}

func (s *Store) newCommit(change *store.Change) *commit {
	c := &commit{keys: s.keys.Of(change.Before.User)}
	commands := commandList{user: c.keys, args: make([]any, 0, 16)}
	if change.Erase {
		commands.erase(s.options.Now())
	} else {
		head := change.After.Head
		head.Stamp = int64(rand.Uint32())
		c.head = head.Encode()
		commands.update(change, c.head)
	}
	c.args = append(make([]any, 0, 4+len(commands.keys)+len(commands.args)), "evalsha", commitHash, len(commands.keys))
	c.args = append(c.args, commands.keys...)
	c.args = append(c.args, layout.EncodeVersion(change.Before.Head.Version))
	c.args = append(c.args, commands.args...)
	return c
}

// sendCommits tries a commit again only when Redis lacked the script or the connection broke.
func (s *Store) sendCommits(ctx context.Context, pending []*commit) error {
	const attempts = 3
	for attempt := 0; attempt < attempts && len(pending) > 0 && ctx.Err() == nil; attempt++ {
		commitBatches.Observe(float64(len(pending)))
		pipeline := s.client.Pipeline()
		replies := make([]*redis.Cmd, len(pending))
		for i, c := range pending {
			if attempt > 0 {
				c.args[0], c.args[1] = "eval", commitSource
			}
			replies[i] = redis.NewCmd(ctx, c.args...)
			_ = pipeline.Process(ctx, sentOnce{replies[i]})
		}
		_, _ = pipeline.Exec(ctx)

		var again []*commit
		for i, c := range pending {
			if c.takeReply(replies[i]) {
				again = append(again, c)
			}
		}
		pending = again
	}
	return ctx.Err()
}

func (c *commit) takeReply(reply *redis.Cmd) (again bool) {
	c.err = reply.Err()
	if connectionError(c.err) != nil {
		c.maybeApplied = true
		return true
	}
	if c.err != nil {
		return redis.HasErrorPrefix(c.err, "NOSCRIPT")
	}
	switch current := reply.Val().(type) {
	case int64:
	case string:
		if !c.maybeApplied {
			c.conflict = true
		} else if current != string(c.head) {
			c.err = errOutcomeUnknown
		}
	default:
		c.err = errShortReply
	}
	return false
}
