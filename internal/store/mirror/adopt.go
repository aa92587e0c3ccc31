package mirror

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"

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

// Adopt copies to the database what is only in Redis. A pass that was cut short goes on where it stopped.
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
		if err := s.adoptPage(ctx, page); err != nil {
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

// adoptPage catches up the users of whom the database lacks a month key's bits, or a head's version.
// A user's keys come on many pages, and only the first then costs the read of a lifetime.
func (s *Store) adoptPage(ctx context.Context, page *redisstore.Page) error {
	signed, err := s.redis.ReadMonths(ctx, page.Keys)
	if err != nil {
		return err
	}
	users := page.Users()
	heads, err := s.redis.Read(ctx, users, store.Query{Months: store.NoMonths})
	if err != nil {
		return err
	}
	states, err := s.database.States(users)
	if err != nil {
		return err
	}
	var lacking []string
	for i, key := range page.Keys {
		user, _ := slices.BinarySearch(users, key.User)
		state, version := &states[user], heads[user].Head.Version
		if version != state.Head.Version || version == 0 && !key.IsMonth || signed[i]&^state.Days.Month(key.Month).Signed != 0 {
			lacking = append(lacking, key.User)
		}
	}
	if _, err = s.catchUp(ctx, lacking); !redisstore.IsWrongType(err) {
		return err
	}
	for _, user := range lacking {
		if _, err := s.catchUp(ctx, []string{user}); redisstore.IsWrongType(err) {
			slog.Warn("a user cannot be served, because one of its keys in Redis is not a string", "user", user)
		} else if err != nil {
			return err
		}
	}
	return nil
}
