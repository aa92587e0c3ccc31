package transfer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"streakd/internal/layout"
	"streakd/internal/migration"
)

// recordedPlacement also has the fields that were taken out of the settings, whose values are still stored.
func (s Site) recordedPlacement(ctx context.Context) (layout.Placement, error) {
	var recorded struct {
		Placement layout.Placement `json:"placement"`
	}
	text, err := s.Store.Setting(ctx, migration.Setting)
	if err != nil {
		return layout.Placement{}, err
	}
	if err := json.Unmarshal([]byte(text), &recorded); err != nil {
		return layout.Placement{}, fmt.Errorf("the recorded layout is damaged: %w", err)
	}
	return recorded.Placement, nil
}

// newcomers are the backup's fields that the store has not recorded and whose bits are free.
func newcomers(recorded, arriving []layout.Slot) (slots []layout.Slot) {
	for _, slot := range arriving {
		clashes := func(other layout.Slot) bool {
			return other.Name == slot.Name || other.Offset < slot.End() && slot.Offset < other.End()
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
