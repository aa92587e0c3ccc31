package migration

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"streakd/internal/layout"
	"streakd/internal/store"
)

type Options struct {
	// Renamed maps a stored field's name to its name in the settings.
	Renamed map[string]string
	DryRun  bool
	// Notice is how long running gateways need to see that they must stop writing flags and tags.
	Notice time.Duration
	// Progress is told of each pass's users, a page at a time.
	Progress func(pass string, users int)
}

// Result counts the users who were rewritten, or would be.
type Result struct {
	Moves []string
	Users int
}

// Migrate moves stored values to where the registry has them. It writes no user until every value is known
// to fit, and each user in one commit that also raises the user's generation, so it can be cut short anywhere.
func Migrate(ctx context.Context, s store.Store, registry *layout.Registry, options Options) (Result, error) {
	start, _, err := load(ctx, s)
	if err != nil {
		return Result{}, err
	}
	plan, err := start.Placement.PlanFor(registry.Placement(), options.Renamed)
	if err != nil {
		return Result{}, err
	}
	result, m := Result{Moves: plan.Describe()}, mover{store: s, plans: start.Plans, progress: options.Progress}
	if len(result.Moves) > 0 {
		m.plans = append(slices.Clone(start.Plans), plan)
	}
	if result.Users, err = m.pass(ctx, "checking", false); err != nil || options.DryRun {
		return result, err
	}

	if len(result.Moves) > 0 {
		if err := m.begin(ctx, start, plan, options.Notice); err != nil {
			return result, err
		}
	}
	if result.Users, err = m.pass(ctx, "moving", true); err != nil {
		return result, err
	}
	return result, m.freeze(ctx, false)
}

type mover struct {
	store    store.Store
	plans    []layout.Plan
	progress func(pass string, users int)
}

// begin stops the gateways' writes, checks what they wrote until then, and records the plan.
func (m *mover) begin(ctx context.Context, start history, plan layout.Plan, notice time.Duration) error {
	if err := m.freeze(ctx, true); err != nil {
		return err
	}
	time.Sleep(notice)
	_, err := m.pass(ctx, "checking again", false)
	if err == nil {
		_, err = update(ctx, m.store, func(h *history) error {
			if len(h.Plans) != len(start.Plans) ||
				!slices.Equal(h.Placement.Flags, start.Placement.Flags) || !slices.Equal(h.Placement.Tags, start.Placement.Tags) {
				return errors.New("the recorded layout changed meanwhile; run the migration again")
			}
			h.Placement, h.Plans = plan.Result, m.plans
			return nil
		})
	}
	if err != nil {
		return errors.Join(err, m.freeze(context.WithoutCancel(ctx), start.Frozen))
	}
	return nil
}

func (m *mover) freeze(ctx context.Context, frozen bool) error {
	_, err := update(ctx, m.store, func(h *history) error {
		h.Frozen = frozen
		return nil
	})
	return err
}

func (m *mover) pass(ctx context.Context, name string, write bool) (moved int, err error) {
	if len(m.plans) == 0 {
		return 0, nil
	}
	err = m.store.Users(ctx, func(users []string) error {
		defer m.progress(name, len(users))
		for len(users) > 0 {
			changes, err := m.changes(ctx, users)
			if err != nil {
				return err
			}
			var conflicts []*store.Change
			if write && len(changes) > 0 {
				if conflicts, err = m.store.Commit(ctx, changes...); err != nil {
					return err
				}
			}
			moved, users = moved+len(changes)-len(conflicts), store.UsersOf(conflicts)
		}
		return nil
	})
	return moved, err
}

func (m *mover) changes(ctx context.Context, users []string) ([]*store.Change, error) {
	records, err := m.store.Read(ctx, users, store.Query{Months: store.NoMonths, Flags: true, Tags: true})
	if err != nil {
		return nil, err
	}
	var changes []*store.Change
	for i := range records {
		before, after := &records[i], records[i]
		if before.Head.Generation >= len(m.plans) || len(before.Flags)+len(before.Tags) == 0 {
			continue
		}
		for _, plan := range m.plans[before.Head.Generation:] {
			var flagsErr, tagsErr error
			after.Flags, flagsErr = plan.Flags.Apply(after.Flags)
			after.Tags, tagsErr = plan.Tags.Apply(after.Tags)
			if err := errors.Join(flagsErr, tagsErr); err != nil {
				return nil, fmt.Errorf("user %q: %w", before.User, err)
			}
		}
		after.Head.Version, after.Head.Generation = before.Head.Version+1, len(m.plans)
		changes = append(changes, &store.Change{Before: before, After: &after})
	}
	return changes, nil
}
