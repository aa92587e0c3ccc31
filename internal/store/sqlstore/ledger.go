package sqlstore

import (
	"context"
	"database/sql"
	"time"

	"streakd/internal/civil"
	"streakd/internal/store"
)

const entryColumns = "number, at_ms, kind, day, points, make_up_cards, freezes, campaign_id, title, item, reason, actor"

func appendEntry(args []any, e *store.Entry) []any {
	return append(args, e.Number, e.At.UnixMilli(), string(e.Kind), int64(e.Date), e.Points, int64(e.MakeUpCards), int64(e.Freezes),
		orNull(e.CampaignID), orNull(e.Title), orNull(e.Item), orNull(e.Reason), orNull(e.Actor))
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return []byte(text)
}

// Entries returns up to limit of the user's entries that are numbered below before, newest first.
func (s *Store) Entries(ctx context.Context, user string, before int64, limit int) (entries []store.Entry, err error) {
	err = s.queryEntries(ctx, func(_ []byte, e store.Entry) { entries = append(entries, e) },
		"user_id = ? AND number < ? ORDER BY number DESC LIMIT ?", []byte(user), before, limit)
	return entries, err
}

// Ledgers returns, in one query, the entries that each record's head counts, oldest first. Entries never
// change, so they agree with the records however much has been written since those were read.
func (s *Store) Ledgers(ctx context.Context, records []store.Record) ([][]store.Entry, error) {
	ledgers, places := make([][]store.Entry, len(records)), map[string]int{}
	var users []any
	for i := range records {
		if records[i].Head.Entries > 0 {
			places[records[i].User], users = i, append(users, []byte(records[i].User))
		}
	}
	if len(users) == 0 {
		return ledgers, nil
	}
	err := s.queryEntries(ctx, func(user []byte, e store.Entry) {
		if i := places[string(user)]; e.Number <= records[i].Head.Entries {
			ledgers[i] = append(ledgers[i], e)
		}
	}, "user_id IN ("+list("?", len(users))+") ORDER BY user_id, number", users...)
	return ledgers, err
}

func (s *Store) queryEntries(ctx context.Context, visit func(user []byte, e store.Entry), where string, args ...any) error {
	var e store.Entry
	var at, day int64
	var user, kind, campaignID, title, item, reason, actor sql.RawBytes
	return s.query(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(&user, &e.Number, &at, &kind, &day, &e.Points, &e.MakeUpCards, &e.Freezes, &campaignID, &title, &item, &reason, &actor)
		e.At, e.Kind, e.Date = time.UnixMilli(at).UTC(), store.EntryKind(kind), civil.Date(day)
		e.CampaignID, e.Title, e.Item, e.Reason, e.Actor = string(campaignID), string(title), string(item), string(reason), string(actor)
		visit(user, e)
		return err
	}, "SELECT user_id, "+entryColumns+" FROM streakd_ledger WHERE "+where, args...)
}
