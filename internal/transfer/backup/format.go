// Package backup is the JSON Lines form of a store: a header, a line for each user in order of id, and a
// trailer that shows the file to be whole. The same users always give the same bytes. It knows no store's
// technology, and nothing of what a restore does.
package backup

import (
	"time"

	"streakd/internal/civil"
	"streakd/internal/layout"
	"streakd/internal/store"
)

const (
	formatName = "streakd-backup"
	// Version is raised when an older build would lose or misread something.
	Version = 1
)

// User is all that a backup has of one user. Of the head, it leaves out what only means something in one
// store: the version, stamp, epoch and generation.
type User struct {
	store.Record
	Ledger []store.Entry
}

type headerLine struct {
	Format  string           `json:"format"`
	Version int              `json:"version"`
	Layout  layout.Placement `json:"layout"`
}

type trailer struct {
	Users int `json:"users"`
}

// bodyLine is a user or, with End alone, the trailer.
type bodyLine struct {
	End *trailer `json:"end,omitzero"`

	User           string                 `json:"user,omitzero"`
	Days           map[civil.Month]string `json:"days,omitempty"`
	Zone           string                 `json:"zone,omitzero"`
	ZoneChangedAt  time.Time              `json:"zoneChangedAt,omitzero"`
	LastSignIn     civil.Date             `json:"lastSignIn,omitzero"`
	SettledThrough civil.Date             `json:"settledThrough,omitzero"`
	Wallet         amounts                `json:"wallet,omitzero"`
	Flags          map[string][]int64     `json:"flags,omitempty"`
	Tags           []string               `json:"tags,omitempty"`
	LastEntry      int64                  `json:"lastEntry,omitzero"`
	Ledger         []entry                `json:"ledger,omitempty"`
}

type amounts struct {
	Points      int64 `json:"points,omitzero"`
	MakeUpCards int   `json:"makeUpCards,omitzero"`
	Freezes     int   `json:"freezes,omitzero"`
}

// entry converts to and from store.Entry, so a field that is added there cannot be forgotten here.
type entry struct {
	Number      int64           `json:"number"`
	At          time.Time       `json:"at"`
	Kind        store.EntryKind `json:"kind"`
	Date        civil.Date      `json:"date,omitzero"`
	Points      int64           `json:"points,omitzero"`
	MakeUpCards int             `json:"makeUpCards,omitzero"`
	Freezes     int             `json:"freezes,omitzero"`
	CampaignID  string          `json:"campaignId,omitzero"`
	Title       string          `json:"title,omitzero"`
	Item        string          `json:"item,omitzero"`
	Reason      string          `json:"reason,omitzero"`
	Actor       string          `json:"actor,omitzero"`
}
