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
	// While a slot moves, a cluster answers a pipeline's commands in any order, so only a single command is
	// sure to show no days that are older than the head.
	byBitfield := s.cluster == nil && len(users)*query.Months.Len() <= maxBitfieldReads
	records := make([]store.Record, len(users))
	err := s.readEach(ctx, users,
		func(keys layout.UserKeys) []redis.Cmder { return readCommands(ctx, keys, query, byBitfield) },
		func(i int, replies []redis.Cmder) error {
			records[i].User = users[i]
			return decodeReplies(&records[i], replies, query, byBitfield)
		})
	if err == nil && query.Receipt != nil {
		err = s.addReceipts(ctx, users, records, query.Receipt)
	}
	return records, unavailable(err)
}

// readEach sends every user's commands in one pipeline, and hands the replies to decode if all went well.
func (s *Store) readEach(ctx context.Context, users []string, commandsFor func(layout.UserKeys) []redis.Cmder, decode func(int, []redis.Cmder) error) error {
	readings := make([][]redis.Cmder, len(users))
	for i, user := range users {
		readings[i] = commandsFor(s.keys.Of(user))
	}
	err := dispatch(ctx, s, readings,
		func(i int) layout.UserKeys { return s.keys.Of(users[i]) },
		func(l *lane) *batch.Queue[[]redis.Cmder] { return l.reads })
	for i := 0; i < len(readings) && err == nil; i++ {
		for _, command := range readings[i] {
			if err := command.Err(); err != nil {
				return err
			}
		}
		err = decode(i, readings[i])
	}
	return err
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
	// go-redis takes a pointer for a string, which spares an allocation for each key.
	months := keys.Months(span)
	for i := range months {
		if byBitfield {
			commands = append(commands, redis.NewIntSliceCmd(ctx, "bitfield_ro", &months[i], "get", layout.MonthType, layout.MonthOffset))
		} else {
			mget = append(mget, &months[i])
		}
	}
	commands[0] = redis.NewStringSliceCmd(ctx, mget...)
	return commands
}

var errShortReply = errors.New("a reply is missing")

// decodeReplies takes the replies in the order in which readCommands asked.
func decodeReplies(record *store.Record, commands []redis.Cmder, query store.Query, byBitfield bool) error {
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
	return nil
}

func years(span civil.Span) (first, last int) {
	if span.Len() == 0 {
		return 1, 0
	}
	return span.From.Year(), span.To.Year()
}
