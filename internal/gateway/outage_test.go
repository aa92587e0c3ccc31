package gateway_test

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streakd/internal/backend"
	"streakd/internal/gateway/gatewaytest"
	"streakd/internal/store"
	"streakd/internal/testbed"
)

const (
	counterSettings = "flags: [{ name: n, type: u53, offset: 0, access: write, doc: A counter. }]"
	addFive         = `mutation { updateFlags(changes: [{ name: "n", add: 5 }]) { results { value } } }`
)

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 30*time.Second, 20*time.Millisecond)
}

func TestALostReplyAddsOnce(t *testing.T) {
	withAndWithoutDatabase(t, func(t *testing.T, database string) {
		place, proxy := behindProxy(t, database)
		user := gatewaytest.Start(t, gatewaytest.Options{Store: place, Settings: counterSettings}).User("u")
		user.Data(addFive)

		proxy.DropReplyTo("BITFIELD")
		assert.EqualValues(t, 10, user.Data(addFive).Get("results.0.value").Int())
		assert.Equal(t, 1, proxy.Dropped())
		assert.EqualValues(t, 10, user.Data(`{ me { flags { value } } }`).Get("flags.0.value").Int())
	})
}

func TestALostReplyOnClusterAddsOnce(t *testing.T) {
	// A cluster of one node, which tells clients to come through the proxy.
	server := testbed.Redis(t, "--cluster-enabled", "yes")
	proxy := testbed.Proxy(t, server.Addr)
	host, port, err := net.SplitHostPort(proxy.Addr)
	require.NoError(t, err)
	require.NoError(t, server.Client().Do(t.Context(), "config", "set", "cluster-announce-ip", host, "cluster-announce-port", port).Err())
	require.NoError(t, server.Client().ClusterAddSlotsRange(t.Context(), 0, 16383).Err())
	eventually(t, func() bool {
		return strings.Contains(server.Client().ClusterInfo(t.Context()).Val(), "cluster_state:ok")
	})

	place := gatewaytest.OnRedis(t, "redis+cluster://"+proxy.Addr, server.Client(), "none")
	user := gatewaytest.Start(t, gatewaytest.Options{Store: place, Settings: counterSettings}).User("u")
	user.Data(addFive)
	proxy.DropReplyTo("BITFIELD")
	assert.EqualValues(t, 10, user.Data(addFive).Get("results.0.value").Int())
	assert.Equal(t, 1, proxy.Dropped())
}

func TestAMakeUpWhoseRepliesAreAllLostSpendsOneCard(t *testing.T) {
	withAndWithoutDatabase(t, func(t *testing.T, database string) {
		place, proxy := behindProxy(t, database)
		g := gatewaytest.Start(t, gatewaytest.Options{Store: place, Clock: gatewaytest.ClockAt("2027-01-10")})
		g.Admin().Data(`mutation { adjustWallet(userId: "u", makeUpCards: 2, reason: "gift", idempotencyKey: "k") { user { id } } }`)
		const makeUp = `mutation { makeUp(date: "2027-01-09") { alreadySigned user { wallet { makeUpCards } } } }`

		for range 3 {
			proxy.DropReplyTo("marks2027\r\n$" + strconv.Itoa(len(place.KeysOf("u").Head())))
		}
		assert.Equal(t, "UNAVAILABLE", g.User("u").Try(makeUp).Code())
		assert.JSONEq(t, `{"alreadySigned": true, "user": {"wallet": {"makeUpCards": 1}}}`, g.User("u").Data(makeUp).Raw)
	})
}

func TestAHungRedisIsUnavailableAndThenRecovers(t *testing.T) {
	withAndWithoutDatabase(t, func(t *testing.T, database string) {
		place, proxy := behindProxy(t, database)
		g := gatewaytest.Start(t, gatewaytest.Options{Store: place})
		user := g.User("u")
		user.Data(signInQuery)

		// Were each to wait for Redis in turn, the client would give up first.
		hundredSignIns := "mutation {"
		for i := range 100 {
			hundredSignIns += fmt.Sprintf(" a%d: signIn { alreadySigned }", i)
		}
		hundredSignIns += " }"
		proxy.Stall()
		var callers sync.WaitGroup
		for _, query := range []string{statusQuery, statusQuery, signInQuery, signInQuery, hundredSignIns} {
			callers.Go(func() {
				reply := user.Try("%s", query)
				assert.Equal(t, "UNAVAILABLE", reply.Code())
				assert.Equal(t, "Redis is not available", reply.Message())
				assert.Equal(t, "null", reply.Get("data").Raw, "never an empty calendar")
			})
		}
		assert.Equal(t, http.StatusServiceUnavailable, user.Send(http.MethodGet, "/readyz", nil, nil).Status)
		assert.Equal(t, http.StatusOK, user.Send(http.MethodGet, "/healthz", nil, nil).Status)
		callers.Wait()

		proxy.Resume()
		eventually(t, func() bool { return user.Try(statusQuery).Get("data.me.signedToday").Bool() })
		assert.Equal(t, http.StatusOK, user.Send(http.MethodGet, "/readyz", nil, nil).Status)
	})
}

func TestABurstPastWhatCanRunIsShed(t *testing.T) {
	place, proxy := behindProxy(t, "none")
	user := gatewaytest.Start(t, gatewaytest.Options{Store: place}).User("u")
	proxy.Stall()
	defer proxy.Resume()
	// A stalled store keeps the user's share of the budget for heavy queries taken.
	var shed atomic.Int32
	var callers sync.WaitGroup
	for range 50 {
		callers.Go(func() {
			reply := user.Try(`{ me { history { days { date status } } } }`)
			if assert.Equal(t, "UNAVAILABLE", reply.Code()) && reply.Status == http.StatusServiceUnavailable {
				assert.Equal(t, "1", reply.Header.Get("Retry-After"))
				shed.Add(1)
			}
		})
	}
	callers.Wait()
	assert.Positive(t, shed.Load())
}

func TestAKeyOfTheWrongTypeFailsItsUserAloneAndWritesNothing(t *testing.T) {
	place, _ := behindProxy(t, "none")
	g := gatewaytest.Start(t, gatewaytest.Options{Store: place, Clock: gatewaytest.ClockAt("2027-01-10")})
	require.NoError(t, place.Redis.LPush(t.Context(), place.KeysOf("u").Marks(2027), "x").Err())

	reply := g.Admin().Try(`mutation { setDays(userId: "u", dates: ["2027-01-09"], status: MADE_UP, reason: "r") { user { id } } }`)
	assert.Equal(t, "UNAVAILABLE", reply.Code())
	assert.Zero(t, g.User("u").Data(`{ me { month { signedCount } } }`).Get("month.signedCount").Int())
	assert.False(t, g.User("other").Data(signInQuery).Get("alreadySigned").Bool())
}

// stalledCopy is the first write of the user u, which the database has and Redis does not.
type stalledCopy struct {
	// admin is on a gateway that reaches Redis directly.
	admin  gatewaytest.Client
	stores *backend.Backend
	// finish lets the copy through, and returns the write's outcome.
	finish func() error
}

// stallFirstCopy leaves the user "reader" up to date.
func stallFirstCopy(t *testing.T, server *testbed.RedisServer, place gatewaytest.Store) stalledCopy {
	proxy := testbed.Proxy(t, server.Addr)
	admin := gatewaytest.Start(t, gatewaytest.Options{Store: place}).Admin()
	place.RedisURL = "redis://" + proxy.Addr
	stores := place.Open(t)
	records, err := stores.Read(t.Context(), []string{"u", "reader"}, store.Query{Months: store.NoMonths})
	require.NoError(t, err)
	after := records[0].Clone()
	after.Head.Version, after.Head.Points = 1, 10

	proxy.Stall()
	outcome := make(chan error, 1)
	go func() {
		_, err := stores.Commit(t.Context(), &store.Change{Before: &records[0], After: &after})
		outcome <- err
	}()
	eventually(t, func() bool { return admin.Data(`{ segment { totalCount } }`).Get("totalCount").Int() == 1 })
	return stalledCopy{admin: admin, stores: stores, finish: func() error {
		proxy.Resume()
		return <-outcome
	}}
}

func TestALateCopyOfAFirstWriteDoesNotUndoAnErasure(t *testing.T) {
	server := testbed.Redis(t)
	place := gatewaytest.OnRedis(t, server.URL, server.Client(), "")
	write := stallFirstCopy(t, server, place)
	write.admin.Data(`mutation { eraseUser(userId: "u") { user { id } } }`)
	require.NoError(t, write.finish())
	assert.Zero(t, server.Client().Exists(t.Context(), place.KeysOf("u").Head()).Val())
}

func TestADatabaseThatDiesDuringACopyLeavesOtherUsersReadable(t *testing.T) {
	server, database := testbed.Redis(t), testbed.Postgres(t)
	write := stallFirstCopy(t, server, gatewaytest.OnRedis(t, server.URL, server.Client(), database.NewDatabase(t)))
	database.Kill()
	require.Error(t, write.finish(), "the copy of a first write ends with another look at the database")
	_, err := write.stores.Read(t.Context(), []string{"reader"}, store.Query{Months: store.NoMonths})
	assert.NoError(t, err)
	require.NoError(t, database.Start())
}
