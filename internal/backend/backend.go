// Package backend puts together the store that the command line asks for, and refuses a Redis that would
// give wrong answers. It is the only package that knows all the stores.
package backend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"streakd/internal/calendar"
	"streakd/internal/layout"
	"streakd/internal/migration"
	"streakd/internal/report"
	"streakd/internal/store"
	"streakd/internal/store/mirror"
	"streakd/internal/store/redisstore"
	"streakd/internal/store/sqlstore"
)

// A gateway gives up on Redis soon enough to answer within two seconds. A command would rather wait.
const (
	redisPatience    = 1500 * time.Millisecond
	databasePatience = 5 * time.Second
	commandPatience  = time.Minute
)

type Options struct {
	DataDir, RedisURL, DatabaseURL, KeyPrefix string
	Now                                       func() time.Time

	// Serving is true for a gateway, and false for a command.
	Serving bool
	// ZoneUnknown refuses a Redis that has another program's keys, since their dates are in some zone.
	ZoneUnknown bool
	// Adopting takes over a Redis that has another owner, and lets untagged keys pass.
	Adopting bool
}

// Keys spells keys as the Redis in the options has them.
func (o Options) Keys() layout.Keys {
	return layout.Keys{Prefix: o.KeyPrefix, Tagged: redisstore.IsCluster(o.RedisURL)}
}

// Backend is the store, and those of its parts that exist.
type Backend struct {
	store.Store
	Database *sqlstore.Store
	redis    *redisstore.Store
	mirror   *mirror.Store

	options Options
	// unsaved is true when Redis was found to have users whom the database has not seen.
	unsaved bool
}

func Open(ctx context.Context, options Options) (*Backend, error) {
	if options.DatabaseURL == redisstore.NoDatabase && options.RedisURL == "" {
		return nil, errors.New("--database none needs --redis: there would be nowhere to keep anything")
	}
	b := &Backend{options: options}
	if options.DatabaseURL != redisstore.NoDatabase {
		database, err := OpenDatabase(ctx, options)
		if err != nil {
			return nil, err
		}
		b.Store, b.Database = database, database
	}
	if err := b.openRedis(ctx); err != nil {
		if b.redis != nil {
			_ = b.redis.Close()
		}
		if b.Database != nil {
			_ = b.Database.Close()
		}
		return nil, fmt.Errorf("--redis: %w", err)
	}
	return b, nil
}

func (o Options) patience(serving time.Duration) time.Duration {
	if o.Serving {
		return serving
	}
	return commandPatience
}

// OpenDatabase is for work that has nothing to do with users' records, and so with Redis.
func OpenDatabase(ctx context.Context, o Options) (*sqlstore.Store, error) {
	if o.DatabaseURL == "" {
		if err := os.MkdirAll(o.DataDir, 0o700); err != nil {
			return nil, fmt.Errorf("--data-dir: %w", err)
		}
	}
	database, err := sqlstore.Open(ctx, sqlstore.Options{
		URL: o.DatabaseURL, File: filepath.Join(o.DataDir, "streakd.db"), Patience: o.patience(databasePatience),
	})
	if err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	return database, nil
}

func (b *Backend) openRedis(ctx context.Context) (err error) {
	o := b.options
	if o.RedisURL == "" {
		return nil
	}
	b.redis, err = redisstore.Open(ctx, redisstore.Options{URL: o.RedisURL, Prefix: o.KeyPrefix, Patience: o.patience(redisPatience), Now: o.Now})
	if err != nil {
		return err
	}
	owner := redisstore.NoDatabase
	if b.Database == nil {
		b.Store = b.redis
	} else {
		owner = b.Database.ID()
	}
	if err := b.checkForeignKeys(ctx); err != nil {
		return err
	}
	if err := b.redis.Claim(ctx, owner, o.Adopting); err != nil {
		return err
	}
	if b.Database != nil {
		if b.mirror, err = mirror.New(ctx, b.Database, b.redis, o.Now); err != nil {
			return err
		}
		b.Store = b.mirror
		if err := b.mirror.CopySetting(ctx, migration.Setting); err != nil {
			return err
		}
	}
	if b.unsaved {
		_, err = b.SwapSetting(ctx, foreignSetting, "", "yes")
	}
	return err
}

// Calendar records the settings' layout, or refuses it, and returns the service that stands on the store.
func (b *Backend) Calendar(ctx context.Context, settings *calendar.Settings) (_ *calendar.Service, err error) {
	if settings.Generation, err = migration.Register(ctx, b.Store, settings.Layout); err != nil {
		return nil, err
	}
	var ledger calendar.Ledger
	if b.Database != nil {
		ledger = b.Database
	}
	return calendar.NewService(b.Store, ledger, settings, b.options.Now), nil
}

func (b *Backend) Reports(service *calendar.Service) *report.Service {
	if b.Database == nil {
		return report.NewService(service, nil)
	}
	return report.NewService(service, b.Database.Scan)
}

// Recheck is for a gateway to call every second.
func (b *Backend) Recheck(ctx context.Context) {
	if b.mirror != nil {
		b.mirror.Recheck(ctx)
	} else if b.redis != nil {
		b.redis.Recheck(ctx, redisstore.NoDatabase)
	}
}

func (b *Backend) Close() error {
	var err error
	if b.redis == nil && !b.options.Serving {
		// Gateways may be reading this database through a Redis that the command was not told of.
		_, err = b.Database.RaiseEpoch(context.Background(), 0)
	}
	return errors.Join(err, b.Store.Close())
}
