package sqlstore

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"time"

	"streakd/internal/metrics"
	"streakd/internal/store"
)

var (
	readBatches = metrics.Batches.WithLabelValues("sql", "read")

	selectUsers    = selectStates("streakd_users", false)
	lockUsers      = selectStates("streakd_users", true)
	selectErasures = selectStates("streakd_erasures", false)
)

func selectStates(table string, lock bool) *statement {
	return &statement{columns: 1, text: func(d *dialect, rows int) string {
		text := "SELECT id, state FROM " + table + " WHERE id IN (" + list("?", rows) + ")"
		if lock {
			return text + d.forUpdate
		}
		return text
	}}
}

// Read returns whole records, whatever the query: a user is one row.
func (s *Store) Read(ctx context.Context, users []string, query store.Query) ([]store.Record, error) {
	states, err := s.States(users)
	if err != nil {
		return nil, err
	}
	records := make([]store.Record, len(states))
	for i := range states {
		records[i] = states[i].Record
	}
	return records, s.AddReceipts(ctx, records, query)
}

// States is Read with what each user has had taken away.
func (s *Store) States(users []string) ([]State, error) {
	states := make([]State, len(users))
	readings := make([]*State, len(users))
	for i, user := range users {
		states[i].User, readings[i] = user, &states[i]
	}
	if err := s.reads.Add(readings...).Wait(); err != nil {
		return nil, unavailable(err)
	}
	return states, nil
}

func (s *Store) runReads(ctx context.Context, states []*State) error {
	readBatches.Observe(float64(len(states)))
	return s.reader.use(ctx, func(ctx context.Context) error { return s.reader.load(ctx, selectUsers, states) })
}

// load fills in each state from its user's row or, failing that, from the user's erasure.
func (s *session) load(ctx context.Context, users *statement, states []*State) error {
	for _, state := range states {
		*state = State{Record: store.Record{User: state.User, Known: store.AllTime}}
	}
	if err := s.loadMissing(ctx, users, states, func(user string) string { return user }); err != nil {
		return err
	}
	return s.loadMissing(ctx, selectErasures, states, erasureID)
}

func (s *session) loadMissing(ctx context.Context, st *statement, states []*State, idOf func(user string) string) error {
	var keys []any
	waiting := map[string][]*State{}
	for _, state := range states {
		if state.Head.Version == 0 {
			id := idOf(state.User)
			if waiting[id] = append(waiting[id], state); len(waiting[id]) == 1 {
				keys = append(keys, []byte(id))
			}
		}
	}
	var id, encoded sql.RawBytes
	return s.queryKeys(ctx, st, keys, func(rows *sql.Rows) error {
		if err := rows.Scan(&id, &encoded); err != nil {
			return err
		}
		for _, state := range waiting[string(id)] {
			if err := state.decode(encoded); err != nil {
				return err
			}
		}
		return nil
	})
}

func erasureID(user string) string {
	sum := sha256.Sum256([]byte(user))
	return string(sum[:])
}

// AddReceipts looks up the query's receipt, if it has one, for each record. The records must have been
// read first: a receipt that is issued in between then fails the version check.
func (s *Store) AddReceipts(ctx context.Context, records []store.Record, query store.Query) error {
	if query.Receipt == nil {
		return nil
	}
	for i := range records {
		err := s.query(ctx, func(rows *sql.Rows) error {
			receipt := &store.Receipt{Key: query.Receipt.Key}
			var at int64
			var request []byte
			err := rows.Scan(&at, &request, &receipt.Result)
			receipt.At = time.UnixMilli(at)
			copy(receipt.Request[:], request)
			records[i].Receipt = receipt
			return err
		}, "SELECT at_ms, request, result FROM streakd_receipts WHERE user_id = ? AND key_hash = ?",
			[]byte(records[i].User), query.Receipt.Key[:])
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) Users(ctx context.Context, visit func(users []string) error) error {
	for after := ""; ; {
		var users []string
		err := s.query(ctx, func(rows *sql.Rows) error {
			err := rows.Scan(&after)
			users = append(users, after)
			return err
		}, "SELECT id FROM streakd_users WHERE id > ? ORDER BY id LIMIT 250", idAfter(after))
		if err != nil || len(users) == 0 {
			return err
		}
		if err := visit(users); err != nil {
			return err
		}
	}
}

// idAfter is never nil, which a driver would send as NULL.
func idAfter(user string) []byte { return append([]byte{}, user...) }

// Scan visits every user's whole record, in byte order of the ids. The record is reused, so visit must copy
// what it keeps. Each page is a read of its own, so a long scan holds no snapshot open against writers.
func (s *Store) Scan(ctx context.Context, visit func(*store.Record) error) error {
	state := State{Record: store.Record{Known: store.AllTime}}
	var encoded sql.RawBytes
	for more := true; more; {
		more = false
		err := s.query(ctx, func(rows *sql.Rows) error {
			more = true
			if err := rows.Scan(&state.User, &encoded); err != nil {
				return err
			}
			if err := state.decode(encoded); err != nil {
				return err
			}
			return visit(&state.Record)
		}, "SELECT id, state FROM streakd_users WHERE id > ? ORDER BY id LIMIT 10000", idAfter(state.User))
		if err != nil {
			return err
		}
	}
	return nil
}
