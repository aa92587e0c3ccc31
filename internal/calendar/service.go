// Package calendar is what resolvers call. It reads a user's month keys in one trip, chains them into
// streaks, and decides every write in plain Go, so that each rule is written once for every store.
// It knows nothing of GraphQL, HTTP or any store's technology.
package calendar

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"streakd/internal/fault"
	"streakd/internal/layout"
	"streakd/internal/metrics"
	"streakd/internal/store"
)

// Caller is who is asking, as their token says.
type Caller struct {
	ID    string
	Admin bool
	// Zone is the token's zoneinfo claim, if it has one.
	Zone string
}

type Service struct {
	store  store.Store
	ledger Ledger
	now    func() time.Time

	settings        atomic.Pointer[Settings]
	fieldsSuspended atomic.Bool
	turns           turns
}

// NewService takes a nil ledger when there is no database.
func NewService(s store.Store, ledger Ledger, settings *Settings, now func() time.Time) *Service {
	service := &Service{store: s, ledger: ledger, now: now}
	service.settings.Store(settings)
	return service
}

func (s *Service) Settings() *Settings { return s.settings.Load() }

// Reload takes effect from the next operation on; each one sees a single set of settings.
func (s *Service) Reload(settings *Settings) { s.settings.Store(settings) }

// SuspendFields refuses writes to flags and tags while the stored layout is not the one in the settings.
func (s *Service) SuspendFields(suspended bool) { s.fieldsSuspended.Store(suspended) }

// Now is the calendar's clock.
func (s *Service) Now() time.Time { return s.now() }

// Request names the user that a call is about, and what will be asked of the result.
type Request struct {
	Caller Caller
	User   string
	Need   Need
}

// Users reads the users in one batch, and returns them in order.
func (s *Service) Users(ctx context.Context, caller Caller, ids []string, need Need) ([]*User, error) {
	for _, id := range ids {
		if err := caller.mayReach(id); err != nil {
			return nil, err
		}
	}
	return s.run(ctx, &operation{caller: caller, need: need}, ids)
}

func (c Caller) mayReach(id string) error {
	if !layout.ValidUser(id) {
		return fault.New(fault.BadUserInput, "a user id must be UTF-8 text of 1 to %d bytes", layout.MaxUserBytes)
	}
	if id != c.ID && !c.Admin {
		return fault.New(fault.Forbidden, "only an admin may name another user")
	}
	return nil
}

// operation is one call's way through: read, decide, commit.
type operation struct {
	caller Caller
	need   Need
	// decide changes the user in memory, or returns a *Refusal. It is nil for a read, and may run many times.
	decide  func(*User) error
	receipt *store.Receipt
	// settings is set early by a call that checks its arguments against them.
	settings *Settings
}

// write runs the operation for one user, after this gateway's earlier writes to that user.
func (s *Service) write(ctx context.Context, request Request, op *operation) (*User, error) {
	if err := request.Caller.mayReach(request.User); err != nil {
		return nil, err
	}
	op.caller, op.need = request.Caller, request.Need
	// Storing the token's zone may freeze days.
	op.need.Days = op.need.Days || op.caller.Zone != ""
	var users []*User
	err := s.turns.take(request.User, !op.caller.Admin, func() (err error) {
		users, err = s.run(ctx, op, []string{request.User})
		return err
	})
	if err != nil {
		return nil, err
	}
	return users[0], nil
}

// maxRounds is how often a write may lose to other gateways. Each loss is another write's win, so it takes
// more than that many writes to one user at once.
const maxRounds = 2 * WriteBurst

// run goes round again for a user whose answer reaches past the months that were read, or whom another
// writer changed first.
func (s *Service) run(ctx context.Context, op *operation, ids []string) ([]*User, error) {
	if op.settings == nil {
		op.settings = s.Settings()
	}
	now := s.now()
	view := viewpoint{settings: op.settings, ledger: s.ledger, caller: op.caller, now: now}
	query := op.need.query(op.settings, now)
	if query.Receipt = op.receipt; op.receipt != nil {
		op.receipt.At = now
	}

	users := make([]*User, len(ids))
	for round, pending := 1, ids; len(pending) > 0; round++ {
		if round > maxRounds {
			return nil, fault.New(fault.Unavailable, "the user is being changed too often; try again")
		}
		if err := ctx.Err(); err != nil {
			return nil, fault.Wrap(fault.Unavailable, "the request was cancelled", err)
		}
		records, err := s.store.Read(ctx, pending, query)
		if err != nil {
			return nil, err
		}
		changes, short, err := op.applyToEach(view, records, users)
		if err != nil {
			return nil, err
		}
		if err := s.commit(ctx, changes, users); err != nil {
			return nil, err
		}
		if short {
			query.Months = widen(query.Months, now)
		}
		pending = nil
		for i, u := range users {
			if u == nil {
				pending = append(pending, ids[i])
			}
		}
	}
	return users, nil
}

// applyToEach fills the empty places in users, in order, except for those that need more months.
func (op *operation) applyToEach(view viewpoint, records []store.Record, users []*User) (changes []*store.Change, short bool, err error) {
	for i := range users {
		if users[i] != nil {
			continue
		}
		u := &User{viewpoint: view}
		err := op.apply(u, &records[0])
		switch records = records[1:]; {
		case u.short:
			short = true
		case err != nil:
			return nil, false, err
		default:
			if users[i] = u; u.changed {
				changes = append(changes, u.seal())
			}
			u.complete = true
		}
	}
	return changes, short, nil
}

func (op *operation) apply(u *User, record *store.Record) error {
	err := u.open(record)
	if err == nil && op.need.fields(op.settings) {
		err = u.CheckFields()
	}
	if err == nil && op.decide != nil {
		u.changed = u.record.Head.Zone != record.Head.Zone
		err = op.decide(u)
	}
	if refusal, refused := errors.AsType[*Refusal](err); refused && !u.short {
		// A refusal changes nothing, so the answer shows the user as read.
		err = u.open(record)
		u.Outcome.Refusal = refusal
	}
	if err == nil {
		op.need.probe(u)
	}
	return err
}

// commit empties the places of the users whose change met a conflict.
func (s *Service) commit(ctx context.Context, changes []*store.Change, users []*User) error {
	if len(changes) == 0 {
		return nil
	}
	conflicts, err := s.store.Commit(ctx, changes...)
	metrics.Conflicts.Add(float64(len(conflicts)))
	for i, u := range users {
		if len(conflicts) > 0 && u != nil && conflicts[0].Before == u.change.Before {
			users[i], conflicts = nil, conflicts[1:]
		}
	}
	return err
}
