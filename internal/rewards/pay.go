package rewards

import (
	"streakd/internal/civil"
	"streakd/internal/days"
)

// Change is a write to a calendar. The two sheets differ only from First to Last.
type Change struct {
	Before, After days.Sheet
	First, Last   civil.Date
	// SignIn is true when the user has just signed today, which is First and Last.
	SignIn bool
}

type Payment struct {
	Campaign *Campaign
	Reward
}

// Pay is what the change earns. A milestone pays as often as the calendar holds it after the change, less
// as often as it did before, so nothing needs to remember what was paid.
func (p Program) Pay(change *Change) []Payment {
	var payments []Payment
	for _, c := range p.Campaigns {
		from, to := c.cut(change.First, change.Last)
		if from > to {
			continue
		}
		if c.Kind == Daily && change.SignIn {
			reward := c.Ladder[(c.runLength(change.After, to)-1)%len(c.Ladder)]
			reward.Points *= p.factorOn(to)
			payments = append(payments, Payment{c, reward})
		}
		for range p.milestones(c, change.After, from, to) - p.milestones(c, change.Before, from, to) {
			payments = append(payments, Payment{c, c.Reward})
		}
	}
	return payments
}

// milestones counts those that the days from first to last can have a part in.
func (p Program) milestones(c *Campaign, sheet days.Sheet, first, last civil.Date) int {
	held := 0
	switch {
	case c.Kind == Count:
		for d := first; d <= last; {
			from, to := p.period(c, d)
			if sheet.Count(from, to) >= c.targetIn(from, to) {
				held++
			}
			d = to + 1
		}
	case c.Kind == Streak && c.Per == PerCampaign:
		held = min(1, c.streakMilestones(sheet, civil.FirstDate, endOfTime))
	case c.Kind == Streak:
		held = c.streakMilestones(sheet, sheet.ChainStart(first-1), sheet.ChainEnd(last+1))
	}
	return held
}

func (c *Campaign) streakMilestones(sheet days.Sheet, from, to civil.Date) int {
	held := 0
	for run := range sheet.Runs(c.cut(from, to)) {
		if c.Repeat {
			held += run.Days / c.Target
		} else if run.Days >= c.Target {
			held++
		}
	}
	return held
}
