package redisstore

import (
	"encoding/binary"
	"time"

	"streakd/internal/store"
)

// A receipt is a hash field named by its key: the time in Unix milliseconds, the request, the result.
const (
	receiptRequestAt = 8
	receiptResultAt  = receiptRequestAt + len(store.Digest{})
)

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
