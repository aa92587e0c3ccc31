package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"streakd/internal/testbed"
)

// dataRows lists the rows that time one job over all users, first small and then large.
func dataRows(o options) []row {
	var rows []row
	for _, size := range []struct {
		name  string
		users int
	}{{"small", o.dataUsers / 10}, {"large", o.dataUsers}} {
		spec := siteSpec{store: o.store, users: o.population(size.users, yearLong), settings: dataSettings(0)}
		add := func(name, title string, measure func(context.Context, *site) (result, error)) {
			title = fmt.Sprintf("%s; %s users", title, whole(float64(size.users)))
			rows = append(rows, siteRow("data/"+size.name+"/"+name, title, spec, measure))
		}
		add("import", "`streakd import` of a year, once", measureImport)
		add("export", "`streakd export`, once", measureExport)
		for _, r := range reports() {
			add(r.name, r.title, r.measure)
		}
		add("migrate", "`streakd layout migrate`, moving one flag", measureMigrate)
		add("start", "From start to ready", measureStart)
	}
	return rows
}

// dataSettings puts the flag `mood` in one of two places, by whether it has moved an even number of times.
func dataSettings(moves int) string {
	return fmt.Sprintf(`flags:
  - { name: status, type: u3, offset: 0, doc: Stays where it is. }
  - { name: mood, type: i8, offset: %d, doc: Moves. }
tags:
  - { name: early-adopter, bit: 0 }
`, 8+16*(moves%2))
}

func measureImport(_ context.Context, s *site) (result, error) {
	const targetRate, targetMemory = 200_000, 300 * megabyte
	rate := float64(s.importedRows) / s.imported.elapsed.Seconds()
	return result{
		value:   s.imported.describe(s.importedRows, "rows"),
		target:  fmt.Sprintf("%s rows/s, under %s", whole(targetRate), megabytes(targetMemory)),
		verdict: verdict(rate >= targetRate && s.imported.peakMemory < targetMemory, false),
	}, nil
}

func measureExport(ctx context.Context, s *site) (result, error) {
	cost, err := s.command(ctx, "export")
	if err == nil && cost.outputLines < s.users.size {
		err = fmt.Errorf("exported %d lines for %d users", cost.outputLines, s.users.size)
	}
	return result{value: cost.describe(s.users.size, "users")}, err
}

func (c commandCost) describe(count int, unit string) string {
	text := fmt.Sprintf("%.2f s, %s %s/s", c.elapsed.Seconds(), whole(float64(count)/c.elapsed.Seconds()), unit)
	if c.peakMemory > 0 {
		text += ", " + megabytes(c.peakMemory)
	}
	return text
}

func measureMigrate(ctx context.Context, s *site) (result, error) {
	if err := giveFlags(ctx, s); err != nil {
		return result{}, err
	}
	moves := 0
	elapsed, err := s.medianTime(func() (time.Duration, error) {
		moves++
		if err := s.gateway.Terminate(); err != nil {
			return 0, err
		}
		if err := s.gateway.WriteSettings(dataSettings(moves)); err != nil {
			return 0, err
		}
		cost, err := s.command(ctx, "layout", "migrate")
		if err != nil {
			return 0, err
		}
		if err := s.gateway.Start(); err != nil {
			return 0, err
		}
		last := s.users.size - 1
		moved := fmt.Sprintf(`{ user(id: %q) { flags(names: ["mood"]) { value } } }`, userID(last))
		return cost.elapsed, s.expectAnswer(ctx, moved, fmt.Sprintf(`"value":%d}`, moodOf(last)))
	})
	return result{value: commandCost{elapsed: elapsed}.describe(s.users.size, "users")}, err
}

func measureStart(_ context.Context, s *site) (result, error) {
	elapsed, err := s.medianTime(func() (time.Duration, error) {
		if err := s.gateway.Terminate(); err != nil {
			return 0, err
		}
		began := time.Now()
		err := s.gateway.Start()
		return time.Since(began), err
	})
	return result{value: milliseconds(elapsed)}, err
}

func (s *site) medianTime(run func() (time.Duration, error)) (time.Duration, error) {
	times := make([]time.Duration, s.lab.repeats)
	for i := range times {
		var err error
		if times[i], err = run(); err != nil {
			return 0, err
		}
	}
	return median(times), nil
}

// expectAnswer runs an admin's query, whose answer must hold the text.
func (s *site) expectAnswer(ctx context.Context, query, expect string) error {
	answer, err := testbed.Query[json.RawMessage](ctx, s.gateway, testbed.AdminToken(), query)
	if err == nil && !strings.Contains(string(answer), expect) {
		err = fmt.Errorf("%s lacks %s: %.300s", query, expect, answer)
	}
	return err
}
