package acceptance

const dailyAndEveryTwo = `
campaigns:
  - { id: daily, title: Daily, daily: [{ points: 10 }] }
  - { id: two, title: Two, streak: 2, repeat: true, reward: { points: 100, item: badge } }`

var repairScenarios = []scenario{
	{"it pays only milestones, and only when asked", dailyAndEveryTwo, func(u user) {
		u.seed("2027-01-01..2027-01-02")
		u.expect("wallet { points }", "0")
		repair := setDays(signed, "2027-01-01..2027-01-06").payingRewards()
		u.on("2027-01-06").do(repair)
		u.do(repair)
		u.expect("wallet { points }", "200")
	}},
	{"clearing a day takes nothing back", dailyAndEveryTwo, func(u user) {
		u.signInOn("2027-01-01..2027-01-02")
		u.do(setDays(missed, "2027-01-01").payingRewards())
		u.expect("streak { days } wallet { points }", "1 120")
	}},
	{"one future date refuses the whole repair", "", func(u user) {
		u.expectOutcome(setDays(signed, "2027-01-01..2027-01-02"), "FUTURE_DATE")
		u.expectOutcome(setDays(madeUp, "2027-01-02"), "FUTURE_DATE")
		u.expectOutcome(setDays(frozen, "2027-01-01", "2028-01-03"), "FUTURE_DATE")
		u.expectDays("2027-01-01", "OPEN FUTURE")
	}},
	{"OPEN and FUTURE cannot be set", "", func(u user) {
		u.expectBadInput(setDays(open, "2027-01-01"))
		u.expectBadInput(setDays(future, "2027-01-02"))
	}},
	{"a holiday can be taken back", "", func(u user) {
		u.do(setDays(frozen, "2027-01-01..2027-01-03"))
		u.do(setDays(missed, "2027-01-01", "2027-01-03"))
		u.expectDays("2027-01-01", "OPEN FROZEN FUTURE")
	}},
	{"it refunds no freeze and spends no card", "", func(u user) {
		u.do(signIn())
		u.do(adjustWallet(amounts{cards: 1, freezes: 1}))
		u.on("2027-01-03").do(setDays(madeUp, "2027-01-02"))
		u.expect(walletFields, "0 1 0")
	}},
}
