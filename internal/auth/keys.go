package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

const (
	// minSecretBytes is the size of HS256's hash, which RFC 7518 requires of its key.
	minSecretBytes   = 32
	minDistinctBytes = 8
)

// The two lists share nothing, so a public key can never be used as a secret. Within each, golang-jwt
// checks that the key is of the algorithm's kind, and keyfunc that it has the algorithm that its JWK names.
var (
	secretMethods = []string{"HS256", "HS384", "HS512"}
	publicMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
)

func keySource(ctx context.Context, options Options) (jwt.Keyfunc, []string, error) {
	if options.JWKSURL == "" {
		secret := []byte(options.Secret)
		return func(*jwt.Token) (any, error) { return secret, nil }, secretMethods, checkSecret(options.Secret)
	}
	u, err := url.Parse(options.JWKSURL)
	if err != nil || u.Scheme != "https" && (u.Scheme != "http" || !IsLoopback(u.Hostname())) {
		return nil, nil, errors.New("--jwks-url must be an https:// URL, or http:// on a loopback address")
	}
	if options.Audience == "" {
		return nil, nil, errors.New("--jwks-url needs --jwt-audience, or tokens issued for any other application would pass")
	}
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{options.JWKSURL}, keyfunc.Override{
		HTTPTimeout:               5 * time.Second,
		NoErrorReturnFirstHTTPReq: new(false),
		RefreshInterval:           rememberFor,
		// A token with a new key id fetches the keys again, but such tokens never queue up for that.
		RefreshUnknownKID: rate.NewLimiter(rate.Every(10*time.Second), 1),
		RateLimitWaitMax:  2 * time.Second,
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(_ context.Context, err error) { slog.Warn("cannot refresh the JWKS", "error", hideURL(err, u)) }
		},
	})
	if err != nil {
		return nil, nil, fmt.Errorf("--jwks-url: %s", hideURL(err, u))
	}
	return keys.Keyfunc, publicMethods, nil
}

func hideURL(err error, u *url.URL) string {
	return strings.ReplaceAll(err.Error(), u.String(), u.Redacted())
}

// IsLoopback reports whether only this machine can reach the host.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func checkSecret(secret string) error {
	distinct := slices.Compact(slices.Sorted(slices.Values([]byte(secret))))
	if len(secret) < minSecretBytes || len(distinct) < minDistinctBytes {
		return fmt.Errorf("--jwt-secret is too weak: use %d or more random bytes, as from `openssl rand -hex 32`", minSecretBytes)
	}
	return nil
}

// SecretInFile reads the secret at path, and first makes one, private to its owner, if there is none.
func SecretInFile(path string) (string, error) {
	secret, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createSecret(path); err == nil {
			secret, err = os.ReadFile(path)
		}
	}
	return strings.TrimSpace(string(secret)), err
}

// createSecret links a finished file into place, so that two commands that start together agree on it.
func createSecret(path string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".secret-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(rand.Text() + rand.Text() + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
