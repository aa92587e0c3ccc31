package drill

import (
	"flag"
	"testing"

	"github.com/redis/go-redis/v9/logging"

	"streakd/internal/testbed"
)

var (
	long   = flag.Bool("long", false, "repeat each failure, and soak for ten minutes")
	strain = flag.Bool("strain", false, "run the load checks, which want the machine to themselves")
)

func TestMain(m *testing.M) {
	logging.Disable() // the drill's own Redis clients would log each failure that it causes
	defer testbed.RemoveGatewayBinary()
	m.Run()
}

func shortOrLong[Value any](short, longer Value) Value {
	if *long {
		return longer
	}
	return short
}
