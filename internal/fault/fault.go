// Package fault has the errors that a caller may be shown: a code, and a message that names the cause
// without an address, a key or a query. It knows nothing of GraphQL or HTTP.
package fault

import (
	"errors"
	"fmt"
)

type Code string

const (
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	BadUserInput    Code = "BAD_USER_INPUT"
	LimitExceeded   Code = "LIMIT_EXCEEDED"
	NeedsDatabase   Code = "NEEDS_DATABASE"
	Unavailable     Code = "UNAVAILABLE"
	Internal        Code = "INTERNAL"
)

// Error keeps what is safe to show apart from its cause, which is for the log alone.
type Error struct {
	Code    Code
	Message string
	Cause   error
}

func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Wrap gives cause a code and a message. It leaves nil, and an error that already has them, as they are.
func Wrap(code Code, message string, cause error) error {
	if _, coded := errors.AsType[*Error](cause); coded || cause == nil {
		return cause
	}
	return &Error{Code: code, Message: message, Cause: cause}
}

// CodeOf is Internal for an error that was given no code, and empty for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Internal
}

func (e *Error) Error() string {
	if e.Cause == nil {
		return e.Message
	}
	return e.Message + ": " + e.Cause.Error()
}

func (e *Error) Unwrap() error { return e.Cause }
