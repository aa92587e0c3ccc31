package calendar

import (
	"cmp"
	"fmt"
	"time"

	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/fault"
	"streakd/internal/store"
)

// viewpoint is what all the users of one operation share.
type viewpoint struct {
	settings *Settings
	ledger   Ledger
	caller   Caller
	now      time.Time
}

// User is one user at one instant: what is stored, with the freezes and the token's zone that the next
// write will record already applied. A read and a write therefore see the same calendar.
type User struct {
	// Outcome is what the write that returned this user did.
	Outcome Outcome

	viewpoint

	// record shares its slices with change.Before until they are edited.
	record store.Record
	// change leads from what was read to record.
	change store.Change
	// changed is set by a write that has something to commit.
	changed bool
	// fieldsOnly limits that to flags and tags.
	fieldsOnly bool

	zone  *Zone
	today civil.Date
	// sheet is the record's days as they count: none signed after today, and excused ones frozen.
	sheet days.Sheet

	// short is set when an answer reached into months that were not read.
	short    bool
	complete bool
}

// Inspector shows whole records as their users would see them at an instant. It reuses the one User.
func (s *Service) Inspector(now time.Time) func(*store.Record) (*User, error) {
	u := &User{viewpoint: viewpoint{settings: s.Settings(), caller: Caller{Admin: true}, now: now}}
	return func(record *store.Record) (*User, error) { return u, u.open(record) }
}

// open starts the user afresh from a record, which it leaves as it is.
func (u *User) open(record *store.Record) error {
	*u = User{viewpoint: u.viewpoint, record: *record}
	u.change = store.Change{Before: record, After: &u.record}
	settings := u.settings
	zone, err := settings.Zone(cmp.Or(record.Head.Zone, settings.DefaultZone))
	if err != nil {
		return fmt.Errorf("the stored zone is unknown to this build: %s", err.Error())
	}
	u.zone, u.today = zone, u.todayIn(zone)
	if record.Known.Len() == 0 {
		return nil
	}
	u.refresh()
	u.reach(u.today, u.today)

	if claim := u.claimedZone(); claim != "" && claim != record.Head.Zone {
		claimed, err := settings.Zone(claim)
		if err != nil {
			return fault.New(fault.BadUserInput, "the token's zoneinfo claim: %s", err.Error())
		}
		u.adoptClaim(claimed)
	} else {
		u.spendFreezes()
	}
	return nil
}

// refresh must follow every change to the record's days, or to today.
func (u *User) refresh() {
	u.sheet = u.record.Days
	excused := u.settings.Excused
	if len(excused.Months) == 0 && u.sheet.FirstSigned(u.today+1, u.sheet.Span().To.Last()) == 0 {
		return
	}
	u.sheet = u.sheet.Clone()
	u.sheet.UnsignAfter(u.today)
	for m := max(excused.First, u.record.Known.From); m <= min(excused.Span().To, u.record.Known.To); m++ {
		if frozen := excused.Month(m).Frozen; frozen != 0 {
			u.sheet.Edit(m).Frozen |= frozen
		}
	}
}

// reach declares that an answer depends on these dates.
func (u *User) reach(from, to civil.Date) {
	known := u.record.Known
	if max(from, civil.FirstDate) >= known.From.First() &&
		(to <= known.To.Last() || known.To >= store.Everything(u.now).Months.To) {
		return
	}
	if u.complete {
		panic(fmt.Sprintf("calendar: %s to %s was not declared in the Need", from, to))
	}
	u.short = true
}

// mark is the one way in which days change. It edits a copy, so an earlier sheet stays as it was.
func (u *User) mark(mark days.Mark, dates ...civil.Date) {
	u.record.Days = u.record.Days.Clone()
	for _, d := range dates {
		u.reach(d, d)
		u.record.Days.Set(d, mark)
	}
	u.refresh()
}

// seal finishes the change for its commit.
func (u *User) seal() *store.Change {
	u.record.Head.Version++
	if u.fieldsOnly {
		return u.withoutDays()
	}
	u.change.Events = u.events()
	return &u.change
}

func (u *User) ID() string { return u.record.User }

func (u *User) TimeZone() string { return u.zone.Name() }

func (u *User) Today() civil.Date { return u.today }

func (u *User) NextDayAt() time.Time { return u.zone.Start(u.today + 1) }

func (u *User) SignedToday() bool { return u.SignedOn(u.today) }

// LastSignedOn is zero for a user who has never signed.
func (u *User) LastSignedOn() civil.Date {
	last := u.sheet.LastSigned(civil.FirstDate, u.today)
	u.reach(last, u.today)
	return last
}
