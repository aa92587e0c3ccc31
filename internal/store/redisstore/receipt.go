package redisstore

import (
	"cmp"
	"context"
	"encoding/binary"
	"time"

	"github.com/redis/go-redis/v9"

	"streakd/internal/layout"
	"streakd/internal/store"
)

// clockSkew finds a receipt from a gateway whose clock has already passed midnight.
const clockSkew = time.Hour

// A receipt is a hash field named by its key: the time in Unix milliseconds, the request, the result.
const (
	receiptRequestAt = 8
	receiptResultAt  = receiptRequestAt + len(store.Digest{})
)

// addReceipts is a trip of its own, after the heads: a receipt issued in between fails the version check.
func (s *Store) addReceipts(ctx context.Context, users []string, records []store.Record, asked *store.Receipt) error {
	return s.readEach(ctx, users,
		func(keys layout.UserKeys) (commands []redis.Cmder) {
			for _, day := range []time.Time{asked.At.Add(-store.ReceiptLifetime), asked.At, asked.At.Add(clockSkew)} {
				commands = append(commands, redis.NewStringSliceCmd(ctx, "hmget", keys.Receipts(day), asked.Key[:]))
			}
			return commands
		},
		func(i int, replies []redis.Cmder) error {
			for _, reply := range replies {
				values := reply.(*redis.StringSliceCmd).Val()
				if len(values) != 1 {
					return errShortReply
				}
				records[i].Receipt = cmp.Or(decodeReceipt(asked.Key, values[0]), records[i].Receipt)
			}
			return nil
		})
}

func encodeReceipt(r *store.Receipt) []byte {
	b := binary.BigEndian.AppendUint64(nil, uint64(r.At.UnixMilli()))
	return append(append(b, r.Request[:]...), r.Result...)
}

func decodeReceipt(key store.Digest, value string) *store.Receipt {
	if len(value) < receiptResultAt {
		return nil
	}
	b := []byte(value)
	return &store.Receipt{
		Key:     key,
		At:      time.UnixMilli(int64(binary.BigEndian.Uint64(b))),
		Request: store.Digest(b[receiptRequestAt:]),
		Result:  b[receiptResultAt:],
	}
}
