package calendar

import (
	"context"

	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/rewards"
)

// SignIn signs today. A zone that the caller may not set is ignored; a date, if given, must be today.
func (s *Service) SignIn(ctx context.Context, request Request, zoneName *string, date civil.Date) (*User, error) {
	settings := s.Settings()
	var zone *Zone
	if zoneName != nil {
		var err error
		if zone, err = settings.Zone(*zoneName); err != nil {
			return nil, err
		}
	}
	request.Need.Days, request.Need.Campaigns = true, true
	return s.write(ctx, request, &operation{settings: settings, decide: func(u *User) error {
		if zone != nil {
			_ = u.askForZone(zone)
		}
		return u.signIn(date)
	}})
}

func (u *User) signIn(date civil.Date) error {
	if date > u.today {
		return u.refuseFuture(date)
	}
	if date != 0 && date < u.today {
		return refuse(PastDate, "%s is over: today is %s", date, u.today)
	}
	u.Outcome.Date, u.Outcome.AlreadySigned = u.today, u.SignedToday()
	if u.Outcome.AlreadySigned {
		return nil
	}
	before := u.sheet
	u.mark(days.Signed, u.today)
	u.record.Head.LastSignIn, u.changed = u.today, true
	u.pay(rewards.Change{Before: before, First: u.today, Last: u.today, SignIn: true})
	return nil
}
