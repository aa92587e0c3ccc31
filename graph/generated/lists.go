// Package generated is gqlgen's executor for schema.graphqls. Only this file is written by hand.
package generated

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
)

// marshalInOrder stands in for graphql.MarshalSliceConcurrently, which starts a goroutine for each element
// and has no setting to stop that. Here elements are computed from memory, so a goroutine costs several
// times what it runs. `go generate` swaps the name.
func marshalInOrder(ctx context.Context, length int, _ int64, _ bool, marshal func(context.Context, int) graphql.Marshaler) graphql.Array {
	elements := make(graphql.Array, length)
	if length == 0 {
		return elements
	}
	// An error copies its path when it is raised, so one context can serve each element in turn.
	var index int
	ctx = graphql.WithFieldContext(ctx, &graphql.FieldContext{Index: &index})
	for index = range elements {
		elements[index] = marshal(ctx, index)
	}
	return elements
}
