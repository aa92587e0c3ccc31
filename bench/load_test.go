package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"streakd/internal/testbed"
)

func loadOn(t *testing.T, handler http.HandlerFunc) load {
	testbed.NeedProgram(t, "wrk")
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	l := load{url: server.URL, expect: `"ok":true`, once: true}
	for i := range 500 {
		l.requests = append(l.requests, restRequest(http.MethodGet, "/"+strconv.Itoa(i), "token"))
	}
	return l
}

func TestOnceSendsEachRequestOnce(t *testing.T) {
	var mu sync.Mutex
	seen := map[string]int{}
	l := loadOn(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		seen[r.URL.Path]++
		_, _ = io.WriteString(w, `{"ok":true}`)
	})
	s, err := l.run(t.Context(), time.Minute)
	require.NoError(t, err)
	require.Equal(t, len(l.requests), s.served)
	mu.Lock()
	defer mu.Unlock()
	require.Len(t, seen, len(l.requests))
	for path, times := range seen {
		require.Equal(t, 1, times, path)
	}
}

func TestOneBadReplyFailsTheRun(t *testing.T) {
	for name, bad := range map[string]struct {
		status int
		body   string
	}{
		"status":       {http.StatusServiceUnavailable, `{"ok":true}`},
		"errors":       {http.StatusOK, `{"errors":[],"ok":true}`},
		"wrong answer": {http.StatusOK, `{"ok":false}`},
	} {
		t.Run(name, func(t *testing.T) {
			l := loadOn(t, func(w http.ResponseWriter, r *http.Request) {
				body := `{"ok":true}`
				if r.URL.Path == "/250" {
					w.WriteHeader(bad.status)
					body = bad.body
				}
				_, _ = io.WriteString(w, body)
			})
			_, err := l.run(t.Context(), time.Minute)
			require.ErrorContains(t, err, "1 of 500 requests failed")
		})
	}
}
