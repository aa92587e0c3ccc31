package daycsv

import (
	"strings"
	"time"
)

// splitTime cuts a cell where the hour before its first colon begins.
func splitTime(cell string) (date, clock string) {
	throughHour, _, timed := strings.Cut(cell, ":")
	if !timed {
		return cell, ""
	}
	date = strings.TrimRight(throughHour, "0123456789")
	clock = cell[len(date):]
	for _, halfOfDay := range []string{"上午", "下午"} {
		date = strings.TrimSuffix(strings.TrimRight(date, " "), halfOfDay)
	}
	return strings.TrimRight(date, " T,"), clock
}

type clockForm struct {
	layout string
	zoned  bool
}

var clockForms = func() (forms []clockForm) {
	for _, clock := range []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "3:04:05PM", "3:04PM"} {
		forms = append(forms, clockForm{layout: clock})
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", "UTC", "GMT"} {
			forms = append(forms, clockForm{clock + zone, true}, clockForm{clock + " " + zone, true})
		}
	}
	return forms
}()

// clockReader tries first the form that last fitted, since a file keeps to one.
type clockReader struct{ latest int }

var midnightOfNoDate = time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)

// read returns, for a time that has a zone, how long it is after the start of its date in UTC.
func (c *clockReader) read(text string) (sinceMidnight time.Duration, zoned bool, err error) {
	// Newer systems put a narrow space before AM and PM.
	text = strings.ReplaceAll(text, "\u202f", " ")
	for range clockForms {
		form := clockForms[c.latest]
		if t, err := time.ParseInLocation(form.layout, text, time.UTC); err == nil {
			return t.Sub(midnightOfNoDate), form.zoned, nil
		}
		c.latest = (c.latest + 1) % len(clockForms)
	}
	return 0, false, errBadTime
}
