package acceptance

import "github.com/stretchr/testify/require"

const (
	honolulu   = "Pacific/Honolulu"
	losAngeles = "America/Los_Angeles"
	sydney     = "Australia/Sydney"
	tokyo      = "Asia/Tokyo"
	tongatapu  = "Pacific/Tongatapu"
)

var zoneScenarios = []scenario{
	{"a move west does not offer the day twice", "", func(u user) {
		u.on("2025-04-11T17:00:00Z").do(signInFrom("Asia/Singapore"))
		u.expectOutcome(signInFrom(losAngeles), alreadySigned)
		u.expect("timeZone today nextDayAt", losAngeles+" 2025-04-12 2025-04-13T07:00:00Z")
	}},
	{"today holds two dates ahead", "", func(u user) {
		u.on("2027-01-02T10:30:00Z").do(signInFrom("Pacific/Kiritimati"))
		u.expectOutcome(signInFrom("Pacific/Pago_Pago"), alreadySigned)
		u.expect("today", "2027-01-03")
	}},
	{"a long day westward keeps the streak", "", func(u user) {
		u.do(signInFrom("Europe/London"))
		u.on("2027-01-02T17:00:00-08:00").do(signInFrom(losAngeles))
		u.expect("today streak { days }", "2027-01-02 2")
	}},
	{"hopping the date line works once in seven days", "", func(u user) {
		u.do(signInFrom(honolulu))
		u.expectOutcome(signInFrom(tongatapu), done)
		for _, day := range datesIn([]string{"2027-01-02..2027-01-07"}) {
			u.on(day).expectOutcome(signInFrom(honolulu), done)
			u.expectOutcome(signInFrom(tongatapu), alreadySigned)
			u.expect("timeZone", tongatapu)
		}
		u.on("2027-01-08T11:59:59Z").expectOutcome(setTimeZone(honolulu), "ZONE_CHANGE_TOO_SOON")
		u.on("2027-01-08T12:00:00Z").expectOutcome(setTimeZone(honolulu), done)
	}},
	{"a date lost to a move east is frozen for free", "", func(u user) {
		u.on("2027-01-04T10:00:00-08:00").do(signInFrom(losAngeles))
		u.do(adjustWallet(amounts{freezes: 1}))
		u.on("2027-01-06T09:00:00+11:00").do(signInFrom(sydney))
		u.expectDays("2027-01-04", "SIGNED FROZEN SIGNED")
		u.expect("streak { days } wallet { freezes }", "2 1")
	}},
	{"with no streak a move east freezes nothing", "", func(u user) {
		u.on("2027-01-05T22:00:00Z").do(setTimeZone(sydney))
		u.expectDays("2027-01-05", "MISSED OPEN")
	}},
	{"a legacy name and its successor are one zone", "", func(u user) {
		u.on("2027-01-01T19:00:00Z").do(signInFrom("Asia/Calcutta"))
		u.expectOutcome(signInFrom("Asia/Kolkata"), alreadySigned)
		u.expect("timeZone today", "Asia/Kolkata 2027-01-02")
	}},
	{"what is not a zone is bad input", "", func(u user) {
		for _, name := range []string{"", "Local", "Mars/Olympus", "+08:00"} {
			u.expectBadInput(setTimeZone(name))
			u.expectBadInput(signInFrom(name))
		}
		require.Equal(u.t, "BAD_USER_INPUT", u.withZoneClaim("Mars/Olympus").tryRead("today").Code())
		u.expect("timeZone signedToday", "UTC false")
	}},
	{"the same offset neither waits for the timer nor starts it", "", func(u user) {
		u.do(setTimeZone(tokyo))
		u.do(setTimeZone("Asia/Seoul"))
		u.do(setTimeZone("Europe/Paris"))
		u.do(setTimeZone("Europe/Berlin"))
		u.expectOutcome(setTimeZone(tokyo), "ZONE_CHANGE_TOO_SOON")
	}},
	{"an admin neither waits for the timer nor starts it", "", func(u user) {
		u.do(setTimeZone(tokyo))
		u.asAdmin().do(setTimeZone(sydney))
		u.do(setTimeZone(tokyo))
		u.asAdmin().do(setTimeZone(losAngeles))
		u.expect("timeZone", losAngeles)
	}},
	{"a timer of zero allows any change", "calendar: { zoneChangeEveryDays: 0 }", func(u user) {
		for _, zone := range []string{tokyo, sydney, losAngeles} {
			u.do(setTimeZone(zone))
			u.expect("timeZone", zone)
		}
	}},
	{"the claim beats the stored zone and a write stores it", "", func(u user) {
		u.do(setTimeZone(losAngeles))
		claiming := u.withZoneClaim(tokyo)
		claiming.expect("timeZone", tokyo)
		claiming.expectOutcome(setTimeZone(sydney), "ZONE_FIXED")
		u.asAdmin().expect("timeZone", losAngeles)
		claiming.expectOutcome(signInFrom(sydney), done)
		u.asAdmin().expect("timeZone", tokyo)
	}},
	{"a new claim freezes the date that it jumps over", "", func(u user) {
		u.on("2027-01-04T18:00:00Z").withZoneClaim(losAngeles).do(signIn())
		u.on("2027-01-05T22:00:00Z").withZoneClaim(sydney).do(signIn())
		u.expectDays("2027-01-04", "SIGNED FROZEN SIGNED")
	}},
	{"an admin's change makes a new claim's free day last", "", func(u user) {
		u.on("2027-01-04T18:00:00Z").withZoneClaim(losAngeles).do(signIn())
		u.on("2027-01-05T22:00:00Z").asAdmin().do(setTimeZone(sydney))
		u.on("2027-01-06T10:00:00Z").withZoneClaim(sydney).do(signIn())
		u.expectDays("2027-01-04", "SIGNED FROZEN SIGNED")
	}},
	{"a new claim neither waits for the timer nor starts it", "", func(u user) {
		u.do(setTimeZone(tokyo))
		u.withZoneClaim(losAngeles).do(signIn())
		u.do(setTimeZone(honolulu))
		u.withZoneClaim(sydney).do(signIn())
		u.expect("timeZone", sydney)
	}},
	{"a first claim keeps a streak that was brought in", "", func(u user) {
		u.seed("2027-01-01..2027-01-04")
		u.on("2027-01-05T22:00:00Z").withZoneClaim(sydney).do(signIn())
		u.expectDays("2027-01-04", "SIGNED FROZEN SIGNED")
	}},
	{"under token only the claim or an admin gives a zone", "calendar: { userZones: token }", func(u user) {
		u.expectOutcome(setTimeZone(tokyo), "ZONE_FIXED")
		u.expectOutcome(signInFrom(tokyo), done)
		u.expect("timeZone", "UTC")
		u.withZoneClaim(sydney).expect("timeZone", sydney)
	}},
	{"under none only an admin gives a zone", "calendar: { userZones: none, timeZone: Asia/Tokyo }", func(u user) {
		u = u.withZoneClaim(sydney)
		u.expectOutcome(setTimeZone(losAngeles), "ZONE_FIXED")
		u.expectOutcome(signInFrom(losAngeles), done)
		u.expect("timeZone", tokyo)
		u.asAdmin().do(setTimeZone(honolulu))
		u.expect("timeZone", honolulu)
	}},
}
