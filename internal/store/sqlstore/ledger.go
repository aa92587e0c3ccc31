package sqlstore

import (
	"context"
	"database/sql"
	"time"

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
func (s *Store) Entries(ctx context.Context, user string, before int64, limit int) ([]store.Entry, error) {
	var entries []store.Entry
	err := s.query(ctx, func(rows *sql.Rows) error {
		var e store.Entry
		var at int64
		var campaignID, title, item, reason, actor sql.RawBytes
		err := rows.Scan(&e.Number, &at, &e.Kind, &e.Date, &e.Points, &e.MakeUpCards, &e.Freezes,
			&campaignID, &title, &item, &reason, &actor)
		e.At = time.UnixMilli(at).UTC()
		e.CampaignID, e.Title, e.Item, e.Reason, e.Actor = string(campaignID), string(title), string(item), string(reason), string(actor)
		entries = append(entries, e)
		return err
	}, "SELECT "+entryColumns+" FROM streakd_ledger WHERE user_id = ? AND number < ? ORDER BY number DESC LIMIT ?",
		[]byte(user), before, limit)
	return entries, err
}
