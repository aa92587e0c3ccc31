package tally

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"streakd/internal/civil"
	"streakd/internal/days"
)

func TestEveryBudgetGivesWhatAPlainMapDoes(t *testing.T) {
	for budget, spills := range map[int]bool{2000: true, 50_000: true, 1 << 30: false} {
		random, gathered := rand.New(rand.NewPCG(1, 2)), New(budget)
		defer gathered.Close()
		want := map[string][]civil.Date{}
		gathered.Place("has no days")
		for range 20_000 {
			user, date := strconv.Itoa(random.IntN(900)), civil.FirstDate.Add(random.IntN(1500))
			gathered.Sign(gathered.Place(user), date)
			want[user] = append(want[user], date)
			if gathered.Full() {
				require.NoError(t, gathered.Spill())
			}
		}
		require.Equal(t, spills, len(gathered.runEnds) > 1)

		var users []string
		var reached float64
		require.NoError(t, gathered.Each(func(user string, sheet days.Sheet, share float64) error {
			slices.Sort(want[user])
			require.Equal(t, slices.Compact(want[user]), slices.Collect(sheet.SignedDates(civil.FirstDate, 9999)))
			users, reached = append(users, user), share
			return nil
		}))
		require.Equal(t, slices.Sorted(maps.Keys(want)), users)
		require.Equal(t, 1.0, reached)
	}
}
