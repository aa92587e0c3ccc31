package acceptance

import (
	"github.com/stretchr/testify/require"

	"streakd/internal/civil"
)

// monthKey skips the test on a store with no Redis.
func (u user) monthKey(month string) string {
	if u.store.Redis == nil {
		u.t.Skip("this store has no Redis keys")
	}
	return u.store.KeysOf(u.id).Month(civil.DateOf(parseDate(month + "-01").midnight()).Month())
}

// setBit does what an older sign-in service does.
func (u user) setBit(month string, bit int64) {
	key := u.monthKey(month)
	require.NoError(u.t, u.store.Redis.SetBit(u.t.Context(), key, bit, 1).Err())
}
