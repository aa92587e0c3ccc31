package store_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streakd/internal/backend"
	"streakd/internal/civil"
	"streakd/internal/days"
	"streakd/internal/gateway/gatewaytest"
	"streakd/internal/layout"
	"streakd/internal/store"
)

// TestEveryStore is the one suite that every store must pass.
func TestEveryStore(t *testing.T) {
	gatewaytest.EachStore(t, func(t *testing.T, newStore gatewaytest.NewStore) {
		for name, test := range map[string]func(*testing.T, gatewaytest.Store){
			"a user never seen is empty":              neverSeen,
			"every part of a record comes back":       roundTrip,
			"what was not read is left alone":         partialWrite,
			"a stale version conflicts":               staleVersion,
			"one of many simultaneous commits wins":   oneWinner,
			"ids are exact bytes":                     exactIDs,
			"a receipt is kept with its change":       receipts,
			"erasing leaves nothing":                  erasure,
			"a setting swaps only from its old value": settings,
			"the ledger pages from the newest":        ledger,
			"gateways that start together agree":      startTogether,
			"the longest records fit one commit":      longestRecords,
		} {
			t.Run(name, func(t *testing.T) { test(t, newStore(t)) })
		}
	})
}

var newYear = civil.NewDate(2026, time.January, 1)

func read(t *testing.T, s store.Store, user string, query store.Query) *store.Record {
	t.Helper()
	records, err := s.Read(t.Context(), []string{user}, query)
	require.NoError(t, err)
	return &records[0]
}

func readAll(t *testing.T, s store.Store, user string) *store.Record {
	t.Helper()
	return read(t, s, user, store.Everything(time.Now()))
}

func changeOf(before *store.Record, edit func(*store.Record)) *store.Change {
	after := before.Clone()
	after.Head.Version++
	edit(&after)
	return &store.Change{Before: before, After: &after}
}

func commit(t *testing.T, s store.Store, changes ...*store.Change) {
	t.Helper()
	conflicts, err := s.Commit(t.Context(), changes...)
	require.NoError(t, err)
	require.Empty(t, conflicts)
}

func neverSeen(t *testing.T, place gatewaytest.Store) {
	record := readAll(t, place.Open(t), "nobody")
	assert.Zero(t, record.Head.Version)
	assert.True(t, record.Days.IsBlank())
	assert.Empty(t, record.Flags)
}

func fill(r *store.Record) {
	r.Head = layout.Head{
		Version: r.Head.Version, Epoch: r.Head.Epoch, Entries: 7, Generation: 3, LastSignIn: newYear, SettledThrough: newYear - 1,
		ZoneChangedAt: 1_800_000_000, Points: layout.MaxPoints, MakeUpCards: layout.MaxMakeUpCards, Freezes: 365,
		Zone: "America/Argentina/ComodRivadavia",
	}
	r.Days.Set(civil.FirstDate, days.Signed)
	r.Days.Set(newYear-1, days.MadeUp)
	r.Days.Set(newYear, days.Frozen)
	r.Flags, r.Tags = []byte{0xB1, 0xFE, 0}, []byte{0x44}
}

func roundTrip(t *testing.T, place gatewaytest.Store) {
	s := place.Open(t)
	change := changeOf(readAll(t, s, "u"), fill)
	commit(t, s, change)

	// The short read goes by BITFIELD, and the long one by MGET.
	short := store.Query{Months: civil.Span{From: newYear.Month() - 1, To: newYear.Month()}, Flags: true, Tags: true}
	for _, query := range []store.Query{short, store.Everything(time.Now())} {
		record := read(t, s, "u", query)
		record.Head.Stamp, record.Head.Epoch = 0, change.After.Head.Epoch
		assert.Equal(t, change.After.Head, record.Head)
		assert.Equal(t, days.MadeUp, record.Days.Mark(newYear-1))
		assert.Equal(t, days.Frozen, record.Days.Mark(newYear))
		assert.Equal(t, []byte{0xB1, 0xFE, 0}, record.Flags)
		assert.Equal(t, []byte{0x44}, record.Tags)
	}
	assert.Equal(t, []civil.Date{civil.FirstDate, newYear - 1}, slices.Collect(readAll(t, s, "u").Days.SignedDates(0, newYear+99)))
}

func partialWrite(t *testing.T, place gatewaytest.Store) {
	s := place.Open(t)
	commit(t, s, changeOf(readAll(t, s, "u"), fill))
	february := newYear.Month() + 1
	before := read(t, s, "u", store.Query{Months: civil.Span{From: february, To: february}})
	commit(t, s, changeOf(before, func(r *store.Record) { r.Days.Set(february.First(), days.MadeUp) }))

	record := readAll(t, s, "u")
	assert.Equal(t, days.Frozen, record.Days.Mark(newYear))
	assert.Equal(t, days.MadeUp, record.Days.Mark(february.First()))
	assert.Equal(t, []byte{0x44}, record.Tags)
}

func staleVersion(t *testing.T, place gatewaytest.Store) {
	s := place.Open(t)
	stale := readAll(t, s, "u")
	commit(t, s, changeOf(stale, func(r *store.Record) { r.Head.Points = 1 }))

	late := changeOf(stale, fill)
	conflicts, err := s.Commit(t.Context(), changeOf(readAll(t, s, "other"), fill), late)
	require.NoError(t, err)
	assert.Equal(t, []*store.Change{late}, conflicts)
	assert.EqualValues(t, 1, readAll(t, s, "u").Head.Points)
	assert.True(t, readAll(t, s, "u").Days.IsBlank())
	assert.EqualValues(t, 1, readAll(t, s, "other").Head.Version)
}

func oneWinner(t *testing.T, place gatewaytest.Store) {
	stores := []store.Store{place.Open(t), place.Open(t)}
	// The first round races to make the user, and the second to change it.
	for round := range 2 {
		before := readAll(t, stores[0], "u")
		var wins atomic.Int32
		var racers sync.WaitGroup
		for i := range 40 {
			racers.Go(func() {
				conflicts, err := stores[i%2].Commit(t.Context(), changeOf(before, func(r *store.Record) { r.Head.Points++ }))
				if assert.NoError(t, err) && len(conflicts) == 0 {
					wins.Add(1)
				}
			})
		}
		racers.Wait()
		assert.EqualValues(t, 1, wins.Load())
		assert.EqualValues(t, round+1, readAll(t, stores[1], "u").Head.Points)
	}
}

func exactIDs(t *testing.T, place gatewaytest.Store) {
	ids := []string{
		"Bob", "bob", "bob ", " bob", "böb", "}x", "{x}", "x", "{", "%7B", "a:b", "a", "a:202601", "a:head", "张三", "😀",
		"nul\x00", "nul", "line\r\nbreak", "*", "'; DROP TABLE streakd_users; --", "007", "7", "owner", strings.Repeat("é", 64),
	}
	s := place.Open(t)
	for i, id := range ids {
		commit(t, s, changeOf(readAll(t, s, id), func(r *store.Record) {
			r.Head.Points = int64(i + 1)
			r.Days.Set(newYear.Add(i), days.Signed)
		}))
	}
	records, err := s.Read(t.Context(), append(ids, ids[0]), store.Everything(time.Now()))
	require.NoError(t, err)
	for i, record := range records {
		i %= len(ids)
		assert.Equal(t, ids[i], record.User)
		assert.EqualValues(t, i+1, record.Head.Points, ids[i])
		assert.Equal(t, []civil.Date{newYear.Add(i)}, slices.Collect(record.Days.SignedDates(0, newYear+99)), ids[i])
	}
	assert.Equal(t, slices.Sorted(slices.Values(ids)), usersIn(t, s))
}

func usersIn(t *testing.T, s store.Store) (all []string) {
	require.NoError(t, s.Users(t.Context(), func(users []string) error {
		all = append(all, users...)
		return nil
	}))
	return all
}

func receipts(t *testing.T, place gatewaytest.Store) {
	s := place.Open(t)
	issued := &store.Receipt{Key: store.Digest{1}, Request: store.Digest{2}, At: time.UnixMilli(time.Now().UnixMilli()), Result: []byte{3}}
	change := changeOf(readAll(t, s, "u"), fill)
	change.Receipt = issued
	commit(t, s, change)

	ask := func(user string, key store.Digest) *store.Receipt {
		asked := &store.Receipt{Key: key, At: issued.At.Add(store.ReceiptLifetime - time.Second)}
		return read(t, s, user, store.Query{Months: store.NoMonths, Receipt: asked}).Receipt
	}
	assert.Equal(t, issued, ask("u", issued.Key))
	assert.Nil(t, ask("u", store.Digest{9}))
	assert.Nil(t, ask("other", issued.Key))

	if s.Database != nil {
		require.NoError(t, s.Database.PruneReceipts(t.Context(), issued.At.Add(store.ReceiptLifetime)))
		assert.NotNil(t, ask("u", issued.Key))
		require.NoError(t, s.Database.PruneReceipts(t.Context(), issued.At.Add(store.ReceiptLifetime+time.Second)))
		assert.Nil(t, ask("u", issued.Key))
	}
}

func erasure(t *testing.T, place gatewaytest.Store) {
	s := place.Open(t)
	receipt := &store.Receipt{Key: store.Digest{1}, At: time.Now()}
	for _, user := range []string{"gone", "kept"} {
		change := changeOf(readAll(t, s, user), fill)
		change.Receipt, change.Entries = receipt, []store.Entry{{Number: 1, Kind: store.RewardEntry}}
		change.Events = []store.Event{{ID: user, URL: "http://127.0.0.1/", Type: "t", Body: []byte("{}")}}
		commit(t, s, change)
	}
	erase := changeOf(read(t, s, "gone", store.Query{Months: store.NoMonths}), func(r *store.Record) {
		*r = store.Record{User: r.User, Head: layout.Head{Version: r.Head.Version, SettledThrough: newYear}}
	})
	erase.Erase = true
	commit(t, s, erase)

	query := store.Everything(time.Now())
	query.Receipt = receipt
	record := read(t, s, "gone", query)
	assert.True(t, record.Days.IsBlank())
	assert.Zero(t, record.Head.Points)
	assert.Empty(t, record.Flags)
	assert.Nil(t, record.Receipt)
	assert.Equal(t, []string{"kept"}, usersIn(t, s))
	if place.Redis != nil {
		keys := place.KeysOf("gone")
		assert.Zero(t, place.Redis.Exists(t.Context(), keys.Head(), keys.Flags(), keys.Tags(), keys.Marks(2026),
			keys.Month(civil.FirstMonth), keys.Receipts(receipt.At)).Val())
	}
	if s.Database != nil {
		entries, err := s.Database.Entries(t.Context(), "gone", math.MaxInt64, 10)
		require.NoError(t, err)
		assert.Empty(t, entries)
		backlog, err := s.Database.Backlog(t.Context())
		require.NoError(t, err)
		assert.Equal(t, map[string]int{"http://127.0.0.1/": 1}, backlog)
	}

	commit(t, s, changeOf(record, func(r *store.Record) { r.Days.Set(newYear, days.Signed) }))
	assert.Equal(t, 1, readAll(t, s, "gone").Days.Count(0, newYear), "the user can start again")
}

func settings(t *testing.T, place gatewaytest.Store) {
	s := place.Open(t)
	for _, step := range []struct {
		old, value string
		swapped    bool
	}{{"x", "a", false}, {"", "a", true}, {"", "b", false}, {"a", "b", true}} {
		swapped, err := s.SwapSetting(t.Context(), "name", step.old, step.value)
		require.NoError(t, err)
		assert.Equal(t, step.swapped, swapped, step)
	}
	value, err := s.Setting(t.Context(), "name")
	require.NoError(t, err)
	assert.Equal(t, "b", value)
}

func ledger(t *testing.T, place gatewaytest.Store) {
	s := place.Open(t)
	change := changeOf(readAll(t, s, "u"), fill)
	for n := range int64(150) {
		change.Entries = append(change.Entries, store.Entry{
			Number: n + 1, At: time.UnixMilli(1_800_000_000_123).UTC(), Kind: store.AdjustmentEntry, Date: newYear,
			Points: -layout.MaxPoints, MakeUpCards: 2, Freezes: -1, CampaignID: "c", Title: "签到 😀", Reason: fmt.Sprint("nul\x00", n), Actor: "ops ",
		})
	}
	commit(t, s, change)
	if s.Database == nil {
		assert.EqualValues(t, 1, readAll(t, s, "u").Head.Version, "the change stands without its entries")
		return
	}
	entries, err := s.Database.Entries(t.Context(), "u", 150, 2)
	require.NoError(t, err)
	assert.Equal(t, []store.Entry{change.Entries[148], change.Entries[147]}, entries)
}

func startTogether(t *testing.T, place gatewaytest.Store) {
	var starts sync.WaitGroup
	for range 4 {
		starts.Go(func() {
			b, err := backend.Open(t.Context(), place.Options)
			if assert.NoError(t, err) {
				assert.NoError(t, b.Close())
			}
		})
	}
	starts.Wait()
}

func longestRecords(t *testing.T, place gatewaytest.Store) {
	s := place.Open(t)
	everyOtherBit := bytes.Repeat([]byte{0x55}, layout.MaxBits/8)
	commit(t, s, changeOf(readAll(t, s, "u"), func(r *store.Record) {
		r.Flags, r.Tags = everyOtherBit, everyOtherBit
		for d := civil.FirstDate; d < newYear; d += 2 {
			r.Days.Set(d, days.MadeUp)
		}
	}))
	record := readAll(t, s, "u")
	assert.Equal(t, everyOtherBit, record.Tags)
	assert.Equal(t, int(newYear)/2, record.Days.Count(0, newYear))
}
