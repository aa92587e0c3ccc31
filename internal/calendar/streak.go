package calendar

import (
	"math/bits"
	"time"

	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/fault"
)

// Streak is the run that reaches today, or yesterday while today is open.
type Streak struct {
	user *User
	// start is where the chain of signed and frozen days begins, as far as the months read show.
	start civil.Date
	count int
}

func (u *User) Streak() Streak { return u.streakOn(u.today) }

func (u *User) streakOn(d civil.Date) Streak {
	start := u.sheet.StreakStart(d)
	return Streak{user: u, start: start, count: u.sheet.Count(start, d)}
}

// atLeast reads no further back than it takes to find n days.
func (s Streak) atLeast(n int) bool {
	if s.count < n {
		s.user.reach(s.start-1, s.start)
	}
	return s.count >= n
}

func (u *User) streakAliveOn(d civil.Date) bool { return u.streakOn(d).atLeast(1) }

func (s Streak) Capped() bool { return s.atLeast(s.user.settings.StreakCap) }

func (s Streak) Days() int {
	if s.Capped() {
		return s.user.settings.StreakCap
	}
	return s.count
}

func (s Streak) ExactDays() int {
	s.user.reach(s.start-1, s.start)
	return s.count
}

// StartedOn is zero when there is no streak.
func (s Streak) StartedOn() civil.Date {
	if s.ExactDays() == 0 {
		return 0
	}
	return s.user.sheet.FirstSigned(s.start, s.user.today)
}

// DaysThisMonth is what a single-month service answers: the 1 bits that end at today's.
func (s Streak) DaysThisMonth() int {
	month, day := s.user.today.Split()
	return day - bits.Len32(^s.user.sheet.Month(month).Signed&days.Through(day))
}

// ExpiresAt is the end of the first day that nothing covers; it is zero when there is no streak.
func (s Streak) ExpiresAt() time.Time {
	if !s.atLeast(1) {
		return time.Time{}
	}
	u := s.user
	uncovered := u.sheet.ChainEnd(u.today) + 1
	for range u.record.Head.Freezes {
		uncovered = u.sheet.ChainEnd(uncovered+1) + 1
	}
	u.reach(u.today, uncovered)
	return u.zone.Start(uncovered + 1)
}

type Period string

const (
	Week  Period = "WEEK"
	Month Period = "MONTH"
)

// PeriodGoal is at least so many signed days in each week or month.
type PeriodGoal struct {
	Period  Period
	AtLeast int
}

// PeriodStreak counts back from this period, which does not break the count while it is under way.
func (u *User) PeriodStreak(goal PeriodGoal) (int, error) {
	if goal.AtLeast < 1 {
		return 0, fault.New(fault.BadUserInput, "atLeast must be 1 or more, not %d", goal.AtLeast)
	}
	if goal.Period != Week && goal.Period != Month {
		return 0, fault.New(fault.BadUserInput, "%q is not a Period", goal.Period)
	}
	for count, to := 0, u.today; ; {
		from := to.Month().First()
		if goal.Period == Week {
			from = to.WeekStart(u.settings.Program.WeekStart)
		}
		if u.sheet.Count(from, to) >= goal.AtLeast {
			count++
		} else if to != u.today {
			u.reach(from, to)
			return count, nil
		}
		to = from - 1
	}
}
