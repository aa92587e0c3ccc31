package mirror

import (
	"context"
	"slices"
	"time"

	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/fault"
	"streakd/internal/metrics"
	"streakd/internal/store"
	"streakd/internal/store/sqlstore"
)

const (
	// usersPerCatchUp keeps a pipeline of whole lifetimes from holding up other requests.
	usersPerCatchUp = 50
	// catchUpRounds is only reached by a user who is written to in every one of them.
	catchUpRounds = 50
)

// catchUp makes both stores agree on the users, and returns their whole records.
func (s *Store) catchUp(ctx context.Context, users []string) (map[string]*store.Record, error) {
	users = slices.Compact(slices.Sorted(slices.Values(users)))
	metrics.CatchUps.Add(float64(len(users)))
	agreed := make(map[string]*store.Record, len(users))
	for pending := range slices.Chunk(users, usersPerCatchUp) {
		for round := 0; len(pending) > 0; round++ {
			if round == catchUpRounds {
				return nil, fault.New(fault.Unavailable, "the user is being changed too often; try again")
			}
			var err error
			if pending, err = s.catchUpOnce(ctx, pending, agreed); err != nil {
				return nil, err
			}
		}
	}
	return agreed, nil
}

// catchUpOnce returns the users who changed meanwhile. The order of its reads matters: the epoch may only
// vouch for what was read after it, and Redis, read before the database, is ahead only if that lost data.
func (s *Store) catchUpOnce(ctx context.Context, users []string, agreed map[string]*store.Record) (again []string, err error) {
	epoch, err := s.currentEpoch(ctx)
	if err != nil {
		return nil, err
	}
	now := s.now()
	copies, err := s.redis.Read(ctx, users, store.Everything(now))
	if err != nil {
		return nil, err
	}
	states, err := s.database.States(users)
	if err != nil {
		return nil, err
	}

	var saves []*store.Change
	for i := range states {
		record, save := reconcile(&states[i], &copies[i], now)
		record.Head.Epoch = epoch
		if agreed[record.User] = record; save != nil {
			saves = append(saves, save)
		}
	}
	if len(saves) > 0 {
		conflicts, err := s.database.Commit(ctx, saves...)
		if err != nil {
			return nil, err
		}
		again = store.UsersOf(conflicts)
	}

	var repairs []*store.Change
	for i := range copies {
		copied, record := &copies[i], agreed[users[i]]
		erased := states[i].IsErased() && record.Head.Version == states[i].ErasedAt
		if slices.Contains(again, copied.User) || erased && isEmpty(copied) {
			continue
		}
		repairs = append(repairs, &store.Change{Before: copied, After: record, Erase: erased, Keep: true})
	}
	behind, err := s.toRedis(ctx, repairs)
	again = append(again, behind...)
	slices.Sort(again)
	return slices.Compact(again), err
}

// overtaken looks at the database again for the changes that were made to a missing head. Redis's version
// check cannot tell a head that was missing all along from one that was written and erased in the meantime.
func (s *Store) overtaken(changes []*store.Change) (users []string, err error) {
	var created []*store.Change
	for _, change := range changes {
		if change.Before.Head.Version == 0 && change.After.Head.Version != 0 {
			created = append(created, change)
		}
	}
	if len(created) == 0 {
		return nil, nil
	}
	states, err := s.database.States(store.UsersOf(created))
	for i, state := range states {
		if state.Head.Version != created[i].After.Head.Version {
			users = append(users, state.User)
		}
	}
	return users, err
}

// toRedis returns the users whose copy, after the changes, may still differ from the database.
func (s *Store) toRedis(ctx context.Context, changes []*store.Change) (behind []string, err error) {
	conflicts, err := s.redis.Commit(ctx, changes...)
	if err != nil {
		return nil, err
	}
	overtaken, err := s.overtaken(changes)
	return append(store.UsersOf(conflicts), overtaken...), err
}

func isEmpty(r *store.Record) bool {
	return r.Head.Epoch == 0 && r.Head.Version == 0 && r.Days.IsBlank() && len(r.Flags)+len(r.Tags) == 0
}

// reconcile works out the user's true record, and the change that saves it if the database lacks part of it.
func reconcile(state *sqlstore.State, copied *store.Record, now time.Time) (*store.Record, *store.Change) {
	record := state.Clone()
	save := &store.Change{Before: &state.Record, After: &record}

	// The database was lost, restored from a backup or only now added: the copy is all there is.
	ahead := copied.Head.Version > state.Head.Version || state.Head.Version == 0 && len(copied.Flags)+len(copied.Tags) > 0
	if ahead {
		record.Head, record.Flags, record.Tags = copied.Head, copied.Flags, copied.Tags
		save.Entries = openingEntry(&record, &state.Record, now)
	}
	found := ahead
	for i, month := range copied.Days.Months {
		m := copied.Days.First + civil.Month(i)
		known := record.Days.Month(m)
		merged := known
		if ahead {
			merged = month
		}
		merged.Signed = known.Signed | month.Signed&^takenAway(state, copied.Head.Version, m)
		if merged != known {
			*record.Days.Edit(m), found = merged, true
		}
	}
	if !found {
		return &record, nil
	}
	record.Head.Version++
	return &record, save
}

// takenAway is the month's signed bits that the database removed after a copy of this version was made.
func takenAway(state *sqlstore.State, version int64, m civil.Month) uint32 {
	var mask uint32
	if version < state.ClearedAt {
		mask = state.Cleared.Month(m).Signed
	}
	if version < state.ErasedAt {
		mask |= days.Through(min(max(int(state.ErasedThrough-m.First())+1, 0), m.Len()))
	}
	return mask
}

// openingEntry keeps the ledger summing to a wallet that came from Redis without its entries.
func openingEntry(record, known *store.Record, now time.Time) []store.Entry {
	head := &record.Head
	head.Entries = max(head.Entries, known.Head.Entries)
	entry := store.Entry{
		Points:      head.Points - known.Head.Points,
		MakeUpCards: head.MakeUpCards - known.Head.MakeUpCards,
		Freezes:     head.Freezes - known.Head.Freezes,
	}
	if entry == (store.Entry{}) {
		return nil
	}
	head.Entries++
	entry.Number, entry.At, entry.Kind, entry.Reason = head.Entries, now, store.AdjustmentEntry, "balance adopted from Redis"
	return []store.Entry{entry}
}
