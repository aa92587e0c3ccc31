package acceptance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

type campaign struct {
	id, kind    string
	from, to    date
	membersOnly bool
	// rewards is the ladder, or the one milestone's reward.
	rewards []amounts
	// target is 0 for `count: all`.
	target  int
	repeat  bool
	per     string
	factor  int
	weekday time.Weekday
	// Only one of nth and row is set.
	nth, row int
}

func (p campaign) window() span { return span{p.from, cmp.Or(p.to, parseDate("2100-01-01"))} }

func (c calendar) offered() []campaign {
	return slices.DeleteFunc(slices.Clone(c.campaigns), func(p campaign) bool { return p.membersOnly && !c.member })
}

func (c calendar) multiplies(p campaign, d date) bool {
	if p.kind != "multiply" || !p.window().holds(d) || d.midnight().Weekday() != p.weekday {
		return false
	}
	nth, row := 0, 0
	for day := d.month().from; day <= d; day++ {
		if day.midnight().Weekday() == p.weekday {
			nth++
		}
		if day == d.month().from || day.midnight().Weekday() == c.weekStart {
			row++
		}
	}
	return nth == p.nth || row == p.row
}

// countPeriod is the part of the campaign that a `count` on the date looks at, and how many days it needs.
func (c calendar) countPeriod(p campaign, d date) (span, int) {
	period := p.window()
	if p.per != "campaign" {
		period = period.within(c.periodOf(p.per, d))
	}
	return period, cmp.Or(p.target, int(period.to-period.from)+1)
}

// milestones counts all that the calendar holds, from the beginning.
func (c calendar) milestones(p campaign) int {
	days, n := p.window().within(c.lifetime()), 0
	switch p.kind {
	case "streak":
		for _, run := range c.runs(days) {
			if p.repeat {
				n += len(run) / p.target
			} else if len(run) >= p.target {
				n++
			}
		}
		if p.per == "campaign" {
			return min(n, 1)
		}
	case "count":
		for d := days.from; d <= days.to; {
			period, target := c.countPeriod(p, d)
			if len(c.counted(period.within(days))) >= target {
				n++
			}
			d = period.to + 1
		}
	}
	return n
}

func (c calendar) streakWithin(p campaign) int {
	return len(slices.DeleteFunc(c.streak(), func(d date) bool { return !p.window().holds(d) }))
}

// markAndPay returns what was paid, as an outcome spells it.
func (m *model) markAndPay(dates []date, status string, isSignIn bool) string {
	c := m.calendar()
	held, factor := map[string]int{}, 1
	for _, p := range c.offered() {
		held[p.id] = c.milestones(p)
		if c.multiplies(p, c.today) {
			factor = max(factor, p.factor)
		}
	}
	m.mark(dates, status)
	var rewards strings.Builder
	pay := func(p campaign, reward amounts) { fmt.Fprint(&rewards, " ", p.id, m.book("REWARD"+p.id, reward)) }
	for _, p := range c.offered() {
		if p.kind == "daily" && isSignIn && p.window().holds(c.today) {
			rung := p.rewards[(c.streakWithin(p)-1)%len(p.rewards)]
			rung.points *= factor
			pay(p, rung)
		}
		for range c.milestones(p) - held[p.id] {
			pay(p, p.rewards[0])
		}
	}
	return rewards.String()
}

// todayEarns says whether the calendar holds more milestones with today signed than without.
func (c calendar) todayEarns(p campaign) bool {
	was := cmp.Or(c.marks[c.today], missed)
	defer c.mark([]date{c.today}, was)
	c.mark([]date{c.today}, missed)
	without := c.milestones(p)
	c.mark([]date{c.today}, signed)
	return c.milestones(p) > without
}

// progress also gives the target.
func (c calendar) progress(p campaign) (int, int) {
	days := c.streakWithin(p)
	switch {
	case p.kind == "count":
		period, target := c.countPeriod(p, c.today)
		return min(len(c.counted(period.within(c.lifetime()))), target), target
	case p.per == "campaign" && c.milestones(p) > 0:
		return p.target, p.target
	case p.kind == "streak" && !p.repeat:
		return min(days, p.target), p.target
	}
	target := cmp.Or(p.target, len(p.rewards))
	if c.counts(c.today) {
		return (days-1)%target + 1, target
	}
	return days % target, target
}

const campaignFields = "campaigns { campaignId progress target steps { at reached isToday } factor nextOn }"

// campaignValues answers campaignFields.
func (c calendar) campaignValues() string {
	var all []string
	for _, p := range c.offered() {
		if !p.window().holds(c.today) {
			continue
		}
		if p.kind == "multiply" {
			all = append(all, fmt.Sprintf("%s null null %d %s", p.id, p.factor, c.nextMultiplied(p)))
			continue
		}
		progress, target := c.progress(p)
		all = append(all, fmt.Sprintf("%s %d %d", p.id, progress, target))
		todaysRung := progress + 1
		if c.counts(c.today) {
			todaysRung = progress
		}
		for rung := 1; p.kind == "daily" && rung <= target; rung++ {
			all = append(all, fmt.Sprint(rung, rung <= progress, rung == todaysRung))
		}
		if p.kind != "daily" {
			all = append(all, fmt.Sprint(target, progress == target, c.todayEarns(p)))
		}
		all = append(all, "null null")
	}
	return strings.Join(all, " ")
}

func (c calendar) nextMultiplied(p campaign) date {
	for d := c.today; d <= p.window().to; d++ {
		if c.multiplies(p, d) {
			return d
		}
	}
	return 0
}
