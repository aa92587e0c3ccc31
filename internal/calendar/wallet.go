package calendar

import (
	"context"
	"fmt"

	"streakd/internal/civil"
	"streakd/internal/layout"
	"streakd/internal/rewards"
	"streakd/internal/store"
)

// Wallet is a balance, or a change to one.
type Wallet struct {
	Points      int64
	MakeUpCards int
	Freezes     int
}

func (u *User) Wallet() Wallet {
	head := &u.record.Head
	return Wallet{Points: head.Points, MakeUpCards: head.MakeUpCards, Freezes: head.Freezes}
}

// enter is the one way in which the wallet changes, so the ledger always sums to it.
func (u *User) enter(entry store.Entry) {
	head := &u.record.Head
	head.Points += entry.Points
	head.MakeUpCards += entry.MakeUpCards
	head.Freezes += entry.Freezes
	head.Entries++
	entry.Number = head.Entries
	u.change.Entries = append(u.change.Entries, entry)
}

// room is how much more the wallet can take.
func (u *User) room() Wallet {
	held := u.Wallet()
	return Wallet{
		Points:      layout.MaxPoints - held.Points,
		MakeUpCards: layout.MaxMakeUpCards - held.MakeUpCards,
		Freezes:     max(0, u.settings.MaxFreezes-held.Freezes),
	}
}

// program is the campaigns that this user is in, for a question about the dates from first to last.
func (u *User) program(first, last civil.Date) rewards.Program {
	program := u.settings.Program.For(u.record.Flags, u.record.Tags)
	u.reach(program.Reach(u.sheet, first, last), u.today)
	return program
}

func (u *User) Campaigns() []rewards.Progress {
	return u.program(u.today, u.today).Progress(u.sheet, u.today)
}

// pay grants what the change, which the sheet already shows, has earned.
func (u *User) pay(change rewards.Change) {
	change.After = u.sheet
	u.Outcome.Paid = u.program(change.First, change.Last).Pay(&change)
	for i := range u.Outcome.Paid {
		paid, room := &u.Outcome.Paid[i], u.room()
		paid.Points = min(paid.Points, room.Points)
		paid.MakeUpCards = min(paid.MakeUpCards, room.MakeUpCards)
		paid.Freezes = min(paid.Freezes, room.Freezes)
		u.enter(store.Entry{
			Kind: store.RewardEntry, At: u.now, Date: change.Last, Actor: u.caller.ID,
			CampaignID: paid.Campaign.ID, Title: paid.Campaign.Title,
			Points: paid.Points, MakeUpCards: paid.MakeUpCards, Freezes: paid.Freezes, Item: paid.Item,
		})
	}
}

// AdjustWallet adds or takes away, once for each idempotency key.
func (s *Service) AdjustWallet(ctx context.Context, request Request, by Wallet, reason, idempotencyKey string) (*User, error) {
	if err := checkReason(reason); err != nil {
		return nil, err
	}
	receipt, err := newReceipt(idempotencyKey, fmt.Appendf(nil, "adjustWallet %d %d %d %q", by.Points, by.MakeUpCards, by.Freezes, reason))
	if err != nil {
		return nil, err
	}
	request.Need.Days = true
	return s.write(ctx, request, &operation{receipt: receipt, decide: func(u *User) error {
		if earlier, err := u.earlierReceipt(receipt); earlier != nil || err != nil {
			return err
		}
		u.issueReceipt(receipt, nil)
		return u.adjust(by, reason)
	}})
}

func (u *User) adjust(by Wallet, reason string) error {
	held, room := u.Wallet(), u.room()
	if held.Points+by.Points < 0 || held.MakeUpCards+by.MakeUpCards < 0 || held.Freezes+by.Freezes < 0 {
		return refuse(InsufficientBalance, "a balance would go below zero: the wallet has points %d, make-up cards %d, freezes %d",
			held.Points, held.MakeUpCards, held.Freezes)
	}
	if by.Points > room.Points || by.MakeUpCards > room.MakeUpCards {
		return refuse(OutOfRange, "a wallet holds at most %d points and %d make-up cards", int64(layout.MaxPoints), layout.MaxMakeUpCards)
	}
	u.enter(store.Entry{
		Kind: store.AdjustmentEntry, At: u.now, Reason: reason, Actor: u.caller.ID,
		Points: by.Points, MakeUpCards: by.MakeUpCards, Freezes: min(by.Freezes, room.Freezes),
	})
	u.changed = true
	return nil
}
