// Package store says what streakd asks of storage: read users, and commit a change if the user's version is
// still the one that was read. A store knows no rules; its subpackages are named for their technology.
package store

import (
	"context"
	"slices"
	"time"

	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/layout"
)

// Store is safe for concurrent use. A failure is a fault.Unavailable.
type Store interface {
	// Read returns one record for each user, in order. A user never seen has an empty one.
	Read(ctx context.Context, users []string, query Query) ([]Record, error)
	// Commit applies each change atomically, except those whose user has changed since the read, which it
	// returns in order. After an error, any of the changes may or may not have been applied.
	Commit(ctx context.Context, changes ...*Change) (conflicts []*Change, err error)
	// Users visits the id of every stored user once, a page at a time, in byte order.
	Users(ctx context.Context, visit func(users []string) error) error

	// Setting is a value that belongs to no user; it is empty until it is set.
	Setting(ctx context.Context, name string) (string, error)
	// SwapSetting reports false, and changes nothing, unless the setting still has the old value.
	SwapSetting(ctx context.Context, name, old, value string) (bool, error)

	Ping(ctx context.Context) error
	Close() error
}

// Query is the least that a read must return. The head always comes.
type Query struct {
	Months      civil.Span
	Flags, Tags bool
	// Receipt asks for the receipt with this Key, if one was issued in the day before its At.
	Receipt *Receipt
}

// NoMonths is the span of a query that needs no days.
var NoMonths = civil.Span{From: 0, To: -1}

// AllTime is the Known span of a record that was read whole.
var AllTime = civil.Span{From: civil.FirstMonth, To: civil.NewMonth(9999, time.December)}

// MaxDaysAhead is how far past today a day can be marked, as a holiday.
const MaxDaysAhead = 366

// Everything is the query for all that can be stored about a user by now, in any zone.
func Everything(now time.Time) Query {
	horizon := civil.DateOf(now.UTC()).Add(MaxDaysAhead + 3).Month()
	return Query{Months: civil.Span{From: civil.FirstMonth, To: horizon}, Flags: true, Tags: true}
}

// Record is what was read about a user.
type Record struct {
	User string
	Head layout.Head
	Days days.Sheet
	// Known is the months that were read. Days says nothing about the others.
	Known       civil.Span
	Flags, Tags []byte
	Receipt     *Receipt
}

func (r *Record) Clone() Record {
	clone := *r
	clone.Days, clone.Flags, clone.Tags = r.Days.Clone(), slices.Clone(r.Flags), slices.Clone(r.Tags)
	return clone
}

// InGeneration reports whether that generation of the layout describes the record's flags and tags.
func (r *Record) InGeneration(generation int) bool {
	return r.Head.Generation == generation || len(r.Flags)+len(r.Tags) == 0
}

// Change is one atomic write. A store applies only the difference between its two records, so that what
// was not read, and bits that another program has set since, stay as they are.
type Change struct {
	Before, After *Record
	// Erase first removes everything about the user. After must then be empty but for its version, and
	// its SettledThrough, which is the last date that the erasure covers.
	Erase bool
	// Keep lifts any expiry that another program gave to the months of After.
	Keep bool
	// Entries and Events are kept only by a store that has a database.
	Entries []Entry
	Events  []Event
	Receipt *Receipt
}

// UsersOf names the user of each change.
func UsersOf(changes []*Change) []string {
	users := make([]string, len(changes))
	for i, change := range changes {
		users[i] = change.Before.User
	}
	return users
}

// ReceiptLifetime is how long an idempotency key is honoured.
const ReceiptLifetime = 24 * time.Hour

// Receipt remembers a write that came with an idempotency key.
type Receipt struct {
	Key, Request Digest
	At           time.Time
	Result       []byte
}

// Digest stands for text of any length.
type Digest [16]byte

type EntryKind string

const (
	RewardEntry      EntryKind = "REWARD"
	MakeUpEntry      EntryKind = "MAKE_UP"
	FreezeSpentEntry EntryKind = "FREEZE_SPENT"
	AdjustmentEntry  EntryKind = "ADJUSTMENT"
	RepairEntry      EntryKind = "REPAIR"
)

// Entry is a line of a user's ledger. The amounts are what the wallet really gained or lost.
type Entry struct {
	// Number counts a user's entries from 1.
	Number      int64
	At          time.Time
	Kind        EntryKind
	Date        civil.Date
	Points      int64
	MakeUpCards int
	Freezes     int
	CampaignID  string
	Title       string
	Item        string
	Reason      string
	Actor       string
}

// Event is a webhook message for one receiver.
type Event struct {
	ID   string
	URL  string
	Type string
	Body []byte
}
