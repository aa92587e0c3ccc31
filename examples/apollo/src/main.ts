// Reads the calendar once, signs in, and makes up this month's latest missed day.
// After each step it prints what the cache holds, without asking the server again.

import { createClient } from "./client.js";
import {
  CalendarDocument,
  MakeUpDocument,
  SignInDocument,
  type DayStatus,
  type OutcomeFragment,
} from "./generated/graphql.js";

const { STREAKD_URL = "http://127.0.0.1:8080/graphql", STREAKD_TOKEN } = process.env;
if (!STREAKD_TOKEN) {
  console.error("Set STREAKD_TOKEN to the output of: streakd token demo");
  process.exit(2);
}

const client = createClient(STREAKD_URL, STREAKD_TOKEN);

const marks: Record<DayStatus, string> = { SIGNED: "#", MADE_UP: "+", FROZEN: "*", MISSED: ".", OPEN: "o", FUTURE: "_" };

function cachedUser() {
  const cached = client.readQuery({ query: CalendarDocument });
  if (!cached) throw new Error("The cache cannot answer the Calendar query.");
  return cached.me;
}

function report(step: string, outcome?: OutcomeFragment): void {
  const { month, streak, wallet } = cachedUser();
  const facts = [
    month.days.map((day) => marks[day.status]).join(""),
    `streak ${streak.days}${streak.capped ? "+" : ""}`,
    `points ${wallet.points}`,
    `cards ${wallet.makeUpCards}`,
    ...(outcome?.userErrors.map((error) => `refused: ${error.code}`) ?? []),
  ];
  console.log(`${step.padEnd(7)} ${facts.join("  ")}`);
}

await client.query({ query: CalendarDocument });
report("query");

const signIn = await client.mutate({ mutation: SignInDocument, variables: { date: cachedUser().today } });
report("signIn", signIn.data?.signIn);

const missed = cachedUser().month.days.findLast((day) => day.canMakeUp);
if (missed) {
  const makeUp = await client.mutate({ mutation: MakeUpDocument, variables: { date: missed.date } });
  report("makeUp", makeUp.data?.makeUp);
}
