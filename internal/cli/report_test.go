package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streakd/internal/gateway/gatewaytest"
	"streakd/internal/testbed"
)

func TestReportPrintsActivesAndRetention(t *testing.T) {
	s := newDataSite(t)
	s.output("user_id,date\na,2027-01-08\nb,2027-01-08\nc,2027-01-08\na,2027-01-10\n", "import", "-")
	args := []string{"report", "--from", "2027-01-08", "--after-days", "1,2"}
	require.Equal(t, "date,active,retained_day_1,retained_day_2\n2027-01-08,3,0,1\n2027-01-09,0,0,\n2027-01-10,1,,\n",
		s.output("", append(args, "--format", "csv")...))
	require.Contains(t, s.output("", args...), "2027-01-08       3  0 (0.0%)  1 (33.3%)\n")
	require.Equal(t, 1+defaultReportDays, strings.Count(s.output("", "report"), "\n"))
	require.Contains(t, s.try("", "report", "--from", "2027-01-11").stderr, "is after to")
}

func TestReportNeedsADatabase(t *testing.T) {
	redis := testbed.Redis(t)
	result := dataSite{t, gatewaytest.OnRedis(t, redis.URL, redis.Client(), "none")}.try("", "report")
	require.Equal(t, exitFailure, result.status)
	require.Contains(t, result.stderr, "reports need a database")
}
