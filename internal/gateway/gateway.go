// Package gateway is the running server: it wires the store, the calendar and the API together, and keeps
// up their background work. It knows nothing of the command line.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"

	"streakd/graph"
	"streakd/internal/auth"
	"streakd/internal/backend"
	"streakd/internal/calendar"
	"streakd/internal/config"
	"streakd/internal/migration"
	"streakd/internal/web"
	"streakd/internal/webhook"
)

// RecheckInterval is how soon a gateway learns what another gateway, or a command, has recorded.
const RecheckInterval = time.Second

const pruneInterval = 10 * time.Minute

type Options struct {
	Backend backend.Options
	Auth    auth.Options
	Origins []string
}

type Gateway struct {
	backend  *backend.Backend
	calendar *calendar.Service
	handler  http.Handler
	// webhooks is nil when there is no database.
	webhooks *webhook.Sender

	// reloading keeps the layout's watcher from judging settings that are being replaced.
	reloading sync.Mutex
}

// Open readies everything but the listeners. Its background fetches of a JWKS end with ctx.
func Open(ctx context.Context, options Options, settings *config.Config) (*Gateway, error) {
	verifier, err := auth.NewVerifier(ctx, options.Auth)
	if err != nil {
		return nil, err
	}
	options.Backend.Serving = true
	b, err := backend.Open(ctx, options.Backend)
	if err != nil {
		return nil, err
	}
	g := &Gateway{backend: b}
	if b.Database != nil {
		g.webhooks = webhook.NewSender(b.Database)
	}
	if g.calendar, err = b.Calendar(ctx, settings.Settings); err == nil {
		err = g.Reload(ctx, settings)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	resolver := &graph.Resolver{Calendar: g.calendar, Reports: b.Reports(g.calendar), Keys: options.Backend.Keys()}
	g.handler = web.Routes(graph.NewHandler(resolver, verifier), b.Ping, options.Origins)
	return g, nil
}

// Reload switches to new settings between operations. If it fails, the old ones stay.
func (g *Gateway) Reload(ctx context.Context, settings *config.Config) error {
	if len(settings.Webhooks) > 0 && g.webhooks == nil {
		return errors.New("webhooks are queued in the database, so they cannot go with --database none")
	}
	receivers, err := webhook.NewReceivers(settings.Webhooks)
	if err != nil {
		return err
	}
	g.reloading.Lock()
	defer g.reloading.Unlock()
	if settings.Settings.Generation, err = migration.Register(ctx, g.backend, settings.Settings.Layout); err != nil {
		return err
	}
	if g.webhooks != nil {
		g.webhooks.SetReceivers(receivers)
	}
	g.calendar.Reload(settings.Settings)
	g.calendar.SuspendFields(false)
	return nil
}

// Serve runs until ctx ends, and then closes the gateway. The listener for metrics may be nil.
func (g *Gateway) Serve(ctx context.Context, api, metrics net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return web.Serve(ctx, api, g.handler) })
	if metrics != nil {
		group.Go(func() error { return web.Serve(ctx, metrics, promhttp.Handler()) })
	}

	var background sync.WaitGroup
	background.Go(func() { g.backend.AdoptInBackground(ctx) })
	background.Go(func() { every(ctx, RecheckInterval, g.backend.Recheck) })
	background.Go(func() { every(ctx, RecheckInterval, g.layoutWatch()) })
	if g.backend.Database != nil {
		background.Go(func() { every(ctx, pruneInterval, g.pruneReceipts) })
		background.Go(func() { g.webhooks.Run(ctx) })
	}

	err := group.Wait()
	background.Wait()
	return errors.Join(err, g.backend.Close())
}

func (g *Gateway) layoutWatch() func(context.Context) {
	watcher := migration.Watcher{Store: g.backend}
	return func(ctx context.Context) {
		g.reloading.Lock()
		defer g.reloading.Unlock()
		if allowed, err := watcher.Allows(ctx, g.calendar.Settings().Generation); err == nil {
			g.calendar.SuspendFields(!allowed)
		}
	}
}

func (g *Gateway) pruneReceipts(ctx context.Context) {
	if err := g.backend.Database.PruneReceipts(ctx, g.calendar.Now()); err != nil && ctx.Err() == nil {
		slog.Warn("cannot delete expired idempotency keys", "error", err)
	}
}

func every(ctx context.Context, interval time.Duration, work func(context.Context)) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		work(ctx)
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}
