package calendar

import (
	"context"

	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/rewards"
	"streakd/internal/store"
)

// MakeUp spends a card on a missed day.
func (s *Service) MakeUp(ctx context.Context, request Request, date civil.Date) (*User, error) {
	request.Need.Days, request.Need.Campaigns = true, true
	request.Need.Months = append(request.Need.Months, date.Month())
	return s.write(ctx, request, &operation{decide: func(u *User) error { return u.makeUp(date) }})
}

func (u *User) makeUp(d civil.Date) error {
	u.Outcome.Date = d
	switch status := u.Status(d); {
	case status == Signed || status == MadeUp:
		u.Outcome.AlreadySigned = true
		return nil
	case d > u.today:
		return u.refuseFuture(d)
	case status != Missed:
		return refuse(NotMissed, "%s was not missed: it is %s", d, status)
	case !u.CanMakeUp(d):
		return refuse(OutsideMakeUpWindow, "only the last %d days can be made up", u.settings.MakeUpWithinDays)
	case u.MakeUpsLeft(d.Month()) == 0:
		return refuse(MakeUpLimitReached, "only %d days of %s can be made up", u.settings.MakeUpsPerMonth, d.Month())
	case u.record.Head.MakeUpCards == 0:
		return refuse(NoMakeUpCard, "there is no make-up card in the wallet")
	}
	before := u.sheet
	u.mark(days.MadeUp, d)
	u.changed = true
	u.enter(store.Entry{Kind: store.MakeUpEntry, At: u.now, Date: d, MakeUpCards: -1, Actor: u.caller.ID})
	u.pay(rewards.Change{Before: before, First: d, Last: d})
	return nil
}

// CanMakeUp looks only at the day, whatever the cards and the month's limit.
func (u *User) CanMakeUp(d civil.Date) bool {
	return d >= u.today.Add(-u.settings.MakeUpWithinDays) && u.Status(d) == Missed
}

func (u *User) MakeUpsLeft(m civil.Month) int {
	return max(0, u.settings.MakeUpsPerMonth-u.sheet.Month(m).MadeUpCount())
}
