// Package tally gathers signed days that come in any order, and gives them back a user at a time, in order
// of id. Its memory is bounded: what exceeds the budget is spooled in sorted runs. It knows no file format
// and no store.
package tally

import (
	"maps"
	"slices"
	"strings"

	"streakd/internal/civil"
	"streakd/internal/transfer/spool"
)

// bytesPerUser is about what a user costs besides the id and the masks.
const bytesPerUser = 72

type Tally struct {
	budget, used int

	places map[string]int32
	// months has a mask for each place. One slice a month costs far less than one a user.
	months map[civil.Month][]uint32
	// latest spares the map for a file that is sorted by user.
	latest      string
	latestPlace int

	spool spool.Spool
	// runEnds are offsets in the spool.
	runEnds []int64
}

// New takes the bytes of memory that the tally may hold.
func New(budget int) *Tally {
	return &Tally{budget: budget, places: map[string]int32{}, months: map[civil.Month][]uint32{}}
}

// Place numbers the users from 0 as they first come. The numbers start again after a Spill.
func (t *Tally) Place(user string) int {
	if user == t.latest {
		return t.latestPlace
	}
	place, known := t.places[user]
	if !known {
		place = int32(len(t.places))
		// The id may be a slice of a long row.
		t.places[strings.Clone(user)] = place
		t.used += bytesPerUser + len(user)
	}
	t.latest, t.latestPlace = user, int(place)
	return t.latestPlace
}

func (t *Tally) Sign(place int, date civil.Date) {
	month, day := date.Split()
	masks := t.months[month]
	if place >= len(masks) {
		had := cap(masks)
		masks = slices.Grow(masks, place+1-len(masks))
		masks = masks[:cap(masks)]
		t.months[month], t.used = masks, t.used+4*(cap(masks)-had)
	}
	masks[place] |= 1 << (day - 1)
}

// Full says that it is time to Spill.
func (t *Tally) Full() bool { return t.used >= t.budget }

// Spill moves what is in memory to the spool.
func (t *Tally) Spill() error {
	users := slices.AppendSeq(make([]string, 0, len(t.places)), maps.Keys(t.places))
	slices.Sort(users)
	months := slices.Sorted(maps.Keys(t.months))
	columns := make([][]uint32, len(months))
	for i, month := range months {
		columns[i] = t.months[month]
	}
	var encoded []byte
	var cells []cell
	for _, user := range users {
		place := int(t.places[user])
		cells = cells[:0]
		for i, masks := range columns {
			if place < len(masks) && masks[place] != 0 {
				cells = append(cells, cell{months[i], masks[place]})
			}
		}
		if len(cells) == 0 {
			continue
		}
		encoded = appendUser(encoded[:0], user, cells)
		if _, err := t.spool.Write(encoded); err != nil {
			return err
		}
	}
	t.runEnds = append(t.runEnds, t.spool.Len())
	t.places, t.months, t.used, t.latest = map[string]int32{}, map[civil.Month][]uint32{}, 0, ""
	return nil
}

func (t *Tally) Close() { t.spool.Close() }
