/** The playground's tabs. The first is the one that opens. */
export const exampleQueries = [
  `# Signs today in. Run it twice:
# a repeat is a success that pays nothing.
mutation SignIn {
  signIn {
    alreadySigned
    rewards { campaignId points makeUpCards freezes item }
    user {
      today
      streak { days capped expiresAt }
    }
    userErrors { code message }
  }
}
`,
  `# The streak and this month,
# read in one round trip to the store.
query Calendar {
  me {
    timeZone
    today
    signedToday
    nextDayAt
    streak { days capped exactDays startedOn }
    month {
      signedCount
      days { date status canMakeUp }
    }
  }
}
`,
  `# Every streak so far, and the
# weeks in a row with three days or more.
query History {
  me {
    periodStreak(period: WEEK, atLeast: 3)
    history {
      signedCount
      longestRun { from to days }
      runs { from to days }
    }
  }
}
`,
  `# Campaigns come from streakd.yaml;
# "streakd init" writes a sample.
query Rewards {
  me {
    wallet { points makeUpCards freezes }
    campaigns { title kind progress target }
    ledger(first: 5) {
      nodes { at kind title points }
    }
  }
}
`,
  `# Needs an admin's token:
# streakd token USER --admin
query Admin {
  users(ids: ["demo", "1001"]) {
    id
    signedToday
    streak { days }
  }
  layout {
    key
    fields { name type offset }
  }
}
`,
];
