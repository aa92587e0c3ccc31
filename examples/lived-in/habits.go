package main

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Every day here is counted back from today, and every source of chance is seeded,
// so each run draws the same picture.

const lastMadeUpDay = 6

var (
	madeUpDays = []int{44, 71, 130, 201}
	frozenDays = []int{12, 58, 59, 163}
	missedDays = []int{20, 21} // recent enough to make up
)

// regularDays are the days of someone who began with gaps and got better at it.
func regularDays() []int {
	chance := rand.New(rand.NewPCG(1, 1))
	taken := slices.Concat(madeUpDays, frozenDays, missedDays, []int{lastMadeUpDay})
	var days []int
	for ago := 1; ago <= 340; ago++ {
		lapse := 0.6 * float64(ago-60) / 280
		if chance.Float64() >= lapse && !slices.Contains(taken, ago) {
			days = append(days, ago)
		}
	}
	return days
}

// visitorDays are the days of the nth member of a crowd that joins over time and partly drifts away.
func visitorDays(n int) []int {
	chance := rand.New(rand.NewPCG(2, uint64(n)))
	joined := chance.IntN(100)
	keenness := 0.55 + 0.43*chance.Float64()
	daysOfInterest := 8 + 70*chance.ExpFloat64()
	days := []int{joined}
	for ago := joined - 1; ago >= 0; ago-- {
		if chance.Float64() < keenness*math.Exp(-math.Pow(float64(joined-ago)/daysOfInterest, 4)) {
			days = append(days, ago)
		}
	}
	return days
}
