package transfer

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"streakd/internal/calendar"
	"streakd/internal/layout"
	"streakd/internal/store"
	"streakd/internal/transfer/backup"
)

// fate is what a backup's user meets in the store.
type fate int

const (
	// unchanged: the store has all that the backup has.
	unchanged fate = iota
	// restorable: the backup can be laid over the store with nothing of either lost.
	restorable
	// diverged: each has its own wallet, zone, flags or tags. Nothing tells whether one wallet grew from
	// the other, so adding them could pay twice, and choosing one could take rewards away.
	diverged
	// erased: the backup would bring back what an erasure removed.
	erased
)

// overlay is a backup's user, set against the stored one.
type overlay struct {
	backup.Row
	fate    fate
	change  *store.Change
	newDays int
}

func (r *restorer) overlays(ctx context.Context, rows []backup.Row) ([]overlay, error) {
	users := make([]string, len(rows))
	for i, row := range rows {
		users[i] = row.User.User
	}
	stored, err := r.Store.Read(ctx, users, store.Everything(r.Calendar.Now()))
	if err != nil {
		return nil, err
	}
	overlays := make([]overlay, len(rows))
	for i, row := range rows {
		overlays[i] = lay(row, &stored[i], r.Calendar.Settings().Generation)
	}
	if r.Database == nil || r.RestoreErased {
		return overlays, nil
	}
	return overlays, r.findErased(overlays)
}

func lay(row backup.Row, stored *store.Record, generation int) overlay {
	arriving, after := row.User, stored.Clone()
	o := overlay{Row: row, fate: restorable, change: &store.Change{Before: stored, After: &after}}
	var daysChanged bool
	o.newDays, daysChanged = calendar.Unite(&after.Days, arriving.Days)
	switch {
	case backup.Account(stored.Head) == backup.Account(arriving.Head) && sameBits(stored.Flags, arriving.Flags) && sameBits(stored.Tags, arriving.Tags):
		after.Head.SettledThrough = max(stored.Head.SettledThrough, arriving.Head.SettledThrough)
		if !daysChanged {
			o.fate = unchanged
		}
	case backup.Account(stored.Head) == layout.Head{} && len(stored.Flags)+len(stored.Tags) == 0:
		after.Head, after.Flags, after.Tags, o.change.Entries = arriving.Head, arriving.Flags, arriving.Tags, arriving.Ledger
		after.Head.Epoch, after.Head.Generation = stored.Head.Epoch, generation
	default:
		o.fate = diverged
	}
	after.Head.Version = stored.Head.Version + 1
	return o
}

// sameBits knows that a string of bits reads as zero past its end.
func sameBits(a, b []byte) bool {
	return bytes.Equal(bytes.TrimRight(a, "\x00"), bytes.TrimRight(b, "\x00"))
}

func (r *restorer) findErased(overlays []overlay) error {
	var users []string
	var suspects []*overlay
	for i := range overlays {
		if o := &overlays[i]; o.fate != unchanged && o.change.Before.Head.Version != 0 {
			users, suspects = append(users, o.User.User), append(suspects, o)
		}
	}
	if len(users) == 0 {
		return nil
	}
	states, err := r.Database.States(users)
	for i := range states {
		if states[i].ErasedAt != 0 {
			suspects[i].fate = erased
		}
	}
	return err
}

// differences names what the store has instead of the backup's.
func (o *overlay) differences() string {
	stored, arriving := o.change.Before, o.User
	var parts []string
	note := func(differs bool, part string) {
		if differs {
			parts = append(parts, part)
		}
	}
	wallet := func(h *layout.Head) string {
		return fmt.Sprintf("points %d, make-up cards %d, freezes %d", h.Points, h.MakeUpCards, h.Freezes)
	}
	ours, theirs := &stored.Head, &arriving.Head
	note(wallet(ours) != wallet(theirs), fmt.Sprintf("wallet (%s; the backup has %s)", wallet(ours), wallet(theirs)))
	note(ours.Entries != theirs.Entries, "ledger")
	note(ours.LastSignIn != theirs.LastSignIn, "last sign-in")
	note(ours.Zone != theirs.Zone || ours.ZoneChangedAt != theirs.ZoneChangedAt, "zone")
	note(!sameBits(stored.Flags, arriving.Flags), "flags")
	note(!sameBits(stored.Tags, arriving.Tags), "tags")
	return strings.Join(parts, ", ")
}

// balanceLedger keeps the ledger summing to a wallet that comes without its entries. The entry stands in for
// the missing ones under the last of their numbers, so that the head stays as the backup has it.
func balanceLedger(u *backup.User, now time.Time) {
	opening := store.Entry{Points: u.Head.Points, MakeUpCards: u.Head.MakeUpCards, Freezes: u.Head.Freezes}
	var last int64
	for _, e := range u.Ledger {
		opening.Points, opening.MakeUpCards, opening.Freezes = opening.Points-e.Points, opening.MakeUpCards-e.MakeUpCards, opening.Freezes-e.Freezes
		last = e.Number
	}
	if opening == (store.Entry{}) {
		return
	}
	u.Head.Entries = max(u.Head.Entries, last+1)
	opening.Number, opening.At, opening.Kind, opening.Reason = u.Head.Entries, now, store.AdjustmentEntry, "balance restored from a backup"
	u.Ledger = append(u.Ledger, opening)
}
