package gateway_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streakd/internal/backend"
	"streakd/internal/gateway/gatewaytest"
	"streakd/internal/testbed"
)

const wholeUser = `{ me { timeZone wallet { points makeUpCards } flags { values } tags history(from: "2026-12-01") { days { status } } } }`

// mirrored is a gateway on Redis over SQLite, with the sample settings, on 2027-01-10.
type mirrored struct {
	*gatewaytest.Gateway
	options gatewaytest.Options
	redis   *testbed.RedisServer
}

func startMirrored(t *testing.T) *mirrored {
	m := &mirrored{redis: testbed.Redis(t)}
	m.options = gatewaytest.Options{
		Store: gatewaytest.OnRedis(t, m.redis.URL, m.redis.Client(), ""),
		Clock: gatewaytest.ClockAt("2027-01-10"), Settings: gatewaytest.SampleSettings(t),
	}
	m.Gateway = gatewaytest.Start(t, m.options)
	return m
}

func (m *mirrored) setBit(t *testing.T, user, month string, day int64) {
	require.NoError(t, m.redis.Client().SetBit(t.Context(), string(m.options.Store.KeysOf(user))+month, day-1, 1).Err())
}

func (m *mirrored) restartRedis(t *testing.T) {
	m.redis.Kill()
	require.NoError(t, m.redis.Start())
}

func useEveryFeature(g *gatewaytest.Gateway, id string) {
	g.Admin().Data(`mutation {
		adjustWallet(userId: %[1]q, makeUpCards: 2, reason: "gift", idempotencyKey: "k") { user { id } }
		setDays(userId: %[1]q, dates: ["2026-12-31"], status: FROZEN, reason: "holiday") { user { id } } }`, id)
	g.User(id).Data(`mutation {
		signIn(timeZone: "Europe/Paris") { user { id } }
		makeUp(date: "2027-01-08") { user { id } }
		updateFlags(changes: [{ name: "mood", set: -2 }]) { user { id } }
		updateTags(add: ["reminders"]) { user { id } } }`)
}

func TestAFlushedRedisIsRefilledAndPaysNothingTwice(t *testing.T) {
	m := startMirrored(t)
	useEveryFeature(m.Gateway, "u")
	want := m.User("u").Data(wholeUser).Raw

	require.NoError(t, m.redis.Client().FlushAll(t.Context()).Err())
	require.NoError(t, m.redis.Client().ScriptFlush(t.Context()).Err())
	assert.True(t, m.User("u").Data(signInQuery).Get("alreadySigned").Bool())
	assert.Equal(t, want, m.User("u").Data(wholeUser).Raw)
	assert.EqualValues(t, 2, m.redis.Client().BitCount(t.Context(), string(m.options.Store.KeysOf("u"))+"202701", nil).Val())
}

func TestTheFirstReadAfterAnOldSnapshotIsRight(t *testing.T) {
	m := startMirrored(t)
	m.Admin().Data(`mutation { setDays(userId: "u", dates: ["2027-01-05"], status: SIGNED, reason: "slip") { user { id } } }`)
	require.NoError(t, m.redis.Snapshot())
	useEveryFeature(m.Gateway, "u")
	m.Admin().Data(`mutation { setDays(userId: "u", dates: ["2027-01-05"], status: MISSED, reason: "undo") { user { id } } }`)
	want := m.User("u").Data(wholeUser).Raw

	m.restartRedis(t)
	assert.Equal(t, want, m.User("u").Data(wholeUser).Raw, "the day that was cleared stays cleared")
}

func TestAnOldSnapshotDoesNotBringAnErasedUserBack(t *testing.T) {
	m := startMirrored(t)
	useEveryFeature(m.Gateway, "written")
	m.setBit(t, "foreign", "202701", 3)
	require.NoError(t, m.redis.Snapshot())
	empty := m.User("never-seen").Data(wholeUser).Raw
	for _, id := range []string{"written", "foreign"} {
		m.Admin().Data(`mutation { eraseUser(userId: %q) { user { id } } }`, id)
	}

	m.restartRedis(t)
	for _, id := range []string{"written", "foreign"} {
		assert.Equal(t, empty, m.User(id).Data(wholeUser).Raw)
		assert.Empty(t, m.redis.Client().Keys(t.Context(), "*"+id+"*").Val())
	}
	assert.Zero(t, m.Admin().Data(`{ segment { totalCount } }`).Get("totalCount").Int())

	m.options.Clock.Set("2027-01-11")
	m.setBit(t, "foreign", "202701", 11)
	assert.True(t, m.User("foreign").Data(statusQuery).Get("signedToday").Bool(), "a later day is new, and stays")
}

func TestAnotherWritersBitsShowAtOnceAndAreSaved(t *testing.T) {
	m := startMirrored(t)
	m.User("u").Data(statusQuery)
	m.setBit(t, "u", "202701", 9)
	assert.EqualValues(t, 1, m.User("u").Data(statusQuery).Get("streak.days").Int())
	m.User("u").Data(signInQuery)

	require.NoError(t, m.redis.Client().FlushAll(t.Context()).Err())
	m.setBit(t, "u", "202701", 8)
	assert.EqualValues(t, 3, m.User("u").Data(statusQuery).Get("streak.days").Int())
}

func TestKeysFoundInPlaceReachTheDatabaseUnasked(t *testing.T) {
	m := startMirrored(t)
	m.Stop()
	for _, user := range []string{"a", "b", "c"} {
		m.setBit(t, user, "202001", 5)
	}
	admin := gatewaytest.Start(t, m.options).Admin()
	eventually(t, func() bool {
		return admin.Data(`{ activity(from: "2020-01-05", to: "2020-01-05") { users } }`).Get("0.users").Int() == 3
	})
}

func TestAddingRedisIsOneFlagAndSoIsDroppingIt(t *testing.T) {
	m := startMirrored(t)
	m.User("u").Data(statusQuery)
	m.Stop()
	withoutRedis := m.options
	withoutRedis.Store.RedisURL = ""
	g := gatewaytest.Start(t, withoutRedis)
	useEveryFeature(g, "u")
	want := g.User("u").Data(wholeUser).Raw
	g.Stop()

	assert.Equal(t, want, gatewaytest.Start(t, m.options).User("u").Data(wholeUser).Raw)
}

func adopt(t *testing.T, place gatewaytest.Store) {
	place.Adopting = true
	b, err := backend.Open(t.Context(), place.Options)
	require.NoError(t, err)
	require.NoError(t, b.Adopt(t.Context(), func(int) {}))
	require.NoError(t, b.Close())
}

func TestAdoptPairsARedisWhoseDatabaseIsLost(t *testing.T) {
	m := startMirrored(t)
	useEveryFeature(m.Gateway, "u")
	want := m.User("u").Data(wholeUser).Raw
	m.Stop()

	m.options.Store.DataDir = t.TempDir()
	_, err := gatewaytest.TryStart(t, m.options)
	require.ErrorContains(t, err, "belongs to another database")
	require.ErrorContains(t, err, "streakd adopt")

	adopt(t, m.options.Store)
	require.NoError(t, m.redis.Client().FlushAll(t.Context()).Err())
	user := gatewaytest.Start(t, m.options).User("u")
	assert.Equal(t, want, user.Data(wholeUser).Raw)
	assert.JSONEq(t, `[{"kind": "ADJUSTMENT", "points": 10, "makeUpCards": 1}]`,
		user.Data(`{ me { ledger { nodes { kind points makeUpCards } } } }`).Get("ledger.nodes").Raw)
}

func TestUntaggedKeysOnAClusterNeedAdopt(t *testing.T) {
	cluster := testbed.Cluster(t)
	place := gatewaytest.OnRedis(t, cluster.URL, cluster.Client(), "")
	untagged := place.KeyPrefix + "1001:202701"
	require.NoError(t, cluster.Client().SetBit(t.Context(), untagged, 9, 1).Err())
	options := gatewaytest.Options{Store: place, Clock: gatewaytest.ClockAt("2027-01-10")}
	_, err := gatewaytest.TryStart(t, options)
	require.ErrorContains(t, err, "streakd adopt")

	adopt(t, place)
	g := gatewaytest.Start(t, options)
	assert.True(t, g.User("1001").Data(statusQuery).Get("signedToday").Bool())
	assert.EqualValues(t, 1, cluster.Client().GetBit(t.Context(), place.KeyPrefix+"{1001}:202701", 9).Val())

	g.Admin().Data(`mutation { eraseUser(userId: "1001") { user { id } } }`)
	assert.Zero(t, cluster.Client().Exists(t.Context(), untagged).Val())
}

func TestAdoptSavesOldBitsOfUsersWhoAreUpToDate(t *testing.T) {
	m := startMirrored(t)
	m.User("u").Data(signInQuery)
	m.setBit(t, "u", "201006", 1)
	adopt(t, m.options.Store)
	require.NoError(t, m.redis.Client().FlushAll(t.Context()).Err())
	assert.Equal(t, "2010-06-01", m.User("u").Data(`{ me { history { from } } }`).Get("history.from").String())
}

func TestANewEpochUndoesWhatWasChangedOnlyInRedis(t *testing.T) {
	m := startMirrored(t)
	useEveryFeature(m.Gateway, "u")
	want, keys := m.User("u").Data(wholeUser).Raw, m.options.Store.KeysOf("u")
	for _, key := range []string{keys.Tags(), keys.Marks(2026), string(keys) + "202701"} {
		m.Stop()
		require.NoError(t, m.redis.Client().Del(t.Context(), key).Err())
		m.Gateway = gatewaytest.Start(t, m.options)
		m.User("u").Data(statusQuery)
		assert.Equal(t, want, m.User("u").Data(wholeUser).Raw, key)
	}
}

func TestASignInOutlivesTheOldServicesExpiry(t *testing.T) {
	m := startMirrored(t)
	key := string(m.options.Store.KeysOf("u")) + "202701"
	require.NoError(t, m.redis.Client().Set(t.Context(), key, "\x80", time.Hour).Err())
	m.User("u").Data(signInQuery)
	assert.EqualValues(t, -1, m.redis.Client().TTL(t.Context(), key).Val())
}

func TestAdoptedDaysOutliveTheOldServicesExpiry(t *testing.T) {
	m := startMirrored(t)
	key := string(m.options.Store.KeysOf("u")) + "202612"
	require.NoError(t, m.redis.Client().Set(t.Context(), key, "\x80", time.Hour).Err())
	m.User("u").Data(statusQuery)
	assert.EqualValues(t, -1, m.redis.Client().TTL(t.Context(), key).Val())
}

func TestErasingTwiceCoversTheUsersOwnToday(t *testing.T) {
	m := startMirrored(t)
	m.options.Clock.Set("2027-01-10T20:00:00Z")
	m.User("u").Data(`mutation { signIn(timeZone: "Asia/Shanghai") { alreadySigned } }`)
	require.NoError(t, m.redis.Snapshot())
	for range 2 {
		m.Admin().Data(`mutation { eraseUser(userId: "u") { user { id } } }`)
	}
	m.restartRedis(t)
	m.options.Clock.Set("2027-01-12")
	assert.Zero(t, m.User("u").Data(`{ me { month { signedCount } } }`).Get("month.signedCount").Int())
}

func TestARedisThatRefusesWritesStillServesAndLosesNothing(t *testing.T) {
	m := startMirrored(t)
	useEveryFeature(m.Gateway, "reader")
	useEveryFeature(m.Gateway, "writer")
	limitMemory := func(bytes string) {
		require.NoError(t, m.redis.Client().ConfigSet(t.Context(), "maxmemory", bytes).Err())
	}
	const change = `mutation { updateTags(%s: ["reminders"]) { user { tags } } }`

	limitMemory("1")
	assert.Equal(t, "UNAVAILABLE", m.User("writer").Try(change, "remove").Code())
	assert.True(t, m.User("reader").Data(statusQuery).Get("signedToday").Bool())

	limitMemory("0")
	m.User("writer").Data(change, "add") // no change at all, by the copy that Redis was left with
	require.NoError(t, m.redis.Client().FlushAll(t.Context()).Err())
	assert.Equal(t, `["reminders"]`, m.User("writer").Data(`{ me { tags } }`).Get("tags").Raw)
}

func TestAKeyOfTheWrongTypeDoesNotStopAdoption(t *testing.T) {
	m := startMirrored(t)
	m.setBit(t, "bad", "202701", 1)
	m.setBit(t, "good", "202701", 2)
	require.NoError(t, m.redis.Client().HSet(t.Context(), m.options.Store.KeysOf("bad").Head(), "a", "b").Err())
	adopt(t, m.options.Store)
	assert.Equal(t, `["good"]`, m.Admin().Data(`{ segment(signedOn: ["2027-01-02"]) { nodes { id } } }`).Get("nodes.#.id").Raw)
}
