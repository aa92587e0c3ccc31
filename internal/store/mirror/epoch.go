package mirror

import (
	"context"
	"log/slog"
	"strconv"
	"time"
)

func (s *Store) owesEpoch() bool { return s.unsure.Load() || s.answered.Load() < s.redis.Upheavals() }

// currentEpoch does not return until every upheaval so far has been answered with a new epoch.
func (s *Store) currentEpoch(ctx context.Context) (int64, error) {
	if s.copyFailed.Load() {
		_ = s.raiseEpoch(ctx)
	}
	for seen := s.redis.Upheavals(); s.answered.Load() < seen; {
		if err := s.raiseEpoch(ctx); err != nil {
			return 0, err
		}
	}
	return s.epoch.Load(), nil
}

func (s *Store) raiseEpoch(ctx context.Context) error {
	_, err, _ := s.raising.Do("", func() (any, error) {
		s.copyFailed.Store(false)
		upheavals, unsure := s.redis.Upheavals(), s.unsure.Swap(false)
		epoch, err := s.database.RaiseEpoch(context.WithoutCancel(ctx), s.epoch.Load())
		if err != nil {
			s.unsure.CompareAndSwap(false, unsure)
			return nil, err
		}
		s.learnEpoch(epoch)
		s.answered.Store(upheavals)
		s.noteEpoch(ctx, epoch)
		return nil, nil
	})
	return err
}

// epochSetting, in Redis, tells a database that takes over how high the heads' epochs go.
const epochSetting = "epoch"

// noteEpoch does not wait long, since a Redis that is down is a common reason for a new epoch.
func (s *Store) noteEpoch(ctx context.Context, epoch int64) {
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	_ = s.redis.PutSetting(ctx, epochSetting, strconv.FormatInt(epoch, 10))
}

func (s *Store) learnEpoch(epoch int64) {
	for known := s.epoch.Load(); epoch > known && !s.epoch.CompareAndSwap(known, epoch); {
		known = s.epoch.Load()
	}
}

// Recheck is to be called every second or so. It raises the epoch if this gateway has doubts, and else
// learns whether another gateway has raised it.
func (s *Store) Recheck(ctx context.Context) {
	s.redis.Recheck(ctx, s.database.ID())
	if s.owesEpoch() {
		if s.raiseEpoch(ctx) == nil {
			slog.Info("Redis may be behind; each user will be caught up from the database", "epoch", s.epoch.Load())
		}
	} else if epoch, err := s.database.Epoch(ctx); err == nil {
		s.learnEpoch(epoch)
	}
}
