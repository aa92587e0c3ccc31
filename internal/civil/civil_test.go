package civil

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestMonthsAgreeWithPackageTime(t *testing.T) {
	for m := FirstMonth - 24; m <= NewMonth(9999, time.December); m++ {
		first := time.Date(2000, time.Month(m+1), 1, 0, 0, 0, 0, time.UTC)
		if !m.First().Midnight().Equal(first) || m.String() != first.Format("2006-01") || m.Last().Month() != m {
			t.Fatalf("month %d is %s and starts on %s, want %s", m, m, m.First(), first)
		}
	}
}

func TestDatesAgreeWithPackageTime(t *testing.T) {
	for d := FirstDate - 800; d <= NewDate(9999, time.December, 31); d++ {
		year, wantMonth, wantDay := d.Midnight().Date()
		if month, day := d.Split(); month != NewMonth(year, wantMonth) || day != wantDay {
			t.Fatalf("%s splits into %s and %d", d.Midnight(), month, day)
		}
	}
}

func TestFirstDateIsTheStartOf2000(t *testing.T) {
	require.Equal(t, "2000-01-01", FirstDate.String())
	require.Equal(t, FirstDate, FirstMonth.First())
}

func TestWeekStartCrossesTheYear(t *testing.T) {
	saturday := NewDate(2027, time.January, 2)
	require.Equal(t, "2026-12-28", saturday.WeekStart(time.Monday).String())
	require.Equal(t, "2026-12-27", saturday.WeekStart(time.Sunday).String())
	require.Equal(t, saturday, saturday.WeekStart(time.Saturday))
}

func TestParseDateRefusesNearMisses(t *testing.T) {
	for _, text := range []string{"", "1999-12-31", "2027-02-29", "2027-1-2", "2027-01-02T00:00:00Z", " 2027-01-02"} {
		_, err := ParseDate(text)
		require.ErrorContains(t, err, "YYYY-MM-DD", text)
	}
}

func FuzzWhatParsesPrintsTheSame(f *testing.F) {
	for _, seed := range []string{"2028-02-29", "2027-12", "9999-12-31", "+027-01-01"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if date, err := ParseDate(text); err == nil {
			require.Equal(t, text, date.String())
		}
		if month, err := ParseMonth(text); err == nil {
			require.Equal(t, text, month.String())
		}
	})
}
