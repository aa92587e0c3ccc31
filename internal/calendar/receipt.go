package calendar

import (
	"crypto/sha256"

	"streakd/internal/fault"
	"streakd/internal/store"
)

const maxIdempotencyKeyBytes = 256

// newReceipt takes the call's arguments in any form that tells different calls apart.
func newReceipt(key string, arguments []byte) (*store.Receipt, error) {
	if key == "" || len(key) > maxIdempotencyKeyBytes {
		return nil, fault.New(fault.BadUserInput, "an idempotencyKey must be 1 to %d bytes", maxIdempotencyKeyBytes)
	}
	return &store.Receipt{Key: digest([]byte(key)), Request: digest(arguments)}, nil
}

func digest(data []byte) store.Digest {
	sum := sha256.Sum256(data)
	return store.Digest(sum[:])
}

// earlierReceipt is nil unless this very call has already been applied.
func (u *User) earlierReceipt(receipt *store.Receipt) (*store.Receipt, error) {
	earlier := u.record.Receipt
	if earlier == nil || u.now.Sub(earlier.At) >= store.ReceiptLifetime {
		return nil, nil
	}
	if earlier.Request != receipt.Request {
		return nil, fault.New(fault.BadUserInput, "this idempotencyKey was used in the last 24 hours with other arguments")
	}
	return earlier, nil
}

func (u *User) issueReceipt(receipt *store.Receipt, result []byte) {
	if receipt != nil {
		issued := *receipt
		issued.Result = result
		u.change.Receipt, u.changed = &issued, true
	}
}
