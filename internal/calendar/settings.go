package calendar

import (
	"sync"
	"time"

	"streakd/internal/days"
	"streakd/internal/layout"
	"streakd/internal/rewards"
)

// ZonePolicy says who, admins aside, may give a user a zone.
type ZonePolicy string

const (
	ZonesFromClient ZonePolicy = "client"
	ZonesFromToken  ZonePolicy = "token"
	ZonesFromNobody ZonePolicy = "none"
)

// Settings are the operator's rules. They do not change once a Service has them.
type Settings struct {
	DefaultZone     string
	UserZones       ZonePolicy
	ZoneChangeEvery time.Duration
	DayStartsAt     time.Duration
	StreakCap       int
	// Excused has a frozen bit for each date that is excused for everyone.
	Excused days.Sheet

	MakeUpWithinDays int
	MakeUpsPerMonth  int
	MaxFreezes       int

	Layout *layout.Registry
	// Generation is how many migrations the stored flags and tags went through to reach Layout.
	Generation int
	Program    rewards.Program
	// Receivers has the URLs that want each type of event.
	Receivers map[EventType][]string

	zones sync.Map
}
