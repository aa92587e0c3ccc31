package sqlstore

import (
	"context"
	"database/sql"
	"time"

	"streakd/internal/store"
)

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
	var e store.Entry
	var at int64
	var user, campaignID, title, item, reason, actor sql.RawBytes
	err := s.query(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(&user, &e.Number, &at, &e.Kind, &e.Date, &e.Points, &e.MakeUpCards, &e.Freezes,
			&campaignID, &title, &item, &reason, &actor)
		e.At = time.UnixMilli(at).UTC()
		e.CampaignID, e.Title, e.Item, e.Reason, e.Actor = string(campaignID), string(title), string(item), string(reason), string(actor)
		if i := places[string(user)]; e.Number <= records[i].Head.Entries {
			ledgers[i] = append(ledgers[i], e)
		}
		return err
	}, "SELECT user_id, "+entryColumns+" FROM streakd_ledger WHERE user_id IN ("+list("?", len(users))+") ORDER BY user_id, number", users...)
	return ledgers, err
}
