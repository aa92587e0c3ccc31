package sqlstore

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"streakd/internal/metrics"
	"streakd/internal/store"
)

var (
	commitBatches = metrics.Batches.WithLabelValues("sql", "commit")

	// A row that does not exist cannot be locked, so a new user is a plain insert, which fails if another
	// gateway was first.
	insertUsers      = insertion("streakd_users", "id", "state", false)
	updateUsers      = insertion("streakd_users", "id", "state", true)
	putErasures      = insertion("streakd_erasures", "id", "state", true)
	putReceipts      = insertion("streakd_receipts", "user_id, key_hash", "at_ms, request, result", true)
	insertEntries    = insertion("streakd_ledger", "user_id", entryColumns, false)
	insertDeliveries = insertion("streakd_deliveries", "id", "url, user_id, type, body, due_ms", false)

	erasures = []*statement{
		deletion("streakd_users", "id"), deletion("streakd_ledger", "user_id"),
		deletion("streakd_receipts", "user_id"), deletion("streakd_deliveries", "user_id"),
	}
)

func deletion(table, column string) *statement {
	return &statement{columns: 1, text: func(_ *dialect, rows int) string {
		return "DELETE FROM " + table + " WHERE " + column + " IN (" + list("?", rows) + ")"
	}}
}

type commit struct {
	change   *store.Change
	state    State
	conflict bool
}

func (s *Store) Commit(_ context.Context, changes ...*store.Change) ([]*store.Change, error) {
	commits := make([]*commit, len(changes))
	for i, change := range changes {
		commits[i] = &commit{change: change}
		commits[i].state.User = change.Before.User
	}
	if err := s.commits.Add(commits...).Wait(); err != nil {
		return nil, unavailable(err)
	}
	var conflicts []*store.Change
	for _, c := range commits {
		if c.conflict {
			conflicts = append(conflicts, c.change)
		}
	}
	return conflicts, nil
}

// runCommits puts a whole batch in one transaction, and so under one sync.
func (s *Store) runCommits(ctx context.Context, commits []*commit) error {
	commitBatches.Observe(float64(len(commits)))
	// Gateways that lock rows in the same order do not deadlock.
	slices.SortStableFunc(commits, func(a, b *commit) int { return strings.Compare(a.state.User, b.state.User) })
	states := make([]*State, len(commits))
	for i, c := range commits {
		states[i] = &c.state
	}
	return s.writer.transact(ctx, func(ctx context.Context) error {
		if err := s.writer.load(ctx, lockUsers, states); err != nil {
			return err
		}
		var writes rowWrites
		lastWritten := ""
		for _, c := range commits {
			c.conflict = c.state.Head.Version != c.change.Before.Head.Version || c.state.User == lastWritten
			if !c.conflict {
				lastWritten = c.state.User
				writes.add(&c.state, c.change)
			}
		}
		return writes.flush(ctx, s.writer)
	})
}

// rowWrites gathers the arguments of each statement, row after row.
type rowWrites struct {
	newUsers, users, erased, erasures, entries, receipts, deliveries []any
}

func (w *rowWrites) add(state *State, change *store.Change) {
	hadRow := state.hasRow()
	state.apply(change)
	var user any = []byte(state.User)
	switch {
	case change.Erase:
		w.erased = append(w.erased, user)
		w.erasures = append(w.erasures, []byte(erasureID(state.User)), state.encode())
	case hadRow:
		w.users = append(w.users, user, state.encode())
	default:
		w.newUsers = append(w.newUsers, user, state.encode())
	}
	for i := range change.Entries {
		w.entries = appendEntry(append(w.entries, user), &change.Entries[i])
	}
	if r := change.Receipt; r != nil {
		w.receipts = append(w.receipts, user, r.Key[:], r.At.UnixMilli(), r.Request[:], r.Result)
	}
	for _, e := range change.Events {
		w.deliveries = append(w.deliveries, []byte(e.ID), []byte(e.URL), user, e.Type, e.Body, time.Now().UnixMilli())
	}
}

func (w *rowWrites) flush(ctx context.Context, tx *session) error {
	for _, st := range erasures {
		if err := tx.execRows(ctx, st, w.erased); err != nil {
			return err
		}
	}
	for _, write := range [...]struct {
		*statement
		args []any
	}{
		{putErasures, w.erasures}, {insertUsers, w.newUsers}, {updateUsers, w.users},
		{insertEntries, w.entries}, {putReceipts, w.receipts}, {insertDeliveries, w.deliveries},
	} {
		if err := tx.execRows(ctx, write.statement, write.args); err != nil {
			return err
		}
	}
	return nil
}

// PruneReceipts deletes the receipts that have expired by now. It takes a minute's worth at a time, so that
// writes get their turns in between.
func (s *Store) PruneReceipts(ctx context.Context, now time.Time) error {
	expired := now.Add(-store.ReceiptLifetime).UnixMilli()
	for {
		oldest := expired
		err := s.query(ctx, func(rows *sql.Rows) error { return rows.Scan(&oldest) },
			"SELECT at_ms FROM streakd_receipts ORDER BY at_ms LIMIT 1")
		if err != nil || oldest >= expired {
			return err
		}
		err = s.write(ctx, func(ctx context.Context, tx *session) error {
			return tx.exec(ctx, "DELETE FROM streakd_receipts WHERE at_ms < ?", min(expired, oldest+time.Minute.Milliseconds()))
		})
		if err != nil {
			return err
		}
	}
}
