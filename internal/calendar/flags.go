package calendar

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"streakd/internal/fault"
	"streakd/internal/layout"
	"streakd/internal/store"
)

var errMigrating = fault.New(fault.Unavailable, "flags and tags are being migrated to a new layout")

// Flag is a field with the user's values.
type Flag struct {
	Field *layout.Field
	data  []byte
}

func (f Flag) Value() int64 { return f.Field.Get(f.data, 0) }

func (f Flag) Values() []int64 {
	values := make([]int64, f.Field.Count)
	for i := range values {
		values[i] = f.Field.Get(f.data, i)
	}
	return values
}

// Flags returns the named flags or, for nil, all that the caller may read.
func (u *User) Flags(names []string) ([]Flag, error) {
	record := u.settings.Layout.Flags
	var flags []Flag
	for _, field := range record.Fields {
		if names == nil && u.caller.mayRead(field) {
			flags = append(flags, Flag{Field: field, data: u.record.Flags})
		}
	}
	for _, name := range names {
		field, err := u.caller.field(record, name)
		if err != nil {
			return nil, err
		}
		flags = append(flags, Flag{Field: field, data: u.record.Flags})
	}
	return flags, nil
}

// Tags names those that are set, of the ones that the caller may read.
func (u *User) Tags() []string {
	var names []string
	for _, tag := range u.settings.Layout.Tags.Fields {
		if u.caller.mayRead(tag) && u.HasTag(tag) {
			names = append(names, tag.Name)
		}
	}
	return names
}

func (u *User) HasTag(tag *layout.Field) bool { return tag.Get(u.record.Tags, 0) == 1 }

// CheckFields fails when the user's flags and tags are not in the layout that the settings have.
func (u *User) CheckFields() error {
	if !u.record.InGeneration(u.settings.Generation) {
		return errMigrating
	}
	return nil
}

func (c Caller) mayRead(field *layout.Field) bool { return c.Admin || field.Access != layout.Private }

// field answers for a private field just as for an unknown one, so that not even its name gets out.
func (c Caller) field(record *layout.Record, name string) (*layout.Field, error) {
	if field := record.Field(name); field != nil && c.mayRead(field) {
		return field, nil
	}
	return nil, fault.New(fault.BadUserInput, "%.70q is not among the %s that you may read", name, record.Name)
}

func (c Caller) writableField(record *layout.Record, name string) (*layout.Field, error) {
	field, err := c.field(record, name)
	if err == nil && !c.Admin && field.Access != layout.Writable {
		return nil, fault.New(fault.Forbidden, "only an admin may change %q", name)
	}
	return field, err
}

// FlagChange has exactly one of Set and Add.
type FlagChange struct {
	Name     string
	Index    int
	Set, Add *int64
}

type FlagResult struct {
	Name            string
	Index           int
	Previous, Value int64
}

// UpdateFlags applies all of the changes, in order, or none.
func (s *Service) UpdateFlags(ctx context.Context, request Request, changes []FlagChange, idempotencyKey *string) (*User, error) {
	op := &operation{settings: s.Settings()}
	fields := make([]*layout.Field, len(changes))
	var err error
	for i, change := range changes {
		if fields[i], err = change.check(request.Caller, op.settings.Layout.Flags); err != nil {
			return nil, err
		}
	}
	if idempotencyKey != nil {
		if op.receipt, err = newReceipt(*idempotencyKey, describe(changes)); err != nil {
			return nil, err
		}
	}
	return s.writeFields(ctx, request, op, func(u *User) error {
		earlier, err := u.earlierReceipt(op.receipt)
		if earlier != nil {
			u.Outcome.Flags = decodeResults(changes, earlier.Result)
		}
		if earlier != nil || err != nil {
			return err
		}
		for i, change := range changes {
			if err := u.changeFlag(fields[i], change); err != nil {
				return err
			}
		}
		if op.receipt != nil {
			u.issueReceipt(op.receipt, encodeResults(u.Outcome.Flags))
		}
		return nil
	})
}

func (c FlagChange) check(caller Caller, flags *layout.Record) (*layout.Field, error) {
	field, err := caller.writableField(flags, c.Name)
	switch {
	case err != nil:
		return nil, err
	case (c.Set == nil) == (c.Add == nil):
		return nil, fault.New(fault.BadUserInput, "a change to %q needs exactly one of set and add", c.Name)
	case c.Index < 0 || c.Index >= field.Count:
		return nil, fault.New(fault.BadUserInput, "%q has no index %d: its last is %d", c.Name, c.Index, field.Count-1)
	}
	return field, nil
}

func (u *User) changeFlag(field *layout.Field, change FlagChange) error {
	previous := field.Get(u.record.Flags, change.Index)
	var value int64
	var fits bool
	if change.Set != nil {
		value, fits = *change.Set, field.Type.Holds(*change.Set)
	} else {
		value, fits = field.Add(previous, *change.Add)
	}
	if !fits {
		return refuse(OutOfRange, "%q holds %d to %d, not %d", field.Name, field.Type.Min(), field.Type.Max(), value)
	}
	u.record.Flags = field.Set(u.record.Flags, change.Index, value)
	u.Outcome.Flags = append(u.Outcome.Flags, FlagResult{Name: field.Name, Index: change.Index, Previous: previous, Value: value})
	return nil
}

// UpdateTags sets and clears tags in one change.
func (s *Service) UpdateTags(ctx context.Context, request Request, add, remove []string) (*User, error) {
	op := &operation{settings: s.Settings()}
	values := make(map[*layout.Field]int64, len(add)+len(remove))
	for value, names := range [][]string{remove, add} {
		for _, name := range names {
			tag, err := request.Caller.writableField(op.settings.Layout.Tags, name)
			if err != nil {
				return nil, err
			}
			if other, twice := values[tag]; twice && other != int64(value) {
				return nil, fault.New(fault.BadUserInput, "%q is in both add and remove", name)
			}
			values[tag] = int64(value)
		}
	}
	return s.writeFields(ctx, request, op, func(u *User) error {
		for tag, value := range values {
			u.record.Tags = tag.Set(u.record.Tags, 0, value)
		}
		return nil
	})
}

// writeFields is write for an edit of flags or tags.
func (s *Service) writeFields(ctx context.Context, request Request, op *operation, edit func(*User) error) (*User, error) {
	request.Need.Fields = true
	op.decide = func(u *User) error {
		if s.fieldsSuspended.Load() {
			return errMigrating
		}
		before := u.change.Before
		u.record.Flags, u.record.Tags = slices.Clone(before.Flags), slices.Clone(before.Tags)
		u.record.Head.Generation = u.settings.Generation
		// A recorded freeze is not refunded, so a write that has nothing to do with days records none.
		u.fieldsOnly = !u.changed
		err := edit(u)
		u.changed = u.changed || !bytes.Equal(before.Flags, u.record.Flags) || !bytes.Equal(before.Tags, u.record.Tags)
		return err
	}
	return s.write(ctx, request, op)
}

// withoutDays leaves out of the change the freezes that opening the user spent.
func (u *User) withoutDays() *store.Change {
	after := *u.change.Before
	after.Flags, after.Tags = u.record.Flags, u.record.Tags
	after.Head.Version, after.Head.Generation = u.record.Head.Version, u.record.Head.Generation
	return &store.Change{Before: u.change.Before, After: &after, Receipt: u.change.Receipt}
}

func describe(changes []FlagChange) []byte {
	text := []byte("updateFlags")
	for _, change := range changes {
		verb, operand := "set", change.Set
		if operand == nil {
			verb, operand = "add", change.Add
		}
		text = fmt.Appendf(text, " %q %d %s %d", change.Name, change.Index, verb, *operand)
	}
	return text
}

func encodeResults(results []FlagResult) []byte {
	var b []byte
	for _, result := range results {
		b = binary.AppendVarint(binary.AppendVarint(b, result.Previous), result.Value)
	}
	return b
}

func decodeResults(changes []FlagChange, b []byte) []FlagResult {
	results := make([]FlagResult, len(changes))
	for i, change := range changes {
		previous, n := binary.Varint(b)
		value, m := binary.Varint(b[n:])
		results[i], b = FlagResult{Name: change.Name, Index: change.Index, Previous: previous, Value: value}, b[n+m:]
	}
	return results
}
