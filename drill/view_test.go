package drill

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"streakd/internal/testbed"
)

// view is what a gateway says about a user.
type view struct {
	History struct{ SignedDates []string }
	Wallet  amounts
	Flags   []struct{ Value int }
}

type amounts struct{ Points, MakeUpCards, Freezes int }

var viewFields = fmt.Sprintf(`history(from: %q) { signedDates } wallet { points makeUpCards freezes } flags { value }`, date(1))

func (v view) signed(day int) bool { return slices.Contains(v.History.SignedDates, date(day)) }

func (v view) counter() int { return v.Flags[0].Value }

func (v view) adjustments() int { return v.Wallet.Points / adjustmentPoints }

// shortfall says how the view breaks the promise, and is nil if it keeps it.
func (v view) shortfall(p promise) error {
	for _, day := range p.days {
		if !v.signed(day) {
			return fmt.Errorf("day %d is not signed", day)
		}
	}
	switch {
	case p.repairCleared && v.signed(repairedDay):
		return errors.New("a day that was cleared is signed")
	case v.adjustments() < p.adjustments:
		return fmt.Errorf("%d adjustments in the wallet, %d acknowledged", v.adjustments(), p.adjustments)
	case v.counter() < p.counter:
		return fmt.Errorf("the counter is %d, after it was %d", v.counter(), p.counter)
	}
	return nil
}

// reading is a view beside what had been promised when it was asked for.
type reading struct {
	*account
	view
	promise promise
}

func (s *site) read(gateway *testbed.GatewayProcess, accounts ...*account) ([]reading, error) {
	readings, ids := make([]reading, len(accounts)), make([]string, len(accounts))
	s.journal.locked(func() {
		for i, a := range accounts {
			readings[i], ids[i] = reading{account: a, promise: s.journal.promiseTo(a)}, a.id
		}
	})
	list, err := json.Marshal(ids)
	if err != nil {
		return nil, err
	}
	answer, err := ask[struct{ Users []view }](gateway, adminToken, fmt.Sprintf("{ users(ids: %s) { %s } }", list, viewFields))
	if err != nil {
		return nil, err
	}
	for i := range readings {
		readings[i].view = answer.Users[i]
	}
	return readings, nil
}

const usersPerRead = 50

// expectPromisesKept reads the accounts, and returns the first failure or shortfall.
func (s *site) expectPromisesKept(gateway *testbed.GatewayProcess, accounts ...*account) error {
	readings, err := s.read(gateway, accounts...)
	for _, r := range readings {
		if err := r.shortfall(r.promise); err != nil {
			return fmt.Errorf("%s through %s: %w", r.id, gateway.Addr, err)
		}
	}
	return err
}

func isConnectionError(err error) bool {
	netError, ok := errors.AsType[net.Error](err)
	return ok && !netError.Timeout() || errors.Is(err, io.ErrUnexpectedEOF)
}
