package model

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzANumberThatIsTakenComesBackTheSame(f *testing.F) {
	for _, seed := range []string{"0", "-9007199254740991", "9007199254740992", "2147483648", "1.0", "1e3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var asFloat float64
		if json.Unmarshal([]byte(text), &asFloat) != nil {
			return
		}
		long, err := UnmarshalLong(json.Number(text))
		if err != nil {
			return
		}
		var written bytes.Buffer
		MarshalLong(long).MarshalGQL(&written)
		var back float64
		require.NoError(t, json.Unmarshal(written.Bytes(), &back))
		require.Equal(t, long, int64(back), "JavaScript holds it exactly")
		require.Equal(t, long, int64(asFloat))
		_, err = UnmarshalInt(json.Number(text))
		require.Equal(t, long == int64(int32(long)), err == nil)
	})
}

func FuzzACursorGivesBackItsPlace(f *testing.F) {
	f.Add("bob")
	f.Add("\x00ledger\x00")
	f.Fuzz(func(t *testing.T, place string) {
		got, err := position(userCursor, new(opaque(userCursor, place)))
		require.Equal(t, place, got)
		require.Equal(t, place == "", err != nil)
		_, err = position(ledgerCursor, new(opaque(userCursor, place)))
		require.Error(t, err)
	})
}
