package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"streakd/internal/testbed"
)

// gatewayMemoryRow applies a workload and reports the most memory that its gateway has held since it started.
func gatewayMemoryRow(name, title string, w workload) row {
	const target, stretch = 200 * megabyte, 100 * megabyte
	return row{name: name, title: title, sites: w.sites, measure: func(ctx context.Context, l *lab) (result, error) {
		if runtime.GOOS != "linux" {
			return result{value: "measured only on Linux"}, nil
		}
		run, _, err := w.next(ctx, l)
		if err != nil {
			return result{}, err
		}
		if _, err := run.run(ctx, l.duration); err != nil {
			return result{}, err
		}
		peak, err := testbed.PeakMemory(l.sites[w.sites[0]].gateway.PID())
		return result{
			value:   megabytes(peak),
			target:  fmt.Sprintf("under %s; stretch %s", megabytes(target), megabytes(stretch)),
			verdict: verdict(peak < target, peak < stretch),
		}, err
	}}
}

// redisMemoryRow compares a Redis that the gateway has filled with the same one holding only the month keys.
func redisMemoryRow(o options) row {
	const name, allowance = "memory/redis", 150
	spec := siteSpec{store: redisAndSQLite, users: o.everyone(), private: name}
	title := "Redis memory for each user, with no flags or tags"
	return siteRow(name, title, spec, func(ctx context.Context, s *site) (result, error) {
		if err := errors.Join(s.warm(ctx), s.gateway.Terminate()); err != nil {
			return result{}, err
		}
		everything, err := bytesFreedByFlush(ctx, s.redis)
		if err != nil {
			return result{}, err
		}
		if err := writeMonthKeys(ctx, s.redis.Client(), s.users); err != nil {
			return result{}, err
		}
		monthKeys, err := bytesFreedByFlush(ctx, s.redis)
		users := float64(s.users.size)
		extra := (everything - monthKeys) / users
		return result{
			value:    whole(everything/users) + " bytes",
			baseline: "month keys " + whole(monthKeys/users) + " bytes",
			ratio:    fmt.Sprintf("%+.0f bytes", extra),
			target:   fmt.Sprintf("%+d bytes", allowance),
			verdict:  verdict(extra <= allowance, false),
		}, err
	})
}

func bytesFreedByFlush(ctx context.Context, server *testbed.RedisServer) (float64, error) {
	before, err := redisFigure(ctx, server, "memory", "used_memory")
	if err != nil {
		return 0, err
	}
	if err := server.Client().Do(ctx, "FLUSHALL", "SYNC").Err(); err != nil {
		return 0, err
	}
	after, err := redisFigure(ctx, server, "memory", "used_memory")
	return before - after, err
}
