package calendar

import (
	"context"
	"slices"

	"streakd/internal/store"
)

// Ledger is the part of a store that only a database has.
type Ledger interface {
	Entries(ctx context.Context, user string, before int64, limit int) ([]store.Entry, error)
}

func (u *User) HasLedger() bool { return u.ledger != nil }

// Entries returns up to limit entries that are numbered below before, newest first. Freezes that are spent
// but not yet recorded are among them, under the numbers that they will get.
func (u *User) Entries(ctx context.Context, before int64, limit int) ([]store.Entry, error) {
	var entries []store.Entry
	for _, entry := range slices.Backward(u.change.Entries) {
		if entry.Number < before && len(entries) < limit {
			entries = append(entries, entry)
		}
	}
	stored := u.record.Head.Entries - int64(len(u.change.Entries))
	if len(entries) == limit || stored == 0 {
		return entries, nil
	}
	older, err := u.ledger.Entries(ctx, u.ID(), min(before, stored+1), limit-len(entries))
	return append(entries, older...), err
}
