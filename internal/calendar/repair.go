package calendar

import (
	"context"
	"slices"
	"strings"

	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/fault"
	"streakd/internal/layout"
	"streakd/internal/rewards"
	"streakd/internal/store"
)

const (
	maxRepairedDays = 1000
	maxReasonBytes  = 1000
)

var repairMarks = map[Status]days.Mark{Signed: days.Signed, MadeUp: days.MadeUp, Frozen: days.Frozen, Missed: days.Blank}

// Repair is an admin's change to some days.
type Repair struct {
	Dates      []civil.Date
	Status     Status
	Reason     string
	PayRewards bool
}

// SetDays enters each day that it really changes in the ledger.
func (s *Service) SetDays(ctx context.Context, request Request, repair Repair) (*User, error) {
	mark, allowed := repairMarks[repair.Status]
	if !allowed {
		return nil, fault.New(fault.BadUserInput, "a day can be set to SIGNED, MADE_UP, FROZEN or MISSED, not %s", repair.Status)
	}
	if len(repair.Dates) > maxRepairedDays {
		return nil, fault.New(fault.LimitExceeded, "setDays takes at most %d dates", maxRepairedDays)
	}
	if err := checkReason(repair.Reason); err != nil {
		return nil, err
	}
	repair.Dates = slices.Compact(slices.Sorted(slices.Values(repair.Dates)))
	request.Need.Days, request.Need.Campaigns = true, request.Need.Campaigns || repair.PayRewards
	for _, d := range repair.Dates {
		request.Need.Months = append(request.Need.Months, d.Month())
	}
	return s.write(ctx, request, &operation{decide: func(u *User) error { return u.setDays(repair, mark) }})
}

func (u *User) setDays(repair Repair, mark days.Mark) error {
	var dates []civil.Date
	for _, d := range repair.Dates {
		switch {
		case d > u.today && mark.Counts():
			return u.refuseFuture(d)
		case d > u.today+store.MaxDaysAhead:
			return refuse(FutureDate, "%s is more than %d days ahead", d, store.MaxDaysAhead)
		case u.record.Days.Mark(d) != mark:
			dates = append(dates, d)
			u.enter(store.Entry{Kind: store.RepairEntry, At: u.now, Date: d, Reason: repair.Reason, Actor: u.caller.ID})
		}
	}
	if len(dates) == 0 {
		return nil
	}
	before := u.sheet
	u.mark(mark, dates...)
	u.changed = true
	if repair.PayRewards {
		u.pay(rewards.Change{Before: before, First: dates[0], Last: dates[len(dates)-1]})
	}
	return nil
}

func checkReason(reason string) error {
	if strings.TrimSpace(reason) == "" || len(reason) > maxReasonBytes {
		return fault.New(fault.BadUserInput, "a reason must have text, and at most %d bytes of it", maxReasonBytes)
	}
	return nil
}

// Erase removes everything about the user, and returns the user as never seen.
func (s *Service) Erase(ctx context.Context, request Request) (*User, error) {
	request.Need.Days = true
	return s.write(ctx, request, &operation{decide: func(u *User) error {
		before, today := u.change.Before, u.today
		err := u.open(&store.Record{User: u.ID(), Known: store.AllTime})
		u.record.Head = layout.Head{Version: before.Head.Version, SettledThrough: today}
		u.change.Before, u.change.Erase, u.changed = before, true, true
		return err
	}})
}
