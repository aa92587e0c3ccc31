package calendar

import (
	"time"

	"streakd/internal/civil"
	"streakd/internal/store"
)

// Need is what will be asked of a User, so that it can be read ahead in one trip. Asking for more than was
// declared is a bug, and panics rather than answer from months that were never read.
type Need struct {
	// Days covers everything but flags and tags; the rest of the struct refines it.
	Days bool
	// Fields is flags and tags.
	Fields bool

	Streak, ExactStreak, Expiry, LastSigned, Campaigns bool

	Months    []civil.Month
	Histories []HistoryRange
	Periods   []PeriodGoal
}

// frozenAllowance is how many frozen days a streak under the cap may have and still fit the first read.
const frozenAllowance = 14

func (n *Need) fields(settings *Settings) bool {
	return n.Fields || n.Campaigns && settings.Program.HasAudiences()
}

// query reads a little wide, because the zone that settles "today" comes in the same trip.
func (n *Need) query(settings *Settings, now time.Time) store.Query {
	fields := n.fields(settings)
	query := store.Query{Months: store.NoMonths, Flags: fields, Tags: fields}
	if !n.Days {
		return query
	}
	utc := civil.DateOf(now.UTC())
	earliest, latest := utc-2, utc+1
	from, to := earliest.Add(-settings.StreakCap-frozenAllowance), latest
	if n.Expiry {
		to = to.Add(settings.MaxFreezes + 1 + frozenAllowance)
	}
	if n.Campaigns {
		from = min(from, settings.Program.Reach(settings.Excused, earliest, latest))
	}
	span := civil.Span{From: from.Month(), To: to.Month()}
	for _, month := range n.Months {
		span = span.Union(civil.Span{From: month, To: month})
	}
	for _, history := range n.Histories {
		span = span.Union(civil.Span{From: history.From.Month(), To: max(history.From, history.To).Month()})
	}
	all := store.Everything(now).Months
	query.Months = civil.Span{From: max(span.From, all.From), To: min(span.To, all.To)}
	return query
}

// widen goes to four years, which is enough for nearly every streak, and then to a lifetime.
func widen(span civil.Span, now time.Time) civil.Span {
	all := store.Everything(now).Months
	if fourYears := civil.DateOf(now.UTC()).Month() - 48; span.From > fourYears || span.Len() == 0 {
		all.From = max(all.From, fourYears)
	}
	return all
}

// probe asks for everything once, which marks the user short if an answer reaches past what was read.
// Bad arguments are left for the field itself to report.
func (n *Need) probe(u *User) {
	if n.Streak {
		u.Streak().Days()
	}
	if n.ExactStreak {
		u.Streak().ExactDays()
	}
	if n.Expiry {
		u.Streak().ExpiresAt()
	}
	if n.LastSigned {
		u.LastSignedOn()
	}
	if n.Campaigns {
		u.program(u.today, u.today)
	}
	for _, month := range n.Months {
		u.Month(month)
	}
	for _, history := range n.Histories {
		_, _ = u.History(history)
	}
	for _, goal := range n.Periods {
		_, _ = u.PeriodStreak(goal)
	}
}
