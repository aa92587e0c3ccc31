// Package graph is the GraphQL side of the gateway: resolvers, access rules, limits, errors and the HTTP
// transport. A resolver translates: arguments in, one call, result out. It knows no rules and no store.
package graph

//go:generate go tool gqlgen generate

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"streakd/graph/generated"
	"streakd/graph/model"
	"streakd/internal/calendar"
	"streakd/internal/fault"
	"streakd/internal/layout"
	"streakd/internal/report"
)

// Resolver is what the API stands on.
type Resolver struct {
	Calendar *calendar.Service
	Reports  *report.Service
	Keys     layout.Keys
}

func (r *Resolver) Query() generated.QueryResolver       { return queries{r} }
func (r *Resolver) Mutation() generated.MutationResolver { return mutations{r} }

// identity is what became of a request's token. A request with a bad one may still read the schema.
type identity struct {
	caller calendar.Caller
	err    error
}

type identityKey struct{}

func identityOf(ctx context.Context) *identity { return ctx.Value(identityKey{}).(*identity) }

// access enforces the directive of that name.
func access(ctx context.Context, _ any, next graphql.Resolver, role model.Role) (any, error) {
	id := identityOf(ctx)
	if id.err != nil {
		return nil, id.err
	}
	if role == model.AdminRole && !id.caller.Admin {
		return nil, fault.New(fault.Forbidden, "%s is only for admins", graphql.GetFieldContext(ctx).Field.Name)
	}
	return next(ctx)
}
