package calendar

import (
	"cmp"
	"iter"
	"slices"

	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/fault"
)

type Status string

const (
	Signed Status = "SIGNED"
	MadeUp Status = "MADE_UP"
	Frozen Status = "FROZEN"
	Missed Status = "MISSED"
	Open   Status = "OPEN"
	Future Status = "FUTURE"
)

// Status is only right for a date in a History that was declared.
func (u *User) Status(d civil.Date) Status {
	switch mark := u.sheet.Mark(d); {
	case mark == days.Signed:
		return Signed
	case mark == days.MadeUp:
		return MadeUp
	case mark == days.Frozen:
		return Frozen
	case d < u.today:
		return Missed
	case d == u.today:
		return Open
	default:
		return Future
	}
}

func (u *User) SignedOn(d civil.Date) bool { return u.sheet.Mark(d).Counts() }

// SignedDates yields the signed and made-up days of the range, in order.
func (u *User) SignedDates(from, to civil.Date) iter.Seq[civil.Date] {
	u.reach(from, to)
	return u.sheet.SignedDates(from, to)
}

// HistoryRange has a zero From for the first signed day, and a zero To for today.
type HistoryRange struct{ From, To civil.Date }

// History is a user's days from From to To, both included.
type History struct {
	user     *User
	From, To civil.Date
}

func (u *User) History(r HistoryRange) (History, error) {
	to := cmp.Or(r.To, u.today)
	if r.From > to {
		return History{}, fault.New(fault.BadUserInput, "from (%s) is after to (%s)", r.From, to)
	}
	u.reach(r.From, to)
	from := r.From
	if from == 0 {
		from = cmp.Or(u.sheet.FirstSigned(civil.FirstDate, to), min(to, u.today))
	}
	return History{user: u, From: from, To: to}, nil
}

func (u *User) Month(m civil.Month) History {
	u.reach(m.First(), m.Last())
	return History{user: u, From: m.First(), To: m.Last()}
}

func (h History) SignedCount() int { return h.user.sheet.Count(h.From, h.To) }

func (h History) SignedDates() []civil.Date {
	return slices.AppendSeq(make([]civil.Date, 0, h.SignedCount()), h.user.SignedDates(h.From, h.To))
}

func (h History) Runs() []days.Run { return slices.Collect(h.user.sheet.Runs(h.From, h.To)) }

// LongestRun is the latest of the longest, or nil.
func (h History) LongestRun() *days.Run {
	var longest days.Run
	for run := range h.user.sheet.Runs(h.From, h.To) {
		if run.Days >= longest.Days {
			longest = run
		}
	}
	if longest.Days == 0 {
		return nil
	}
	return &longest
}
