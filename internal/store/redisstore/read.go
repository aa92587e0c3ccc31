package redisstore

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"streakd/internal/batch"
	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/layout"
	"streakd/internal/metrics"
	"streakd/internal/store"
)

// maxBitfieldReads is the most month keys that one call reads with a BITFIELD each. Past it they ride in
// the MGET, which costs Redis a tenth as much for each key.
const maxBitfieldReads = 12

var readBatches = metrics.Batches.WithLabelValues("redis", "read")

func (s *Store) Read(ctx context.Context, users []string, query store.Query) ([]store.Record, error) {
	byBitfield := len(users)*query.Months.Len() <= maxBitfieldReads
	readings := make([][]redis.Cmder, len(users))
	for i, user := range users {
		readings[i] = readCommands(ctx, s.keys.Of(user), query, byBitfield)
	}
	err := dispatch(ctx, s, readings,
		func(i int) layout.UserKeys { return s.keys.Of(users[i]) },
		func(l *lane) *batch.Queue[[]redis.Cmder] { return l.reads })
	if err != nil {
		return nil, unavailable(err)
	}
	records := make([]store.Record, len(users))
	for i, user := range users {
		records[i].User = user
		if err := decodeReplies(&records[i], readings[i], query, byBitfield); err != nil {
			return nil, unavailable(err)
		}
	}
	return records, nil
}

func (s *Store) sendReads(ctx context.Context, readings [][]redis.Cmder) error {
	readBatches.Observe(float64(len(readings)))
	pipeline := s.client.Pipeline()
	for _, commands := range readings {
		_ = pipeline.BatchProcess(ctx, commands...)
	}
	_, err := pipeline.Exec(ctx)
	return connectionError(err)
}

// connectionError drops an error that Redis itself answered: that belongs to one command, not to the batch.
func connectionError(err error) error {
	if _, answered := errors.AsType[redis.Error](err); answered {
		return nil
	}
	return err
}

// readCommands reads the head first: whatever a write changes after that fails the version check.
func readCommands(ctx context.Context, keys layout.UserKeys, query store.Query, byBitfield bool) []redis.Cmder {
	span := query.Months
	firstYear, lastYear := years(span)
	bitfields, strings := span.Len(), 4+lastYear-firstYear+1
	if !byBitfield {
		bitfields, strings = 0, strings+span.Len()
	}

	mget := append(make([]any, 0, strings), "mget", keys.Head())
	if query.Flags {
		mget = append(mget, keys.Flags())
	}
	if query.Tags {
		mget = append(mget, keys.Tags())
	}
	for year := firstYear; year <= lastYear; year++ {
		mget = append(mget, keys.Marks(year))
	}
	commands := make([]redis.Cmder, 1, 1+bitfields)
	for m := span.From; m <= span.To; m++ {
		if byBitfield {
			commands = append(commands, redis.NewIntSliceCmd(ctx, "bitfield_ro", keys.Month(m), "get", layout.MonthType, layout.MonthOffset))
		} else {
			mget = append(mget, keys.Month(m))
		}
	}
	commands[0] = redis.NewStringSliceCmd(ctx, mget...)

	if asked := query.Receipt; asked != nil {
		commands = append(commands,
			redis.NewStringSliceCmd(ctx, "hmget", keys.Receipts(asked.At.Add(-store.ReceiptLifetime)), asked.Key[:]),
			redis.NewStringSliceCmd(ctx, "hmget", keys.Receipts(asked.At), asked.Key[:]))
	}
	return commands
}

var errShortReply = errors.New("a reply is missing")

// decodeReplies takes the replies in the order in which readCommands asked.
func decodeReplies(record *store.Record, commands []redis.Cmder, query store.Query, byBitfield bool) error {
	for _, command := range commands {
		if err := command.Err(); err != nil {
			return err
		}
	}
	mget := commands[0].(*redis.StringSliceCmd)
	values, rest := mget.Val(), commands[1:]
	if len(values) != len(mget.Args())-1 {
		return errShortReply
	}
	next := func() string {
		value := values[0]
		values = values[1:]
		return value
	}

	record.Head = layout.DecodeHead([]byte(next()))
	if query.Flags {
		record.Flags = []byte(next())
	}
	if query.Tags {
		record.Tags = []byte(next())
	}
	record.Known, record.Days = query.Months, days.NewSheet(query.Months)
	for year, lastYear := years(query.Months); year <= lastYear; year++ {
		if marks := next(); marks != "" {
			layout.DecodeMarks(record.Days, year, []byte(marks))
		}
	}
	for i := range record.Days.Months {
		month := query.Months.From + civil.Month(i)
		if byBitfield {
			reply := rest[0].(*redis.IntSliceCmd).Val()
			if rest = rest[1:]; len(reply) != 1 {
				return errShortReply
			}
			record.Days.Months[i].Signed = layout.SignedMask(month, reply[0])
		} else if data := next(); data != "" {
			record.Days.Months[i].Signed = layout.DecodeMonth(month, []byte(data))
		}
	}
	for _, command := range rest {
		for _, value := range command.(*redis.StringSliceCmd).Val() {
			if receipt := decodeReceipt(query.Receipt.Key, value); receipt != nil {
				record.Receipt = receipt
			}
		}
	}
	return nil
}

func years(span civil.Span) (first, last int) {
	if span.Len() == 0 {
		return 1, 0
	}
	return span.From.Year(), span.To.Year()
}
