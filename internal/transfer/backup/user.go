package backup

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"streakd/internal/layout"
	"streakd/internal/store"
)

var entryKinds = []store.EntryKind{store.RewardEntry, store.MakeUpEntry, store.FreezeSpentEntry, store.AdjustmentEntry, store.RepairEntry}

// user checks the line, since a store would cut a value that is too wide without a word.
func (l *bodyLine) user(target Target) (*User, error) {
	if !layout.ValidUser(l.User) {
		return nil, fmt.Errorf("an id must be 1 to %d bytes", layout.MaxUserBytes)
	}
	u := &User{Record: store.Record{User: l.User}}
	var err error
	if u.Head, err = l.head(target); err != nil {
		return nil, err
	}
	if u.Days, err = parseDays(l.Days, target.Horizon); err != nil {
		return nil, err
	}
	for name, values := range l.Flags {
		if u.Flags, err = place(u.Flags, target.Placement.Flags, name, values); err != nil {
			return nil, fmt.Errorf("the flag %w", err)
		}
	}
	for _, name := range l.Tags {
		if u.Tags, err = place(u.Tags, target.Placement.Tags, name, []int64{1}); err != nil {
			return nil, fmt.Errorf("the tag %w", err)
		}
	}
	u.Ledger, err = l.ledger()
	return u, err
}

func (l *bodyLine) head(target Target) (layout.Head, error) {
	head := layout.Head{
		Zone: l.Zone, LastSignIn: l.LastSignIn, SettledThrough: l.SettledThrough, Entries: l.LastEntry,
		Points: l.Wallet.Points, MakeUpCards: l.Wallet.MakeUpCards, Freezes: l.Wallet.Freezes,
	}
	if !l.ZoneChangedAt.IsZero() {
		head.ZoneChangedAt = l.ZoneChangedAt.Unix()
	}
	if latest := max(l.LastSignIn, l.SettledThrough); latest > target.Horizon.Last() {
		return head, fmt.Errorf("%s is too far in the future: check this machine's clock", latest)
	}
	err := cmp.Or(
		within("points", head.Points, 0, layout.MaxPoints),
		within("makeUpCards", int64(head.MakeUpCards), 0, layout.MaxMakeUpCards),
		within("freezes", int64(head.Freezes), 0, layout.MaxFreezes),
		within("lastEntry", head.Entries, 0, math.MaxInt32),
		within("zoneChangedAt, in Unix seconds,", head.ZoneChangedAt, 0, layout.LastStoredDate.Midnight().Unix()),
	)
	if err == nil && l.Zone != "" {
		err = target.CheckZone(l.Zone)
	}
	return head, err
}

func (l *bodyLine) ledger() ([]store.Entry, error) {
	entries := make([]store.Entry, len(l.Ledger))
	var previous int64
	for i, e := range l.Ledger {
		switch {
		case e.Number <= previous || e.Number > l.LastEntry:
			return nil, fmt.Errorf("ledger entry %d is out of place: the numbers must rise from 1 to lastEntry, which is %d", e.Number, l.LastEntry)
		case !slices.Contains(entryKinds, e.Kind):
			return nil, fmt.Errorf("ledger entry %d has the kind %.40q, which is none of %s", e.Number, e.Kind, entryKinds)
		case e.At.IsZero():
			return nil, fmt.Errorf(`ledger entry %d has no "at"`, e.Number)
		}
		err := cmp.Or(
			within("points", e.Points, -layout.MaxPoints, layout.MaxPoints),
			within("makeUpCards", int64(e.MakeUpCards), -layout.MaxMakeUpCards, layout.MaxMakeUpCards),
			within("freezes", int64(e.Freezes), -layout.MaxFreezes, layout.MaxFreezes),
		)
		if err != nil {
			return nil, fmt.Errorf("ledger entry %d: %w", e.Number, err)
		}
		entries[i], previous = store.Entry(e), e.Number
	}
	return entries, nil
}

func within(name string, value, low, high int64) error {
	if value < low || value > high {
		return fmt.Errorf("%s is %d, and must be from %d to %d", name, value, low, high)
	}
	return nil
}
