package layout

import "streakd/internal/civil"

// Head is what is kept about a user besides days, flags and tags. A user never seen has the zero Head.
type Head struct {
	Version        int64
	Stamp          int64
	Epoch          int64
	Entries        int64
	Generation     int
	LastSignIn     civil.Date
	SettledThrough civil.Date
	ZoneChangedAt  int64
	Points         int64
	MakeUpCards    int
	Freezes        int
	Zone           string
}

// The most that a wallet holds.
const (
	MaxPoints      = 1<<MaxWidth - 1
	MaxMakeUpCards = 1<<31 - 1
	MaxFreezes     = 365
)

// LastStoredDate is the latest date that the head's 16-bit dates hold.
const LastStoredDate civil.Date = 1<<16 - 1

// VersionBytes is the length of the version, with which every head starts.
const VersionBytes = 5

// MaxZoneBytes bounds a zone's name; the longest that IANA has is 32 bytes.
const MaxZoneBytes = 40

var (
	headRecord = &Record{Name: "head", Suffix: headSuffix, Doc: "Version, zone and wallet. Dates count days, with 1 for 2000-01-01 and 0 for none."}

	versionField       = headRecord.builtIn("version", VersionBytes*8, 1, "Raised by every write, which commits only if it is still the one read.")
	stampField         = headRecord.builtIn("stamp", 24, 1, "Random, so that a write whose reply was lost can recognise itself.")
	epochField         = headRecord.builtIn("epoch", 32, 1, "The database's epoch when this copy was last checked against it.")
	entriesField       = headRecord.builtIn("entries", 32, 1, "The number of the newest ledger entry.")
	generationField    = headRecord.builtIn("generation", 12, 1, "How many layout migrations the flags and tags have been through.")
	lastSignInField    = headRecord.builtIn("lastSignIn", 16, 1, "The date that signIn last signed.")
	settledField       = headRecord.builtIn("settledThrough", 16, 1, "The last date for which spent freezes are recorded.")
	zoneChangedAtField = headRecord.builtIn("zoneChangedAt", 35, 1, "When a client last changed the zone, in Unix seconds.")
	pointsField        = headRecord.builtIn("points", MaxWidth, 1, "The wallet's points.")
	cardsField         = headRecord.builtIn("makeUpCards", 31, 1, "The wallet's make-up cards.")
	freezesField       = headRecord.builtIn("freezes", 13, 1, "The wallet's freezes.")
	zoneField          = headRecord.builtIn("zone", 8, MaxZoneBytes, "The IANA name, in ASCII. The string ends where the name does.")
)

func (h *Head) Encode() []byte {
	fixed := zoneField.Offset / 8
	b := make([]byte, fixed, fixed+len(h.Zone))
	versionField.Set(b, 0, h.Version)
	stampField.Set(b, 0, h.Stamp)
	epochField.Set(b, 0, h.Epoch)
	entriesField.Set(b, 0, h.Entries)
	generationField.Set(b, 0, int64(h.Generation))
	lastSignInField.Set(b, 0, int64(h.LastSignIn))
	settledField.Set(b, 0, int64(h.SettledThrough))
	zoneChangedAtField.Set(b, 0, h.ZoneChangedAt)
	pointsField.Set(b, 0, h.Points)
	cardsField.Set(b, 0, int64(h.MakeUpCards))
	freezesField.Set(b, 0, int64(h.Freezes))
	return append(b, h.Zone...)
}

func DecodeHead(b []byte) Head {
	return Head{
		Version:        versionField.Get(b, 0),
		Stamp:          stampField.Get(b, 0),
		Epoch:          epochField.Get(b, 0),
		Entries:        entriesField.Get(b, 0),
		Generation:     int(generationField.Get(b, 0)),
		LastSignIn:     civil.Date(lastSignInField.Get(b, 0)),
		SettledThrough: civil.Date(settledField.Get(b, 0)),
		ZoneChangedAt:  zoneChangedAtField.Get(b, 0),
		Points:         pointsField.Get(b, 0),
		MakeUpCards:    int(cardsField.Get(b, 0)),
		Freezes:        int(freezesField.Get(b, 0)),
		Zone:           string(b[min(zoneField.Offset/8, len(b)):]),
	}
}

// EncodeVersion is the start of every head that has this version.
func EncodeVersion(version int64) []byte {
	return versionField.Set(make([]byte, VersionBytes), 0, version)
}
