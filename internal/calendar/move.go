package calendar

import (
	"context"
	"time"

	"streakd/internal/civil"
	"streakd/internal/days"
)

// SetTimeZone stores the user's zone.
func (s *Service) SetTimeZone(ctx context.Context, request Request, name string) (*User, error) {
	settings := s.Settings()
	zone, err := settings.Zone(name)
	if err != nil {
		return nil, err
	}
	request.Need.Days = true
	return s.write(ctx, request, &operation{settings: settings, decide: func(u *User) error { return u.askForZone(zone) }})
}

// todayIn does not go back behind the last sign-in, or a move west would offer a day twice.
func (u *User) todayIn(zone *Zone) civil.Date {
	const widestGap = 2 // from UTC+14 to UTC-12
	today, last := zone.DateAt(u.now), u.record.Head.LastSignIn
	if today < last && last <= today+widestGap {
		return last
	}
	return today
}

// claimedZone is the zone in the user's own token, where that counts.
func (u *User) claimedZone() string {
	if u.caller.ID != u.ID() || u.settings.UserZones == ZonesFromNobody {
		return ""
	}
	return u.caller.Zone
}

// adoptClaim follows the host, which may have moved the user some time ago. So no freeze is spent on a day
// that is still open in the claimed zone.
func (u *User) adoptClaim(zone *Zone) {
	if today := u.todayIn(zone); today < u.today {
		u.zone, u.today = zone, today
		u.refresh()
	}
	u.spendFreezes()
	u.moveTo(zone)
}

// askForZone changes nothing when it refuses.
func (u *User) askForZone(zone *Zone) error {
	head := &u.record.Head
	if u.claimedZone() != "" || !u.caller.Admin && u.settings.UserZones != ZonesFromClient {
		return refuse(ZoneFixed, "the time zone is set by the application, not by the client")
	}
	if head.Zone == zone.Name() {
		return nil
	}
	if !u.caller.Admin && head.Zone != "" && zone.offsetAt(u.now) != u.zone.offsetAt(u.now) {
		allowedAt := time.Unix(head.ZoneChangedAt, 0).Add(u.settings.ZoneChangeEvery)
		if u.settings.ZoneChangeEvery > 0 && u.now.Before(allowedAt) {
			return refuse(ZoneChangeTooSoon, "the time zone can next be changed at %s", allowedAt.UTC().Format(time.RFC3339))
		}
		head.ZoneChangedAt = u.now.Unix()
	}
	u.moveTo(zone)
	u.changed = true
	return nil
}

// moveTo freezes, for free, the unsigned dates that a streak would lose to a move east.
func (u *User) moveTo(zone *Zone) {
	oldToday, newToday := u.today, u.todayIn(zone)
	if oldToday < newToday && u.streakAliveOn(oldToday) {
		for d := oldToday; d < newToday; d++ {
			if u.record.Days.Mark(d) == days.Blank {
				u.mark(days.Frozen, d)
			}
		}
	}
	u.zone, u.today = zone, newToday
	u.record.Head.Zone, u.record.Head.SettledThrough = zone.Name(), newToday-1
	u.refresh()
	u.reach(newToday, newToday)
}
