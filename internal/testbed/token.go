package testbed

import (
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// JWTSecret is the secret of every gateway that is not given another.
const JWTSecret = "testbed-4f1c9a7e2b8d60355ac1e97d02b6f8a3"

type tokenClaims struct {
	jwt.RegisteredClaims
	Scope string `json:"scope,omitempty"`
}

// UserToken returns a user's token, good for a day.
func UserToken(user string) string { return signToken(user, "") }

// AdminToken returns an admin's token, good for a day.
func AdminToken() string { return signToken("admin", "streakd:admin") }

func signToken(subject, scope string) string {
	claims := tokenClaims{Scope: scope}
	claims.Subject = subject
	claims.ExpiresAt = jwt.NewNumericDate(time.Now().Add(24 * time.Hour))
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(JWTSecret))
	if err != nil {
		panic(err) // HMAC over fixed types cannot fail
	}
	return token
}
