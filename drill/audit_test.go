package drill

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streakd/internal/testbed"
)

type entry struct {
	amounts
	Kind, Date, CampaignID, Reason string
}

// subject names what an entry is for; no two entries of a ledger may have the same.
func (e entry) subject() string {
	switch e.Kind {
	case "REWARD":
		return e.CampaignID
	case "MAKE_UP":
		return e.Date
	case "ADJUSTMENT":
		return e.Reason
	}
	return ""
}

func readLedger(gateway *testbed.GatewayProcess, a *account) ([]entry, error) {
	type page struct {
		User struct {
			Ledger struct {
				Nodes    []entry
				PageInfo struct {
					HasNextPage bool
					EndCursor   string
				}
			}
		}
	}
	var entries []entry
	for after := "null"; ; {
		answer, err := ask[page](gateway, adminToken, fmt.Sprintf(`{ user(id: %q) { ledger(first: 50, after: %s) {
			nodes { kind date campaignId reason points makeUpCards freezes } pageInfo { hasNextPage endCursor } } } }`, a.id, after))
		ledger := answer.User.Ledger
		if entries = append(entries, ledger.Nodes...); err != nil || !ledger.PageInfo.HasNextPage {
			return entries, err
		}
		after = fmt.Sprintf("%q", ledger.PageInfo.EndCursor)
	}
}

// audit holds every user, through every gateway, to the journal. The load must have stopped.
func (s *site) audit(t *testing.T) {
	for _, gateway := range s.gateways {
		for accounts := range slices.Chunk(s.journal.everyAccount(), usersPerRead) {
			readings, err := s.read(gateway, accounts...)
			require.NoError(t, err)
			for _, r := range readings {
				s.journal.locked(func() { s.journal.auditView(r) })
				if s.hasLedger && gateway == s.gateways[0] {
					entries, err := readLedger(gateway, r.account)
					require.NoError(t, err)
					s.journal.locked(func() { s.journal.auditLedger(r, entries) })
				}
			}
		}
	}
}

// earned lists what the signed days should have paid or cost, by the subject of its entry.
func (v view) earned() map[string]amounts {
	earned := map[string]amounts{}
	if v.signed(today) {
		earned["daily"] = amounts{Points: dailyPoints}
	}
	for day := firstMakeUpDay; day < today; day++ {
		if v.signed(day) {
			earned[date(day)] = amounts{MakeUpCards: -1}
		}
	}
	if len(earned) == 1+today-firstMakeUpDay {
		earned["streak"] = amounts{Points: streakPoints}
	}
	return earned
}

func (a *amounts) add(other amounts) {
	a.Points += other.Points
	a.MakeUpCards += other.MakeUpCards
	a.Freezes += other.Freezes
}

func (j *journal) auditView(r reading) {
	a := r.account
	if err := r.shortfall(r.promise); err != nil {
		j.violate(lostWrite, a, "%v", err)
	}
	for day := 1; day <= today; day++ {
		if r.signed(day) && !a.daysAsked[day] {
			j.violate(neverAsked, a, "day %d is signed", day)
		}
	}
	if r.counter() > len(a.additions) {
		j.violate(doneTwice, a, "the counter is %d after %d additions", r.counter(), len(a.additions))
	}
	adjusted := r.view.adjustments()
	if adjusted > len(a.adjustments) {
		j.violate(doneTwice, a, "%d adjustments in the wallet, %d sent", adjusted, len(a.adjustments))
	}
	want := amounts{Points: adjusted * adjustmentPoints, MakeUpCards: adjusted}
	for _, earned := range r.earned() {
		want.add(earned)
	}
	if r.Wallet != want {
		j.violate(unbalanced, a, "the wallet is %+v; its days and adjustments come to %+v", r.Wallet, want)
	}
}

func (j *journal) auditLedger(r reading, entries []entry) {
	a := r.account
	var sum amounts
	entered := map[string]bool{}
	for _, e := range entries {
		sum.add(e.amounts)
		if subject := e.subject(); subject != "" && entered[subject] {
			j.violate(doneTwice, a, "the ledger has %s twice", subject)
		}
		entered[e.subject()] = true
		if _, sent := a.adjustments[e.Reason]; e.Kind == "ADJUSTMENT" && !sent {
			j.violate(neverAsked, a, "the ledger has the adjustment %q", e.Reason)
		}
	}
	if sum != r.Wallet {
		j.violate(unbalanced, a, "the wallet is %+v; the ledger comes to %+v", r.Wallet, sum)
	}
	for key, acknowledged := range a.adjustments {
		if acknowledged && !entered[key] {
			j.violate(lostWrite, a, "the ledger lacks %s", key)
		}
	}
	for subject := range r.earned() {
		if !entered[subject] {
			j.violate(lostWrite, a, "the ledger lacks %s", subject)
		}
	}
}

// report logs the counts, and fails the test for each kind of violation, or if the load left a kind of write out.
func (s *site) report(t *testing.T) {
	j := s.journal
	j.locked(func() {
		needed := []count{signIns, makeUps, adjustments, additions, repairs, repeats, reads}
		if s.redis != nil {
			needed = append(needed, foreignBits)
		}
		for _, kind := range needed {
			assert.Positive(t, j.counts[kind], "acknowledged %s", kind)
		}
		figures := []string{fmt.Sprint(len(j.accounts), " users")}
		for _, kind := range append(needed, staleReads, failedRequests) {
			figures = append(figures, fmt.Sprint(j.counts[kind], " ", kind))
		}
		violations := 0
		for kind, cases := range j.violations {
			violations += len(cases)
			t.Errorf("%s, %d times:\n  %s", kind, len(cases), strings.Join(cases[:min(3, len(cases))], "\n  "))
		}
		t.Logf("%s; %d violations", strings.Join(figures, ", "), violations)
	})
}
