package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"time"
)

const (
	formatSetting = "format"
	idSetting     = "id"
	epochSetting  = "epoch"

	selectSetting = "SELECT value FROM streakd_settings WHERE name = ?"
)

func (s *Store) Setting(ctx context.Context, name string) (value string, err error) {
	err = s.query(ctx, func(rows *sql.Rows) error { return rows.Scan(&value) }, selectSetting, []byte(name))
	return value, err
}

func (s *Store) SwapSetting(ctx context.Context, name, old, value string) (swapped bool, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *session) error {
		_, err := tx.updateSetting(ctx, name, func(current string) string {
			if swapped = current == old; swapped {
				return value
			}
			return current
		})
		return err
	})
	return swapped, err
}

// updateSetting returns the value that it leaves.
func (s *session) updateSetting(ctx context.Context, name string, update func(old string) string) (string, error) {
	var old string
	err := s.conn.QueryRowContext(ctx, s.dialect.bind(selectSetting+s.dialect.forUpdate), []byte(name)).Scan(&old)
	write := "UPDATE streakd_settings SET value = ? WHERE name = ?"
	if errors.Is(err, sql.ErrNoRows) {
		write = "INSERT INTO streakd_settings (value, name) VALUES (?, ?)"
	} else if err != nil {
		return "", err
	}
	value := update(old)
	if value == old {
		return old, nil
	}
	return value, s.exec(ctx, write, []byte(value), []byte(name))
}

// Epoch is the oldest epoch that a copy of a user may have and still be trusted.
func (s *Store) Epoch(ctx context.Context) (int64, error) {
	value, err := s.Setting(ctx, epochSetting)
	return parseEpoch(value), err
}

var epochOrigin = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// RaiseEpoch casts doubt on every copy. A database that is new, or restored from a backup, must overtake
// copies that it never saw, so the epoch also passes the highest that the caller knows of, and the clock.
func (s *Store) RaiseEpoch(ctx context.Context, known int64) (epoch int64, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *session) error {
		_, err := tx.updateSetting(ctx, epochSetting, func(old string) string {
			epoch = max(parseEpoch(old)+1, known+1, int64(time.Since(epochOrigin).Seconds()))
			return strconv.FormatInt(epoch, 10)
		})
		return err
	})
	return epoch, err
}

func parseEpoch(value string) int64 {
	epoch, _ := strconv.ParseInt(value, 10, 64)
	return epoch
}
