// Package mirror is the store in which a database decides and Redis is its copy. It owns the healing: a
// copy that is missing, or from an older epoch, is caught up before it is used. It knows no rules.
package mirror

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"streakd/internal/store"
	"streakd/internal/store/redisstore"
	"streakd/internal/store/sqlstore"
)

type Store struct {
	database *sqlstore.Store
	redis    *redisstore.Store
	now      func() time.Time

	epoch atomic.Int64
	// answered is Redis's count of upheavals as it stood when the epoch was last raised.
	answered atomic.Uint64
	// unsure is set when a write failed that the database may have. Nobody was told that it happened, so
	// reads need not wait for the new epoch, and go on while the database is down.
	unsure atomic.Bool
	// copyFailed has the next read try for that epoch once, so that a working database shows the write at once.
	copyFailed atomic.Bool
	raising    singleflight.Group

	listed atomic.Bool
}

// New takes over both stores; Redis must already be claimed for the database. It raises the epoch, because
// the gateway before this one may have died between a commit and its copy.
func New(ctx context.Context, database *sqlstore.Store, redis *redisstore.Store, now func() time.Time) (*Store, error) {
	s := &Store{database: database, redis: redis, now: now}
	noted, err := redis.Setting(ctx, epochSetting)
	if err != nil {
		return nil, err
	}
	epoch, _ := strconv.ParseInt(noted, 10, 64)
	s.learnEpoch(epoch)
	return s, s.raiseEpoch(ctx)
}

func (s *Store) Read(ctx context.Context, users []string, query store.Query) ([]store.Record, error) {
	fromRedis := query
	fromRedis.Receipt = nil
	records, err := s.redis.Read(ctx, users, fromRedis)
	if err != nil {
		return nil, err
	}
	// Asked after the read, which may itself have been the first to meet a new master.
	epoch, err := s.currentEpoch(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.confirm(ctx, epoch, records, query.Months); err != nil {
		return nil, err
	}
	if err := s.refresh(ctx, records, func(r *store.Record) bool { return r.Head.Epoch < epoch }); err != nil || query.Receipt == nil {
		return records, err
	}
	if err := s.database.AddReceipts(ctx, records, query); err != nil {
		return nil, err
	}
	// A write is sent again when it failed, perhaps at the copy; its answer must show that it happened.
	return records, s.refresh(ctx, records, func(r *store.Record) bool { return r.Receipt != nil })
}

// refresh replaces the doubtful records with ones that are caught up.
func (s *Store) refresh(ctx context.Context, records []store.Record, doubtful func(*store.Record) bool) error {
	var users []string
	for i := range records {
		if doubtful(&records[i]) {
			users = append(users, records[i].User)
		}
	}
	if len(users) == 0 {
		return nil
	}
	fresh, err := s.catchUp(ctx, users)
	if err != nil {
		return err
	}
	for i := range records {
		if record := fresh[records[i].User]; record != nil {
			receipt := records[i].Receipt
			records[i] = *record
			records[i].Receipt = receipt
		}
	}
	return nil
}

// Commit acknowledges a change only when Redis has it too, so that no later read can miss it.
func (s *Store) Commit(ctx context.Context, changes ...*store.Change) ([]*store.Change, error) {
	// A caller that hangs up must not stop the copy of what is already committed.
	ctx = context.WithoutCancel(ctx)
	conflicts, err := s.database.Commit(ctx, changes...)
	if err != nil {
		s.unsure.Store(true)
		return nil, err
	}
	if err := s.copy(ctx, changes, conflicts); err != nil {
		s.unsure.Store(true)
		s.copyFailed.Store(true)
		return nil, err
	}
	return conflicts, nil
}

// copy sends the committed changes to Redis, and catches up each user whom either store found changed.
func (s *Store) copy(ctx context.Context, changes, conflicts []*store.Change) error {
	behind := store.UsersOf(conflicts)
	copies := make([]*store.Change, 0, len(changes))
	for _, change := range changes {
		if len(conflicts) > 0 && conflicts[0] == change {
			conflicts = conflicts[1:]
		} else {
			copies = append(copies, &store.Change{Before: change.Before, After: change.After, Erase: change.Erase})
		}
	}
	missed, err := s.toRedis(ctx, copies)
	if behind = append(behind, missed...); err == nil && len(behind) > 0 {
		_, err = s.catchUp(ctx, behind)
	}
	return err
}

// Users first adopts what is only in Redis, so that the database's list is complete. It does so once, since
// a command that lists the users several times would spend most of its time on that.
func (s *Store) Users(ctx context.Context, visit func(users []string) error) error {
	if !s.listed.Load() {
		if err := s.Adopt(ctx, func(int) {}); err != nil {
			return err
		}
		s.listed.Store(true)
	}
	return s.database.Users(ctx, visit)
}

func (s *Store) Setting(ctx context.Context, name string) (string, error) {
	return s.database.Setting(ctx, name)
}

// SwapSetting leaves a copy in Redis, for the day when `streakd adopt` has nothing else to go by.
func (s *Store) SwapSetting(ctx context.Context, name, old, value string) (bool, error) {
	swapped, err := s.database.SwapSetting(ctx, name, old, value)
	if swapped {
		err = s.redis.PutSetting(ctx, name, value)
	}
	return swapped, err
}

// CopySetting renews that copy, in a Redis that is new or was emptied.
func (s *Store) CopySetting(ctx context.Context, name string) error {
	value, err := s.database.Setting(ctx, name)
	if err != nil || value == "" {
		return err
	}
	return s.redis.PutSetting(ctx, name, value)
}

func (s *Store) Ping(ctx context.Context) error {
	if err := s.redis.Ping(ctx); err != nil {
		return err
	}
	return s.database.Ping(ctx)
}

func (s *Store) Close() error {
	var err error
	if s.owesEpoch() {
		err = s.raiseEpoch(context.Background())
	}
	return errors.Join(err, s.redis.Close(), s.database.Close())
}
