package mirror

import (
	"context"
	"encoding/json"

	"streakd/internal/store"
	"streakd/internal/store/redisstore"
)

// adoptionSetting holds the cursors of a pass that is under way, or adoptionDone.
const (
	adoptionSetting = "adoption"
	adoptionDone    = "done"
)

// Adopted reports whether the last pass over Redis ran to its end.
func (s *Store) Adopted(ctx context.Context) (bool, error) {
	progress, err := s.database.Setting(ctx, adoptionSetting)
	return progress == adoptionDone, err
}

// Adopt copies to the database what is only in Redis, by reading every user there: a read catches up each
// one who has not been in this epoch. A pass that was cut short goes on where it stopped.
func (s *Store) Adopt(ctx context.Context, progress func(keys int)) error {
	saved, err := s.database.Setting(ctx, adoptionSetting)
	if err != nil {
		return err
	}
	var cursors redisstore.Cursors
	if saved != "" && saved != adoptionDone {
		if err := json.Unmarshal([]byte(saved), &cursors); err != nil {
			return err
		}
	}
	// Losing the swap means that another gateway is making the same pass, and is saving its own place.
	save := func(value string) error {
		swapped, err := s.database.SwapSetting(ctx, adoptionSetting, saved, value)
		if swapped {
			saved = value
		}
		return err
	}
	err = s.redis.Scan(ctx, cursors, func(page *redisstore.Page) error {
		if len(page.Keys) == 0 {
			return nil
		}
		if _, err := s.Read(ctx, page.Users(), store.Query{Months: store.NoMonths}); err != nil {
			return err
		}
		progress(len(page.Keys))
		resume, err := json.Marshal(page.Resume)
		if err != nil {
			return err
		}
		return save(string(resume))
	})
	if err != nil {
		return err
	}
	if saved, err = s.database.Setting(ctx, adoptionSetting); err != nil {
		return err
	}
	return save(adoptionDone)
}
