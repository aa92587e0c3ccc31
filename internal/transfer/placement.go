package transfer

import (
	"context"
	"slices"

	"streakd/internal/layout"
	"streakd/internal/migration"
)

// newcomers are the backup's fields that the store has not recorded and whose bits are free.
func newcomers(recorded, arriving []layout.Slot) (slots []layout.Slot) {
	for _, slot := range arriving {
		clashes := func(other layout.Slot) bool {
			return other.Name == slot.Name || other.Overlaps(&slot)
		}
		if !slices.ContainsFunc(recorded, clashes) && !slices.ContainsFunc(slots, clashes) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// record adds fields to the store's layout, so that no later settings file can reuse their bits unnoticed.
func (s Site) record(ctx context.Context, added layout.Placement) error {
	registry, err := layout.NewRegistry(fieldsAt(added.Flags), fieldsAt(added.Tags))
	if err == nil {
		_, err = migration.Register(ctx, s.Store, registry)
	}
	return err
}

func fieldsAt(slots []layout.Slot) []*layout.Field {
	fields := make([]*layout.Field, len(slots))
	for i, slot := range slots {
		fields[i] = &layout.Field{Slot: slot}
	}
	return fields
}
