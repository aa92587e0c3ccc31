package formats

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streakd/internal/cli"
	"streakd/internal/gateway/gatewaytest"
	"streakd/internal/store"
	"streakd/internal/testbed"
)

const (
	sampleUser    = "张三:{1}"
	sampleInstant = "2027-01-02T06:00:00Z"

	sampleFlagChanges = `mutation { updateFlags(userId: %q, idempotencyKey: "flags", changes: [{ name: "status", set: 1 },
		{ name: "mood", add: -2 }, { name: "scores", index: 1, set: 99 }, { name: "widest", set: 9007199254740991 }]) { results { previous value } } }`
	sampleAdjustment = `mutation { adjustWallet(userId: %q, points: -15, reason: "shop", idempotencyKey: "wallet") { user { wallet { points } } } }`

	format1  = "testdata/1"
	settings = format1 + "/streakd.yaml"
)

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func redisAlone(t *testing.T, server *testbed.RedisServer) gatewaytest.Store {
	place := gatewaytest.OnRedis(t, server.URL, server.Client(), "none")
	place.KeyPrefix = "sign:"
	return place
}

func command(t *testing.T, place gatewaytest.Store, settingsFile string, args ...string) string {
	var stdout, stderr strings.Builder
	program := cli.Program{Stdout: &stdout, Stderr: &stderr}
	status := program.Run(t.Context(), slices.Concat(args, place.Flags(), []string{"--config", settingsFile, "--now", sampleInstant}))
	require.Zero(t, status, stderr.String())
	return stdout.String()
}

func TestFormat1SQLite(t *testing.T) {
	place := gatewaytest.Embedded(t)
	write(t, filepath.Join(place.DataDir, "streakd.db"), read(t, format1+"/streakd.db"))
	checkReceipts(t, checkUser(t, place))
	assert.Contains(t, command(t, place, settings, "webhooks"), "1 waiting for http://127.0.0.1:")

	states, err := place.Open(t).Database.States([]string{sampleUser, "erased"})
	require.NoError(t, err)
	assert.Equal(t, "2026-06-01", states[0].Cleared.FirstSigned(0, states[0].Head.LastSignIn).String())
	assert.True(t, states[1].IsErased())
	assert.Equal(t, "2027-01-02", states[1].ErasedThrough.String())
}

func TestFormat1Redis(t *testing.T) {
	place := redisAlone(t, testbed.Redis(t))
	// Each line is a command, a key, and its arguments in hexadecimal.
	for line := range strings.Lines(read(t, format1+"/redis.txt")) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		args := []any{cells[0], cells[1]}
		for _, cell := range cells[2:] {
			value, err := hex.DecodeString(cell)
			require.NoError(t, err)
			args = append(args, value)
		}
		require.NoError(t, place.Redis.Do(t.Context(), args...).Err())
	}
	checkReceipts(t, checkUser(t, place))
}

func TestFormat1Export(t *testing.T) {
	place := gatewaytest.Embedded(t)
	command(t, place, settings, "import", format1+"/export.jsonl")
	checkUser(t, place)
}

func checkUser(t *testing.T, place gatewaytest.Store) *gatewaytest.Gateway {
	g := gatewaytest.Start(t, gatewaytest.Options{Store: place, Clock: gatewaytest.ClockAt(sampleInstant), Settings: read(t, settings)})
	user := g.Admin().Data(`{ user(id: %q) { timeZone today streak { exactDays expiresAt } history { signedDates }
		recent: history(from: "2026-12-26", to: "2027-01-04") { days { status } }
		wallet { points makeUpCards freezes } flags { name values } tags } }`, sampleUser)
	assert.JSONEq(t, `{
		"timeZone": "Asia/Kolkata", "today": "2027-01-02",
		"streak": {"exactDays": 5, "expiresAt": "2027-01-04T18:30:00Z"},
		"history": {"signedDates": ["2000-01-01", "2026-12-27", "2026-12-28", "2026-12-29", "2026-12-30", "2027-01-01"]},
		"recent": ["MISSED", "MADE_UP", "SIGNED", "SIGNED", "SIGNED", "FROZEN", "SIGNED", "OPEN", "FROZEN", "FUTURE"],
		"wallet": {"points": 75, "makeUpCards": 1, "freezes": 1},
		"flags": [{"name": "status", "values": [1]}, {"name": "mood", "values": [-2]}, {"name": "scores", "values": [0, 99]},
			{"name": "widest", "values": [9007199254740991]}],
		"tags": ["reminders", "far"]
	}`, user.Get(`{timeZone,today,streak,history,"recent":recent.days.#.status,wallet,flags,tags}`).Raw)
	assert.Zero(t, g.Admin().Data(`{ user(id: "erased") { history { signedCount } } }`).Get("history.signedCount").Int())

	records, err := place.Open(t).Read(t.Context(), []string{sampleUser}, store.Query{Months: store.NoMonths})
	require.NoError(t, err)
	head := records[0].Head
	assert.Equal(t, []string{"2027-01-01", "2027-01-01", sampleInstant},
		[]string{head.LastSignIn.String(), head.SettledThrough.String(), time.Unix(head.ZoneChangedAt, 0).UTC().Format(time.RFC3339)})
	assert.EqualValues(t, 12, head.Entries)

	if place.HasDatabase() {
		const fields = "at kind date campaignId title points makeUpCards freezes item reason actor"
		assert.JSONEq(t, `[
			["2027-01-02T06:00:00Z", "ADJUSTMENT", null, null, null, -15, 0, 0, null, "shop", "admin"],
			["2027-01-01T12:00:00Z", "REPAIR", "2027-01-03", null, null, 0, 0, 0, null, "support", "admin"],
			["2027-01-01T12:00:00Z", "MAKE_UP", "2026-12-27", null, null, 0, -1, 0, null, null, "张三:{1}"],
			["2027-01-01T12:00:00Z", "REWARD", "2027-01-01", "daily", "每日签到", 10, 0, 0, null, null, "张三:{1}"],
			["2027-01-01T00:00:00Z", "FREEZE_SPENT", "2026-12-31", null, null, 0, 0, -1, null, null, null],
			["2026-12-30T12:00:00Z", "REWARD", "2026-12-30", "three", "Three in a row", 50, 2, 2, "coupon", null, "张三:{1}"],
			["2026-12-30T12:00:00Z", "REWARD", "2026-12-30", "daily", "每日签到", 10, 0, 0, null, null, "张三:{1}"],
			["2026-12-29T12:00:00Z", "REWARD", "2026-12-29", "daily", "每日签到", 10, 0, 0, null, null, "张三:{1}"],
			["2026-12-28T12:00:00Z", "REWARD", "2026-12-28", "daily", "每日签到", 10, 0, 0, null, null, "张三:{1}"],
			["2026-12-28T12:00:00Z", "REPAIR", "2026-06-01", null, null, 0, 0, 0, null, "support", "admin"],
			["2026-12-28T12:00:00Z", "REPAIR", "2026-06-01", null, null, 0, 0, 0, null, "support", "admin"],
			["2026-12-28T12:00:00Z", "REPAIR", "2000-01-01", null, null, 0, 0, 0, null, "support", "admin"]
		]`, g.Admin().Data(`{ user(id: %q) { ledger { nodes { %s } } } }`, sampleUser, fields).Get("ledger.nodes.#.@values").Raw)
	}
	return g
}

func checkReceipts(t *testing.T, g *gatewaytest.Gateway) {
	assert.Equal(t, `[[0,1],[0,-2],[0,99],[0,9007199254740991]]`, g.Admin().Data(sampleFlagChanges, sampleUser).Get("results.#.@values").Raw)
	assert.EqualValues(t, 75, g.Admin().Data(sampleAdjustment, sampleUser).Get("user.wallet.points").Int())
}
