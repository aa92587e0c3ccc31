package rewards

import (
	"slices"
	"time"

	"streakd/internal/civil"
)

// DaySet is the days that meet every condition that is given; with none, it is every day.
type DaySet struct {
	Weekdays []time.Weekday
	// Nth picks, say, the second Monday of the month; Weeks picks the second row of its calendar.
	Nth, Weeks []int
	Dates      []civil.Date
}

func (s *DaySet) has(d civil.Date, weekStart time.Weekday) bool {
	month, day := d.Split()
	row := int(d-month.First().WeekStart(weekStart))/7 + 1
	return allows(s.Dates, d) && allows(s.Weekdays, d.Weekday()) && allows(s.Nth, (day-1)/7+1) && allows(s.Weeks, row)
}

func allows[T comparable](list []T, value T) bool {
	return len(list) == 0 || slices.Contains(list, value)
}

// searchDays is far enough for the rarest pattern: a fifth weekday, or a sixth row.
const searchDays = 3 * 366

// nextOn is the first date from d on that the multiplier applies to, or zero.
func (p Program) nextOn(c *Campaign, d civil.Date) civil.Date {
	if dates := c.Days.Dates; len(dates) > 0 {
		if i, _ := slices.BinarySearch(dates, d); i < len(dates) && c.runsOn(dates[i]) {
			return dates[i]
		}
		return 0
	}
	for from, to := c.cut(d, d+searchDays); from <= to; from++ {
		if c.Days.has(from, p.WeekStart) {
			return from
		}
	}
	return 0
}

// factorOn is the largest multiplier that applies on d.
func (p Program) factorOn(d civil.Date) int64 {
	factor := 1
	for _, c := range p.Campaigns {
		if c.Kind == Multiply && c.runsOn(d) && c.Days.has(d, p.WeekStart) {
			factor = max(factor, c.Factor)
		}
	}
	return int64(factor)
}
