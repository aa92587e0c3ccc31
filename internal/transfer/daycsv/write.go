package daycsv

import (
	"encoding/csv"
	"io"

	"streakd/internal/civil"
	"streakd/internal/days"
)

var statuses = map[days.Mark]string{days.Signed: "SIGNED", days.MadeUp: "MADE_UP"}

// Writer lists only the days that count, so that reading the file back cannot sign a frozen one.
type Writer struct{ rows *csv.Writer }

func NewWriter(w io.Writer) (*Writer, error) {
	rows := csv.NewWriter(w)
	return &Writer{rows}, rows.Write([]string{UserColumn, DateColumn, "status"})
}

func (w *Writer) Write(user string, sheet days.Sheet, through civil.Date) error {
	id := formatID(user)
	for date := range sheet.SignedDates(civil.FirstDate, through) {
		if err := w.rows.Write([]string{id, date.String(), statuses[sheet.Mark(date)]}); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) Flush() error {
	w.rows.Flush()
	return w.rows.Error()
}
