package drill

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"streakd/internal/testbed"
)

// journal records what was asked and what was acknowledged. A write that was sent and never acknowledged
// may have happened once, or not at all.
type journal struct {
	mu       sync.Mutex
	accounts map[string]*account
	counts   map[count]int
	// violations are broken promises, by kind.
	violations map[violation][]string
	// staleAllowedUntil and redisLostAt lie far ahead while a failure lasts.
	staleAllowedUntil, redisLostAt time.Time
}

// account is the journal's part for one user.
type account struct {
	id, token string
	// daysAsked may be signed; daysAcknowledged must be. daysNew were answered as not signed before.
	daysAsked, daysAcknowledged, daysNew [today + 1]bool
	// foreignDays holds when another program began a SETBIT that Redis acknowledged.
	foreignDays                [lastForeignDay + 1]time.Time
	repairBegun, repairCleared bool
	// adjustments says of each idempotency key whether it was acknowledged.
	adjustments map[string]bool
	// additions holds the counter's value after each key, and 0 where that is unknown.
	additions map[string]int
}

type count string

const (
	signIns        count = "sign-ins"
	makeUps        count = "make-ups"
	adjustments    count = "adjustments"
	additions      count = "additions"
	repairs        count = "repairs"
	foreignBits    count = "foreign bits"
	repeats        count = "repeats"
	reads          count = "reads"
	staleReads     count = "stale reads during a failure"
	failedRequests count = "failed requests"
)

type violation string

const (
	lostWrite       violation = "an acknowledged write is missing"
	doneTwice       violation = "something was paid or added twice"
	neverAsked      violation = "something is there that nobody asked for"
	unbalanced      violation = "a ledger or wallet does not add up"
	staleRead       violation = "a read was stale with every server up"
	unexpectedReply violation = "a reply was neither an answer nor UNAVAILABLE"
)

func newJournal() *journal {
	return &journal{accounts: map[string]*account{}, counts: map[count]int{}, violations: map[violation][]string{}}
}

// locked runs f with the journal and its accounts to itself.
func (j *journal) locked(f func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	f()
}

func (j *journal) account(id string) (a *account) {
	j.locked(func() {
		if a = j.accounts[id]; a == nil {
			a = &account{id: id, token: testbed.UserToken(id), adjustments: map[string]bool{}, additions: map[string]int{}}
			j.accounts[id] = a
		}
	})
	return a
}

func (j *journal) everyAccount() (all []*account) {
	j.locked(func() { all = slices.Collect(maps.Values(j.accounts)) })
	return all
}

// violate needs the lock.
func (j *journal) violate(kind violation, a *account, format string, args ...any) {
	j.violations[kind] = append(j.violations[kind], a.id+": "+fmt.Sprintf(format, args...))
}

// noteFailure counts a request that got no answer. Only UNAVAILABLE and a broken connection are in order.
func (j *journal) noteFailure(a *account, err error) {
	j.locked(func() {
		j.counts[failedRequests]++
		if code := testbed.ErrorCode(err); code != "UNAVAILABLE" && !isConnectionError(err) {
			j.violate(unexpectedReply, a, "%v", err)
		}
	})
}

// promise is the least that a read must show, given what was acknowledged before it was sent.
type promise struct {
	days                 []int
	repairCleared        bool
	adjustments, counter int
}

// promiseTo needs the lock.
func (j *journal) promiseTo(a *account) promise {
	p := promise{repairCleared: a.repairCleared}
	for day, acknowledged := range a.daysAcknowledged {
		// Redis alone held the other program's bits, so they went with its data.
		if acknowledged || day <= lastForeignDay && a.foreignDays[day].After(j.redisLostAt) {
			p.days = append(p.days, day)
		}
	}
	for _, acknowledged := range a.adjustments {
		if acknowledged {
			p.adjustments++
		}
	}
	for _, value := range a.additions {
		p.counter = max(p.counter, value)
	}
	return p
}
