package tally

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"streakd/internal/civil"
	"streakd/internal/days"
)

type cell struct {
	month  civil.Month
	signed uint32
}

const (
	prefixBytes = 1 + 4
	cellBytes   = 4 + 4
)

// appendUser writes the length of the id, the number of cells, the id and the cells.
func appendUser(b []byte, user string, cells []cell) []byte {
	b = binary.LittleEndian.AppendUint32(append(b, byte(len(user))), uint32(len(cells)))
	b = append(b, user...)
	for _, c := range cells {
		b = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(b, uint32(c.month)), c.signed)
	}
	return b
}

// run reads one spill, and stands at one of its users.
type run struct {
	reader      *bufio.Reader
	user        string
	body, cells []byte
}

func (r *run) advance() error {
	prefix, err := r.reader.Peek(prefixBytes)
	if err != nil {
		return err
	}
	idEnd := prefixBytes + int(prefix[0])
	size := idEnd + cellBytes*int(binary.LittleEndian.Uint32(prefix[1:]))
	r.body = slices.Grow(r.body[:0], size)[:size]
	_, err = io.ReadFull(r.reader, r.body)
	r.user, r.cells = string(r.body[prefixBytes:idEnd]), r.body[idEnd:]
	return err
}

func (r *run) addTo(sheet *days.Sheet) {
	monthAt := func(offset int) civil.Month { return civil.Month(binary.LittleEndian.Uint32(r.cells[offset:])) }
	sheet.Cover(civil.Span{From: monthAt(0), To: monthAt(len(r.cells) - cellBytes)})
	for offset := 0; offset < len(r.cells); offset += cellBytes {
		sheet.Edit(monthAt(offset)).Signed |= binary.LittleEndian.Uint32(r.cells[offset+4:])
	}
}

// queue has the runs that have users left, with the lowest id last.
type queue []*run

func (q *queue) advance(r *run) error {
	if err := r.advance(); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	i, _ := slices.BinarySearchFunc(*q, r.user, func(other *run, user string) int {
		if other.user == user {
			return -1
		}
		return strings.Compare(user, other.user)
	})
	*q = slices.Insert(*q, i, r)
	return nil
}

// Each visits every user who has a day, once, with the share of the tally that has been visited so far.
func (t *Tally) Each(visit func(user string, sheet days.Sheet, share float64) error) error {
	if err := t.Spill(); err != nil {
		return err
	}
	var runs queue
	var start, visited int64
	for _, end := range t.runEnds {
		if err := runs.advance(&run{reader: bufio.NewReader(t.spool.Section(start, end))}); err != nil {
			return err
		}
		start = end
	}
	for len(runs) > 0 {
		var sheet days.Sheet
		user := runs[len(runs)-1].user
		for len(runs) > 0 && runs[len(runs)-1].user == user {
			lowest := runs[len(runs)-1]
			runs, visited = runs[:len(runs)-1], visited+int64(len(lowest.body))
			lowest.addTo(&sheet)
			if err := runs.advance(lowest); err != nil {
				return err
			}
		}
		if err := visit(user, sheet, float64(visited)/float64(t.spool.Len())); err != nil {
			return err
		}
	}
	return nil
}
