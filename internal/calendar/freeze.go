package calendar

import (
	"streakd/internal/days"
	"streakd/internal/store"
)

// spendFreezes does what a nightly job would have done since the record was last settled. Every write
// that grants a freeze commits this first, so a freeze never covers a day from before it was got.
func (u *User) spendFreezes() {
	head := &u.record.Head
	for d := head.SettledThrough + 1; head.Freezes > 0 && d < u.today && !u.short; d++ {
		if d = u.sheet.ChainEnd(d) + 1; d >= u.today {
			break
		}
		if u.streakAliveOn(d) {
			u.mark(days.Frozen, d)
			u.enter(store.Entry{Kind: store.FreezeSpentEntry, At: u.zone.Start(d + 1), Date: d, Freezes: -1})
		} else if d = u.sheet.FirstSigned(d, u.today); d == 0 {
			// Only another program, by signing a later day, could have started a new streak.
			break
		}
	}
	head.SettledThrough = u.today - 1
}
