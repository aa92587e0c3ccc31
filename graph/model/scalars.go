// Package model has the API's types: thin views of the domain's, with ids, cursors and nulls added.
// It decides nothing.
package model

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"streakd/internal/civil"
	"streakd/internal/fault"
)

// The parameters of type any are gqlgen's: a literal or a JSON value, as the client wrote it.

func MarshalID(id string) graphql.Marshaler { return graphql.MarshalString(id) }

// UnmarshalID takes a whole number as its digits, and refuses other numbers rather than round them.
func UnmarshalID(v any) (string, error) {
	switch v := v.(type) {
	case string:
		return v, nil
	case int64:
		return strconv.FormatInt(v, 10), nil
	case json.Number:
		if !bytes.ContainsAny([]byte(v), ".eE") {
			return string(v), nil
		}
	}
	return "", fault.New(fault.BadUserInput, "an ID must be a string or a whole number")
}

func MarshalBoolean(b bool) graphql.Marshaler {
	if b {
		return graphql.True
	}
	return graphql.False
}

func UnmarshalBoolean(v any) (bool, error) { return graphql.UnmarshalBoolean(v) }

func MarshalInt(n int) graphql.Marshaler { return number(n) }

func UnmarshalInt(v any) (int, error) {
	n, err := wholeNumber(v, "an Int", math.MinInt32, math.MaxInt32)
	return int(n), err
}

const maxLong = 1<<53 - 1

func MarshalLong(n int64) graphql.Marshaler { return number(n) }

func UnmarshalLong(v any) (int64, error) { return wholeNumber(v, "a Long", -maxLong, maxLong) }

func wholeNumber(v any, what string, low, high int64) (int64, error) {
	var n int64
	var err error
	switch v := v.(type) {
	case int:
		n = int64(v)
	case int64:
		n = v
	case json.Number:
		n, err = v.Int64()
	default:
		err = strconv.ErrSyntax
	}
	if err != nil || n < low || n > high {
		return 0, fault.New(fault.BadUserInput, "%s must be a whole number from %d to %d", what, low, high)
	}
	return n, nil
}

func MarshalDate(d civil.Date) graphql.Marshaler { return date(d) }

func UnmarshalDate(v any) (civil.Date, error) { return parseText(v, "a Date", civil.ParseDate) }

func MarshalYearMonth(m civil.Month) graphql.Marshaler { return graphql.MarshalString(m.String()) }

func UnmarshalYearMonth(v any) (civil.Month, error) {
	return parseText(v, "a YearMonth", civil.ParseMonth)
}

func MarshalDateTime(t time.Time) graphql.Marshaler {
	return graphql.MarshalString(t.UTC().Format(time.RFC3339))
}

func UnmarshalDateTime(v any) (time.Time, error) {
	return parseText(v, "a DateTime", func(text string) (time.Time, error) { return time.Parse(time.RFC3339, text) })
}

func parseText[T any](v any, what string, parse func(string) (T, error)) (parsed T, err error) {
	text, ok := v.(string)
	if !ok {
		return parsed, fault.New(fault.BadUserInput, "%s must be a string", what)
	}
	if parsed, err = parse(text); err != nil {
		return parsed, fault.New(fault.BadUserInput, "%s", err)
	}
	return parsed, nil
}

type (
	number int64
	date   civil.Date
)

func (n number) MarshalGQL(w io.Writer) { _, _ = w.Write(strconv.AppendInt(spare(w), int64(n), 10)) }

func (d date) MarshalGQL(w io.Writer) {
	_, _ = w.Write(append(civil.Date(d).Append(append(spare(w), '"')), '"'))
}

// spare is room to format a value in without allocating, when w has some.
func spare(w io.Writer) []byte {
	if buffer, ok := w.(*bytes.Buffer); ok {
		return buffer.AvailableBuffer()
	}
	return nil
}

// opaque makes an id or a cursor. Only the last part may have any text in it, so no two collide.
func opaque(parts ...string) string {
	text := make([]byte, 0, 64)
	for _, part := range parts {
		text = append(append(text, part...), 0)
	}
	return base64.RawURLEncoding.EncodeToString(text[:len(text)-1])
}

// orNil turns the domain's "none", a zero value, into GraphQL's.
func orNil[T comparable](value T) *T {
	var none T
	if value == none {
		return nil
	}
	return &value
}

// OrZero is the way back.
func OrZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func convert[From, To any](items []From, view func(From) To) []To {
	views := make([]To, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}
