package acceptance

import (
	"cmp"
	"slices"
	"time"
)

const (
	signed = "SIGNED"
	madeUp = "MADE_UP"
	frozen = "FROZEN"
	missed = "MISSED"
	open   = "OPEN"
	future = "FUTURE"
)

// model is one user under the rules, done the slow way: a map of days, walked one day at a time, and a
// nightly job that spends freezes as each day ends.
type model struct {
	settings
	now time.Time
	// earliest is before every day that a life touches.
	earliest date

	marks         map[date]string
	ownZone       *time.Location
	zoneChangedAt time.Time
	lastSignIn    date
	lastNightRun  date
	member        bool
	wallet        amounts
	// totals sums the ledger by kind and campaign.
	totals        map[string]amounts
	frozenForAFee []date
}

func newModel(s settings, now time.Time, earliest date) *model {
	m := &model{settings: s, earliest: earliest, marks: map[date]string{}, totals: map[string]amounts{}}
	m.now = now
	m.lastNightRun = m.today() - 1
	return m
}

func (m *model) zone() *time.Location { return cmp.Or(m.ownZone, m.defaultZone) }

func (m *model) startOf(d date) time.Time { return d.start(m.zone(), m.dayStartsAt) }

func (m *model) today() date {
	d := utcDate(m.now) + 1
	for m.startOf(d).After(m.now) {
		d--
	}
	return max(d, m.lastSignIn)
}

func (m *model) calendar() calendar { return calendar{m, m.today()} }

func (m *model) passTime(until time.Time) {
	m.now = until
	c := m.calendar()
	for ; m.lastNightRun < c.today-1; m.lastNightRun++ {
		d := m.lastNightRun + 1
		if m.wallet.freezes > 0 && c.status(d) == missed && len(c.runEndingAt(d-1)) > 0 {
			m.marks[d] = frozen
			m.frozenForAFee = append(m.frozenForAFee, d)
			m.book("FREEZE_SPENT", amounts{freezes: -1})
		}
	}
}

// book returns what fitted in the wallet.
func (m *model) book(account string, change amounts) amounts {
	change.freezes = min(change.freezes, m.maxFreezes-m.wallet.freezes)
	m.wallet = m.wallet.plus(change)
	m.totals[account] = m.totals[account].plus(change)
	return change
}

func (m *model) setTimeZone(zone *time.Location, byAdmin bool) string {
	if !byAdmin && m.ownZone != nil && offsetAt(m.now, zone) != offsetAt(m.now, m.ownZone) {
		if m.now.Before(m.zoneChangedAt.AddDate(0, 0, m.zoneChangeEveryDays)) {
			return "ZONE_CHANGE_TOO_SOON"
		}
		m.zoneChangedAt = m.now
	}
	before := m.calendar()
	hasStreak := len(before.streak()) > 0
	m.ownZone = zone
	for d := before.today; hasStreak && d < m.today(); d++ {
		m.marks[d] = cmp.Or(m.marks[d], frozen)
	}
	// A move west can open a day again, and then its night is still to come.
	m.lastNightRun = m.today() - 1
	return done
}

func (m *model) signIn() string {
	c := m.calendar()
	if c.counts(c.today) {
		return alreadySigned
	}
	m.lastSignIn = c.today
	return done + m.markAndPay([]date{c.today}, signed, true)
}

func (m *model) makeUp(d date) string {
	c := m.calendar()
	switch {
	case c.counts(d):
		return alreadySigned
	case d > c.today:
		return "FUTURE_DATE"
	case c.status(d) != missed:
		return "NOT_MISSED"
	case !c.canMakeUp(d):
		return "OUTSIDE_MAKE_UP_WINDOW"
	case c.makeUpsLeft(d.month()) == 0:
		return "MAKE_UP_LIMIT_REACHED"
	case m.wallet.cards == 0:
		return "NO_MAKE_UP_CARD"
	}
	m.book("MAKE_UP", amounts{cards: -1})
	return done + m.markAndPay([]date{d}, madeUp, false)
}

func (m *model) setDays(dates []date, status string, payRewards bool) string {
	if (status == signed || status == madeUp) && slices.Max(dates) > m.today() {
		return "FUTURE_DATE"
	}
	if payRewards {
		m.markAndPay(dates, status, false)
	} else {
		m.mark(dates, status)
	}
	return done
}

func (m *model) mark(dates []date, status string) {
	for _, d := range dates {
		if m.marks[d] = status; status == missed {
			delete(m.marks, d)
		}
	}
}

func (m *model) adjustWallet(by amounts) string {
	if after := m.wallet.plus(by); min(after.points, after.cards, after.freezes) < 0 {
		return "INSUFFICIENT_BALANCE"
	}
	m.book("ADJUSTMENT", by)
	return done
}
