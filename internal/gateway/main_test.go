package gateway_test

import (
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	// Each cache has a sweeper that ends only when the cache is collected.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/maypok86/otter/v2.(*cache[...]).periodicCleanUp"))
}

const (
	statusQuery = `{ me { signedToday streak { days capped } } }`
	signInQuery = `mutation { signIn { alreadySigned user { streak { days } wallet { points } } } }`
)
