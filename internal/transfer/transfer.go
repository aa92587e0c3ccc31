// Package transfer moves history in and out of a store that gateways may be using: it checks a whole file
// before it writes, and then writes in short batches. Its subpackages know the file formats; it knows no
// store's technology, and prints nothing.
package transfer

import (
	"streakd/internal/calendar"
	"streakd/internal/store"
	"streakd/internal/store/sqlstore"
)

// usersPerBatch keeps a transaction to some milliseconds, so that gateways get their turns on SQLite.
const usersPerBatch = 500

// Site is the deployment that history enters or leaves.
type Site struct {
	Store    store.Store
	Calendar *calendar.Service
	// Database is nil when there is none, and so no ledger.
	Database *sqlstore.Store
}
