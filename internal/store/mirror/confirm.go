package mirror

import (
	"bytes"
	"context"

	"streakd/internal/civil"
	"streakd/internal/metrics"
	"streakd/internal/store"
	"streakd/internal/store/sqlstore"
)

// confirm is catching up for the usual case, in which the epoch rose and nothing was lost: it gives the
// copy the new epoch if it equals the database. It reads only the months that are asked for or that the
// database has, a tenth of the work of a lifetime, and leaves any user who differs to catchUp.
func (s *Store) confirm(ctx context.Context, epoch int64, records []store.Record, months civil.Span) error {
	var doubtful []*store.Record
	var users []string
	for i := range records {
		if head := &records[i].Head; head.Epoch < epoch && head.Version != 0 {
			doubtful, users = append(doubtful, &records[i]), append(users, records[i].User)
		}
	}
	if len(users) == 0 {
		return nil
	}
	states, err := s.database.States(users)
	if err != nil {
		return err
	}
	query := store.Query{Months: months, Flags: true, Tags: true}
	for i := range states {
		query.Months = query.Months.Union(states[i].Days.Span()).Union(states[i].Cleared.Span())
	}
	copies, err := s.redis.Read(ctx, users, query)
	if err != nil {
		return err
	}

	var stamps []*store.Change
	for i := range copies {
		if equal(&states[i], &copies[i]) {
			*doubtful[i] = copies[i]
			doubtful[i].Head.Epoch = epoch
			stamps = append(stamps, &store.Change{Before: &copies[i], After: doubtful[i], Keep: true})
		}
	}
	metrics.CatchUps.Add(float64(len(stamps)))
	// The records are right with or without their stamps, so a Redis that is full still serves reads.
	_, _ = s.redis.Commit(ctx, stamps...)
	return nil
}

func equal(state *sqlstore.State, copied *store.Record) bool {
	head := copied.Head
	head.Epoch, head.Stamp = 0, 0
	for i, month := range copied.Days.Months {
		if month != state.Days.Month(copied.Days.First+civil.Month(i)) {
			return false
		}
	}
	return head == state.Head && bytes.Equal(copied.Flags, state.Flags) && bytes.Equal(copied.Tags, state.Tags)
}
