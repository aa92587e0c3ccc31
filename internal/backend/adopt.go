package backend

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"time"

	"golang.org/x/time/rate"

	"streakd/internal/migration"
	"streakd/internal/store/redisstore"
)

const (
	// foreignSetting remembers that another program's keys were found, after their users have got heads.
	foreignSetting = "foreign"
	// untaggedSetting says that a cluster's untagged keys have been copied.
	untaggedSetting = "untagged"

	// pagesAtRestart bounds the search in a Redis that was searched whole when it was first paired.
	pagesAtRestart = 20
)

// checkForeignKeys writes nothing, so a start that it refuses leaves no trace in Redis.
func (b *Backend) checkForeignKeys(ctx context.Context) error {
	owner, err := b.redis.Owner(ctx)
	if err != nil {
		return err
	}
	pages := pagesAtRestart
	if owner == "" {
		pages = math.MaxInt
	}
	found, err := b.redis.FindForeign(ctx, pages)
	earlier, earlierErr := b.Setting(ctx, foreignSetting)
	copied, copiedErr := b.Setting(ctx, untaggedSetting)
	if err := errors.Join(err, earlierErr, copiedErr); err != nil {
		return err
	}
	b.unsaved = found.InPlace || found.Untagged && copied == ""
	if found.Untagged && copied == "" && !b.options.Adopting {
		return errors.New("the cluster has month keys without a {hash tag}, which cannot be served in place; " +
			"run `streakd adopt` with these flags to copy them")
	}
	if (b.unsaved || earlier != "") && b.options.ZoneUnknown {
		return errors.New("it has month keys that another service wrote, in that server's time zone; " +
			"name the zone with --time-zone or calendar.timeZone (UTC, if that is what it was)")
	}
	return nil
}

// Adopt copies a cluster's untagged keys to tagged ones, and then all that is only in Redis to the database.
func (b *Backend) Adopt(ctx context.Context, progress func(keys int)) error {
	if b.redis == nil {
		return errors.New("there is nothing to adopt without --redis")
	}
	if b.redis.Keys().Tagged {
		if err := b.copyUntagged(ctx, progress); err != nil {
			return err
		}
	}
	if b.mirror == nil {
		return nil
	}
	// The users' flags mean nothing without the layout that they were written in.
	for _, name := range []string{migration.Setting, foreignSetting} {
		value, err := b.redis.Setting(ctx, name)
		if err == nil && value != "" {
			_, err = b.Database.SwapSetting(ctx, name, "", value)
		}
		if err != nil {
			return err
		}
	}
	return b.mirror.Adopt(ctx, progress)
}

func (b *Backend) copyUntagged(ctx context.Context, progress func(keys int)) error {
	err := b.redis.Scan(ctx, nil, func(page *redisstore.Page) error {
		progress(len(page.Untagged))
		return b.redis.CopyUntagged(ctx, page.Untagged)
	})
	if err == nil {
		_, err = b.SwapSetting(ctx, untaggedSetting, "", "copied")
	}
	return err
}

// AdoptInBackground returns when the keys found in place are in the database, or ctx has ended.
func (b *Backend) AdoptInBackground(ctx context.Context) {
	if b.mirror == nil {
		return
	}
	for {
		err := b.adoptIfNeeded(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		slog.Warn("copying keys from Redis to the database failed, and will go on shortly", "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(5 * time.Second):
		}
	}
}

func (b *Backend) adoptIfNeeded(ctx context.Context) error {
	foreign, err := b.Setting(ctx, foreignSetting)
	if err != nil || foreign == "" {
		return err
	}
	if done, err := b.mirror.Adopted(ctx); err != nil || done && !b.unsaved {
		return err
	}
	total, sometimes := 0, rate.Sometimes{Interval: 5 * time.Second}
	err = b.mirror.Adopt(ctx, func(keys int) {
		total += keys
		sometimes.Do(func() { slog.Info("copying keys found in Redis to the database", "keys", total) })
	})
	if err == nil {
		slog.Info("the keys found in Redis are in the database", "keys", total)
	}
	return err
}
