package backup

import (
	"encoding/json"
	"io"
	"time"

	"streakd/internal/layout"
)

type Writer struct {
	lines     *json.Encoder
	placement layout.Placement
	users     int
}

// NewWriter writes the header. The users' flags and tags must be in this placement.
func NewWriter(w io.Writer, placement layout.Placement) (*Writer, error) {
	lines := json.NewEncoder(w)
	lines.SetEscapeHTML(false)
	return &Writer{lines: lines, placement: placement}, lines.Encode(headerLine{formatName, Version, placement})
}

// Write takes the users in order of id. It leaves out, and reports false for, one who has nothing.
func (w *Writer) Write(u *User) (bool, error) {
	head := &u.Head
	line := bodyLine{
		User: u.User, Days: spellDays(u.Days), Zone: head.Zone, LastSignIn: head.LastSignIn, SettledThrough: head.SettledThrough,
		Wallet: amounts{head.Points, head.MakeUpCards, head.Freezes}, LastEntry: head.Entries,
		Flags: flagValues(w.placement.Flags, u.Flags), Tags: tagNames(w.placement.Tags, u.Tags),
	}
	if len(line.Days)+len(line.Flags)+len(line.Tags) == 0 && Account(*head) == (layout.Head{}) {
		return false, nil
	}
	if head.ZoneChangedAt != 0 {
		line.ZoneChangedAt = time.Unix(head.ZoneChangedAt, 0).UTC()
	}
	line.Ledger = make([]entry, len(u.Ledger))
	for i := range u.Ledger {
		line.Ledger[i] = entry(u.Ledger[i])
	}
	w.users++
	return true, w.lines.Encode(&line)
}

// Finish writes the trailer, without which the backup is refused.
func (w *Writer) Finish() error { return w.lines.Encode(bodyLine{End: &trailer{w.users}}) }

// Account is the part of a head that tells of the user's own doings, rather than of the store's bookkeeping.
func Account(head layout.Head) layout.Head {
	head.Version, head.Stamp, head.Epoch, head.Generation, head.SettledThrough = 0, 0, 0, 0, 0
	return head
}
