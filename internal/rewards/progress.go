package rewards

import (
	"streakd/internal/civil"
	"streakd/internal/days"
)

// Progress is where a user stands in a campaign today.
type Progress struct {
	Campaign *Campaign
	// Days, Target and Steps are for every kind but Multiply.
	Days, Target int
	Steps        []Step
	// NextOn is for Multiply; it is zero when no such date is left.
	NextOn civil.Date
}

type Step struct {
	At int
	Payment
	Reached, IsToday bool
}

// Progress lists the campaigns that run today.
func (p Program) Progress(sheet days.Sheet, today civil.Date) []Progress {
	list := make([]Progress, 0, len(p.Campaigns))
	for _, c := range p.Campaigns {
		switch {
		case !c.runsOn(today):
		case c.Kind == Multiply:
			list = append(list, Progress{Campaign: c, NextOn: p.nextOn(c, today)})
		default:
			list = append(list, p.progress(c, sheet, today))
		}
	}
	return list
}

func (p Program) progress(c *Campaign, sheet days.Sheet, today civil.Date) Progress {
	count, target := c.runLength(sheet, today), c.Target
	switch c.Kind {
	case Daily:
		target = len(c.Ladder)
	case Count:
		from, to := p.period(c, today)
		count, target = sheet.Count(from, today), c.targetIn(from, to)
	}

	// todays is the step that today's sign-in reaches, whether it has happened or is still to come.
	pending := 0
	if !sheet.Mark(today).Counts() {
		pending = 1
	}
	todays := count + pending
	if c.Kind == Daily || c.Repeat {
		todays = (todays-1)%target + 1
	}
	if c.Kind == Streak && c.Per == PerCampaign && c.streakMilestones(sheet, civil.FirstDate, today-1) > 0 {
		todays = target + 1
	}

	progress := Progress{Campaign: c, Days: min(todays-pending, target), Target: target}
	addStep := func(at int, reward Reward) {
		progress.Steps = append(progress.Steps, Step{At: at, Payment: Payment{c, reward}, Reached: progress.Days >= at, IsToday: todays == at})
	}
	for i, rung := range c.Ladder {
		addStep(i+1, rung)
	}
	if c.Kind != Daily {
		addStep(target, c.Reward)
	}
	return progress
}
