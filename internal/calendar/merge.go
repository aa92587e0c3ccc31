package calendar

import (
	"context"
	"math/bits"

	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/store"
)

// Arrival is days from elsewhere for one user.
type Arrival struct {
	User string
	Days days.Sheet
}

// Merged counts the signed days of a merge.
type Merged struct {
	Added, Known int
	// Future days are left out: they have not come in the user's zone.
	Future int
}

func (m *Merged) Add(other Merged) {
	m.Added, m.Known, m.Future = m.Added+other.Added, m.Known+other.Known, m.Future+other.Future
}

// Merge adds days to users, who must all differ, in one batch. It pays nothing and raises no event, and
// leaves alone a user who has the days already. Like any write, it first records the freezes that are due.
func (s *Service) Merge(ctx context.Context, arrivals []Arrival, dryRun bool) (Merged, error) {
	ids, places := make([]string, len(arrivals)), make(map[string]int, len(arrivals))
	op := &operation{caller: Caller{Admin: true}, need: Need{Days: true}}
	span := store.NoMonths
	for i, arrival := range arrivals {
		if err := op.caller.mayReach(arrival.User); err != nil {
			return Merged{}, err
		}
		ids[i], places[arrival.User] = arrival.User, i
		span = span.Union(arrival.Days.Span())
	}
	if span.Len() > 0 {
		op.need.Months = []civil.Month{span.From, span.To}
	}
	each := make([]Merged, len(arrivals))
	op.decide = func(u *User) error {
		i := places[u.ID()]
		each[i] = u.merge(arrivals[i].Days)
		u.changed = u.changed && !dryRun
		return nil
	}
	if _, err := s.run(ctx, op, ids); err != nil {
		return Merged{}, err
	}
	var total Merged
	for _, merged := range each {
		total.Add(merged)
	}
	return total, nil
}

func (u *User) merge(arriving days.Sheet) Merged {
	come := arriving.Clone()
	come.UnsignAfter(u.today)
	u.record.Days = u.record.Days.Clone()
	var merged Merged
	merged.Added, u.changed = Unite(&u.record.Days, come)
	merged.Known = signedCount(come) - merged.Added
	merged.Future = signedCount(arriving) - signedCount(come)
	u.refresh()
	return merged
}

// Unite signs the arriving signed days, and freezes the arriving frozen ones that are blank. A day that is
// signed already keeps its mark.
func Unite(sheet *days.Sheet, arriving days.Sheet) (newlySigned int, changed bool) {
	if len(arriving.Months) > 0 {
		sheet.Cover(arriving.Span())
	}
	for i, month := range arriving.Months {
		held := sheet.Edit(arriving.First + civil.Month(i))
		signed := month.Signed &^ held.Signed
		frozen := month.Frozen &^ (held.Signed | held.Frozen | signed)
		held.Signed |= signed
		held.MadeUp = held.MadeUp&^signed | month.MadeUp&signed
		held.Frozen = held.Frozen&^signed | frozen
		newlySigned, changed = newlySigned+bits.OnesCount32(signed), changed || signed|frozen != 0
	}
	return newlySigned, changed
}

func signedCount(sheet days.Sheet) int {
	return sheet.Count(civil.FirstDate, sheet.Span().To.Last())
}
