package graph

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"streakd/internal/auth"
	"streakd/internal/calendar"
	"streakd/internal/civil"
	"streakd/internal/fault"
	"streakd/internal/metrics"
)

// maxErrors keeps one mistake, repeated down a long list, from filling the answer.
const maxErrors = 100

const graphQLResponseType = "application/graphql-response+json"

var (
	jsonHeader            = []string{"application/json; charset=utf-8"}
	graphQLResponseHeader = []string{graphQLResponseType + "; charset=utf-8"}

	queryTimes    = metrics.Requests.WithLabelValues("query")
	mutationTimes = metrics.Requests.WithLabelValues("mutation")
	refusalTimes  = metrics.Requests.WithLabelValues("refused")
)

// Handler is GraphQL over HTTP, on gqlgen's executor. gqlgen's own transports miss parts of that
// specification, and echo a bad body back.
type Handler struct {
	resolver  *Resolver
	verifier  *auth.Verifier
	executor  *executor.Executor
	admission *admission
}

func NewHandler(resolver *Resolver, verifier *auth.Verifier) *Handler {
	return &Handler{resolver: resolver, verifier: verifier, executor: newExecutor(resolver), admission: newAdmission()}
}

// refusal is why a request did not run. A zero status means that the request was well formed.
type refusal struct {
	status int
	errors gqlerror.List
}

func refuse(status int, err error) *refusal {
	return &refusal{status: status, errors: gqlerror.List{asGraphQL(err)}}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began, header := time.Now(), w.Header()
	// The older media type answers every well-formed request with 200.
	refusedStatus := http.StatusOK
	if header["Content-Type"] = jsonHeader; strings.Contains(r.Header.Get("Accept"), graphQLResponseType) {
		header["Content-Type"], refusedStatus = graphQLResponseHeader, http.StatusBadRequest
	}
	// Pages time nextDayAt by this header, so it must follow a calendar whose clock was moved.
	now := h.resolver.Calendar.Now()
	if now.Sub(began).Abs() > time.Second {
		header.Set("Date", now.UTC().Format(http.TimeFormat))
	}
	if r.Method == http.MethodGet {
		header.Set("Cache-Control", "no-store")
	}

	response, isMutation, refused := h.serve(w, r, now)
	times := queryTimes
	switch {
	case refused != nil:
		times = refusalTimes
		if refused.status == 0 {
			refused.status = refusedStatus
		}
		errs := h.executor.DispatchError(r.Context(), refused.errors[:min(len(refused.errors), maxErrors)]).Errors
		writeErrors(w, refused.status, errs, nil)
	case response == nil:
		// The client has gone.
	case len(response.Errors) > 0:
		writeErrors(w, http.StatusOK, response.Errors[:min(len(response.Errors), maxErrors)], response.Data)
	default:
		writeData(w, response.Data)
	}
	if isMutation {
		times = mutationTimes
	}
	times.Observe(time.Since(began).Seconds())
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request, now time.Time) (response *graphql.Response, isMutation bool, refused *refusal) {
	params, refused := readParams(w, r)
	if refused != nil {
		return nil, false, refused
	}
	caller, err := h.verifier.Verify(r.Header.Get("Authorization"))
	ctx := context.WithValue(graphql.StartOperationTrace(r.Context()), identityKey{}, &identity{calendar.Caller(caller), err})

	operation, errs := h.executor.CreateOperationContext(ctx, params)
	if errs != nil {
		return nil, false, &refusal{errors: errs}
	}
	isMutation = operation.Operation.Operation == ast.Mutation
	if isMutation && r.Method == http.MethodGet {
		w.Header().Set("Allow", http.MethodPost)
		return nil, false, refuse(http.StatusMethodNotAllowed, fault.New(fault.BadUserInput, "a mutation must be sent by POST"))
	}
	if err := checkConditions(operation); err != nil {
		return nil, false, refuse(0, err)
	}
	cost, err := operationCost(operation, h.resolver.Calendar.Settings(), civil.DateOf(now), caller.Admin)
	if err != nil {
		return nil, false, refuse(0, err)
	}
	err = h.admission.admit(ctx, cost, func() {
		next, ctx := h.executor.DispatchOperation(ctx, operation)
		response = next(ctx)
	})
	if err != nil {
		w.Header().Set("Retry-After", "1")
		return nil, false, refuse(http.StatusServiceUnavailable, err)
	}
	return response, isMutation, nil
}

var dataOpen, dataClose = []byte(`{"data":`), []byte(`}`)

// writeData does not go through encoding/json, which would check and copy what gqlgen has just written.
func writeData(w http.ResponseWriter, data []byte) {
	// Past its buffer, net/http would otherwise switch to chunks, and write more often.
	const bufferedBytes = 2000
	if len(data) > bufferedBytes {
		w.Header().Set("Content-Length", strconv.Itoa(len(dataOpen)+len(data)+len(dataClose)))
	}
	for _, part := range [...][]byte{dataOpen, data, dataClose} {
		_, _ = w.Write(part)
	}
}

// writeErrors leaves data out for a request that never ran, as the specification asks.
func writeErrors(w http.ResponseWriter, status int, errs gqlerror.List, data json.RawMessage) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(struct {
		Errors gqlerror.List   `json:"errors"`
		Data   json.RawMessage `json:"data,omitempty"`
	}{errs, data})
}
