package calendar

import (
	"regexp"
	"sync/atomic"
	"time"
	_ "time/tzdata" // so that zones work on a machine that has none

	"streakd/internal/civil"
	"streakd/internal/fault"
	"streakd/internal/layout"
)

// zoneName keeps out what time.LoadLocation would find on disk without its being a zone: "localtime",
// "right/UTC", "Asia//Tokyo".
var zoneName = regexp.MustCompile(`^[A-Z][A-Za-z0-9_+-]*(/[A-Z][A-Za-z0-9_+-]*){0,2}$`)

// LoadLocation accepts IANA names, legacy ones included.
func LoadLocation(name string) (*time.Location, error) {
	if len(name) <= layout.MaxZoneBytes && name != "Local" && name != "Factory" && zoneName.MatchString(name) {
		if location, err := time.LoadLocation(name); err == nil {
			return location, nil
		}
	}
	return nil, fault.New(fault.BadUserInput, "%.60q is not a time zone: use an IANA name such as Asia/Shanghai", name)
}

// Zone turns instants into dates and back.
type Zone struct {
	location    *time.Location
	dayStartsAt time.Duration
	// latest spares nearly every call the search.
	latest atomic.Pointer[zoneDay]
}

type zoneDay struct {
	date       civil.Date
	start, end time.Time
}

// Zone fails with BadUserInput for an unknown name.
func (s *Settings) Zone(name string) (*Zone, error) {
	if zone, ok := s.zones.Load(name); ok {
		return zone.(*Zone), nil
	}
	location, err := LoadLocation(name)
	if err != nil {
		return nil, err
	}
	zone, _ := s.zones.LoadOrStore(name, &Zone{location: location, dayStartsAt: s.DayStartsAt})
	return zone.(*Zone), nil
}

func (z *Zone) Name() string { return z.location.String() }

// DateAt is the latest date that has started by t.
func (z *Zone) DateAt(t time.Time) civil.Date {
	if day := z.latest.Load(); day != nil && !t.Before(day.start) && t.Before(day.end) {
		return day.date
	}
	// The wall clock may have been put back past the start of a day, so the search begins a day late.
	day := &zoneDay{date: civil.DateOf(t.In(z.location)) + 1}
	for day.start = z.Start(day.date); day.start.After(t); day.start = z.Start(day.date) {
		day.date--
	}
	day.end = z.Start(day.date + 1)
	z.latest.Store(day)
	return day.date
}

// Start is the first instant at which the wall clock reads the date's starting time or later. time.Date
// cannot say: for a time that is skipped or repeated, it picks either side.
func (z *Zone) Start(d civil.Date) time.Time {
	const maxOffset = 16 * time.Hour
	wall := d.Midnight().Add(z.dayStartsAt)
	for t := wall.Add(-maxOffset).In(z.location); ; {
		_, end := t.ZoneBounds()
		if !end.IsZero() && !end.After(t) {
			// On the last day of a leap year, ZoneBounds can give an end that has passed.
			end = t.Add(time.Hour)
		}
		reached := wall.Add(-z.offsetAt(t))
		if reached.Before(t) {
			return t.UTC()
		}
		if end.IsZero() || reached.Before(end) {
			return reached
		}
		t = end
	}
}

func (z *Zone) offsetAt(t time.Time) time.Duration {
	_, seconds := t.In(z.location).Zone()
	return time.Duration(seconds) * time.Second
}
