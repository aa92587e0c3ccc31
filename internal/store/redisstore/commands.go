package redisstore

import (
	"slices"
	"time"

	"streakd/internal/days"
	"streakd/internal/layout"
	"streakd/internal/store"
)

const (
	// maxOpsPerCommand keeps a command's arguments under the 8,000 that Lua can unpack.
	maxOpsPerCommand = 1900
	// placeholderSeconds is the life of a head that only says "the database has never seen this user".
	placeholderSeconds = 3600
	// receiptsSeconds keeps a date's receipts until the last of them is a day old.
	receiptsSeconds = int(2 * store.ReceiptLifetime / time.Second)
)

// commandList turns a change into the commit script's keys and arguments. The head's command comes last.
type commandList struct {
	user       layout.UserKeys
	keys, args []any
}

func (l *commandList) add(name, key string, args ...any) {
	l.keys = append(l.keys, key)
	l.args = append(append(l.args, name, len(args)), args...)
}

func (l *commandList) update(change *store.Change, head []byte) {
	before, after := change.Before, change.After
	l.updateDays(before.Days, after.Days, change.Keep)
	l.bitfield(l.user.Flags, before.Flags, after.Flags)
	l.bitfield(l.user.Tags, before.Tags, after.Tags)
	if r := change.Receipt; r != nil {
		l.add("HSET", l.user.Receipts(r.At), r.Key[:], encodeReceipt(r))
		l.add("EXPIRE", l.user.Receipts(r.At), receiptsSeconds)
	}
	if after.Head.Version == 0 {
		l.add("SET", l.user.Head(), head, "EX", placeholderSeconds)
	} else {
		l.add("SET", l.user.Head(), head)
	}
}

func (l *commandList) updateDays(before, after days.Sheet, keep bool) {
	span, marksDone := after.Span().Union(before.Span()), 0
	for m := span.From; m <= span.To; m++ {
		old, month := before.Month(m), after.Month(m)
		if old.Signed != month.Signed {
			l.bitfield(func() string { return l.user.Month(m) }, layout.EncodeMonth(old.Signed), layout.EncodeMonth(month.Signed))
		}
		// The service that made the key may have given it an expiry, which would take the days along.
		if month.Signed != 0 && (keep || old.Signed != month.Signed) {
			l.add("PERSIST", l.user.Month(m))
		}
		if year := m.Year(); (old.MadeUp != month.MadeUp || old.Frozen != month.Frozen) && year != marksDone {
			marksDone = year
			l.bitfield(func() string { return l.user.Marks(year) }, layout.EncodeMarks(before, year), layout.EncodeMarks(after, year))
		}
	}
}

func (l *commandList) bitfield(key func() string, before, after []byte) {
	for ops := range slices.Chunk(layout.Diff(before, after), maxOpsPerCommand) {
		l.add("BITFIELD", key(), bitfieldArgs(ops)...)
	}
}

func bitfieldArgs(ops []layout.Op) []any {
	args := make([]any, 0, 4*len(ops))
	for _, op := range ops {
		args = append(args, op.Verb, op.Type.String(), op.Offset, op.Value)
	}
	return args
}

func (l *commandList) erase(now time.Time) {
	span := store.Everything(now).Months
	for _, key := range l.user.Months(span) {
		l.add("DEL", key)
	}
	for year, last := years(span); year <= last; year++ {
		l.add("DEL", l.user.Marks(year))
	}
	for daysAgo := -1; daysAgo <= 2; daysAgo++ {
		l.add("DEL", l.user.Receipts(now.AddDate(0, 0, -daysAgo)))
	}
	l.add("DEL", l.user.Flags())
	l.add("DEL", l.user.Tags())
	l.add("DEL", l.user.Head())
}
