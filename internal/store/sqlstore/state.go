package sqlstore

import (
	"bytes"
	"encoding/binary"
	"errors"

	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/layout"
	"streakd/internal/store"
)

// State is a user's whole record, and what the database has taken away from it. Without the second part,
// a signed bit in an old copy could not be told from one that another program has just set.
type State struct {
	store.Record
	// Cleared has a signed bit for each day that was unsigned again; the last such write was ClearedAt.
	Cleared   days.Sheet
	ClearedAt int64
	// ErasedAt is the version of the last erasure, which covered the days through ErasedThrough.
	ErasedAt      int64
	ErasedThrough civil.Date
}

// IsErased reports whether nothing has been written since the last erasure.
func (s *State) IsErased() bool { return s.ErasedAt != 0 && s.ErasedAt == s.Head.Version }

func (s *State) hasRow() bool { return s.Head.Version != 0 && !s.IsErased() }

// apply also takes in every signed bit that the writer saw, so that another program's days get saved.
func (s *State) apply(change *store.Change) {
	before, after := change.Before, change.After
	if change.Erase {
		// A second erasure no longer knows the user's zone, and so may see an earlier today.
		through := max(s.ErasedThrough, after.Head.SettledThrough)
		*s = State{Record: store.Record{User: s.User}, ErasedAt: after.Head.Version, ErasedThrough: through}
		s.Head.Version = after.Head.Version
		return
	}
	s.Head = after.Head
	s.Head.Epoch, s.Head.Stamp = 0, 0
	if !bytes.Equal(before.Flags, after.Flags) {
		s.Flags = after.Flags
	}
	if !bytes.Equal(before.Tags, after.Tags) {
		s.Tags = after.Tags
	}
	for i, month := range after.Days.Months {
		m := after.Days.First + civil.Month(i)
		old := before.Days.Month(m)
		if month == (days.Month{}) && old == month {
			continue
		}
		unsigned, stored := old.Signed&^month.Signed, s.Days.Edit(m)
		stored.Signed = stored.Signed&^unsigned | month.Signed
		stored.MadeUp, stored.Frozen = month.MadeUp, month.Frozen
		if cleared := s.Cleared.Month(m).Signed; cleared|unsigned != 0 {
			s.Cleared.Edit(m).Signed = cleared&^month.Signed | unsigned
		}
		if unsigned != 0 {
			s.ClearedAt = after.Head.Version
		}
	}
}

// plane is one mask of every month of a sheet.
type plane struct {
	sheet *days.Sheet
	mask  func(*days.Month) *uint32
}

func (s *State) planes() [4]plane {
	signed := func(m *days.Month) *uint32 { return &m.Signed }
	return [...]plane{
		{&s.Days, signed},
		{&s.Days, func(m *days.Month) *uint32 { return &m.MadeUp }},
		{&s.Days, func(m *days.Month) *uint32 { return &m.Frozen }},
		{&s.Cleared, signed},
	}
}

// encode writes the head, flags and tags, each behind its length; the three numbers; and each plane as its
// first month and, behind their length, little-endian masks. Lengths and numbers are unsigned varints.
func (s *State) encode() []byte {
	b := make([]byte, 0, 96+len(s.Flags)+len(s.Tags)+4*len(s.Days.Months))
	for _, field := range [...][]byte{s.Head.Encode(), s.Flags, s.Tags} {
		b = append(binary.AppendUvarint(b, uint64(len(field))), field...)
	}
	for _, number := range [...]int64{s.ClearedAt, s.ErasedAt, int64(s.ErasedThrough)} {
		b = binary.AppendUvarint(b, uint64(number))
	}
	for _, p := range s.planes() {
		first, months := p.sheet.First, p.sheet.Months
		for len(months) > 0 && *p.mask(&months[len(months)-1]) == 0 {
			months = months[:len(months)-1]
		}
		for len(months) > 0 && *p.mask(&months[0]) == 0 {
			first, months = first+1, months[1:]
		}
		b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(first)), uint64(4*len(months)))
		for i := range months {
			b = binary.LittleEndian.AppendUint32(b, *p.mask(&months[i]))
		}
	}
	return b
}

var errDamagedState = errors.New("a user's row is damaged")

// decode keeps no reference to b, and reuses the room that the state already has.
func (s *State) decode(b []byte) error {
	in := decoder{rest: b}
	s.Head = layout.DecodeHead(in.bytes())
	s.Flags = append(s.Flags[:0], in.bytes()...)
	s.Tags = append(s.Tags[:0], in.bytes()...)
	s.ClearedAt, s.ErasedAt, s.ErasedThrough = int64(in.number()), int64(in.number()), civil.Date(in.number())
	s.Days.Months, s.Cleared.Months = s.Days.Months[:0], s.Cleared.Months[:0]
	for _, p := range s.planes() {
		first, masks := civil.Month(in.number()), in.bytes()
		if len(masks) < 4 {
			continue
		}
		span := civil.Span{From: first, To: first + civil.Month(len(masks)/4) - 1}
		if !store.AllTime.Contains(span.From) || !store.AllTime.Contains(span.To) {
			return errDamagedState
		}
		p.sheet.Cover(span)
		months := p.sheet.Months[first-p.sheet.First:]
		for i := range span.Len() {
			*p.mask(&months[i]) = binary.LittleEndian.Uint32(masks[4*i:])
		}
	}
	if in.damaged {
		return errDamagedState
	}
	return nil
}

type decoder struct {
	rest    []byte
	damaged bool
}

func (d *decoder) number() uint64 {
	value, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.damaged = true
		return 0
	}
	d.rest = d.rest[n:]
	return value
}

func (d *decoder) bytes() []byte {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.damaged = true
		return nil
	}
	field := d.rest[:n]
	d.rest = d.rest[n:]
	return field
}
