package graph

import (
	"context"

	"streakd/graph/model"
	"streakd/internal/calendar"
	"streakd/internal/civil"
)

type mutations struct{ *Resolver }

// request is about the caller unless the mutation names a user.
func request(ctx context.Context, userID *string) calendar.Request {
	caller := visitOf(ctx).caller
	if userID == nil {
		userID = &caller.ID
	}
	return calendar.Request{Caller: caller, User: *userID, Need: lookAhead(ctx)}
}

func (m mutations) SignIn(ctx context.Context, timeZone *string, date *civil.Date, userID *string) (*model.Payload, error) {
	return model.NewPayload(m.Calendar.SignIn(ctx, request(ctx, userID), timeZone, model.OrZero(date)))
}

func (m mutations) SetTimeZone(ctx context.Context, timeZone string, userID *string) (*model.Payload, error) {
	return model.NewPayload(m.Calendar.SetTimeZone(ctx, request(ctx, userID), timeZone))
}

func (m mutations) MakeUp(ctx context.Context, date civil.Date, userID *string) (*model.Payload, error) {
	return model.NewPayload(m.Calendar.MakeUp(ctx, request(ctx, userID), date))
}

func (m mutations) UpdateFlags(ctx context.Context, changes []calendar.FlagChange, idempotencyKey, userID *string) (*model.Payload, error) {
	return model.NewPayload(m.Calendar.UpdateFlags(ctx, request(ctx, userID), changes, idempotencyKey))
}

func (m mutations) UpdateTags(ctx context.Context, add, remove []string, userID *string) (*model.Payload, error) {
	return model.NewPayload(m.Calendar.UpdateTags(ctx, request(ctx, userID), add, remove))
}

func (m mutations) SetDays(ctx context.Context, userID string, dates []civil.Date, status calendar.Status, reason string, payRewards bool) (*model.Payload, error) {
	repair := calendar.Repair{Dates: dates, Status: status, Reason: reason, PayRewards: payRewards}
	return model.NewPayload(m.Calendar.SetDays(ctx, request(ctx, &userID), repair))
}

func (m mutations) AdjustWallet(ctx context.Context, userID string, points int64, makeUpCards, freezes int, reason, idempotencyKey string) (*model.Payload, error) {
	by := calendar.Wallet{Points: points, MakeUpCards: makeUpCards, Freezes: freezes}
	return model.NewPayload(m.Calendar.AdjustWallet(ctx, request(ctx, &userID), by, reason, idempotencyKey))
}

func (m mutations) EraseUser(ctx context.Context, userID string) (*model.Payload, error) {
	return model.NewPayload(m.Calendar.Erase(ctx, request(ctx, &userID)))
}
