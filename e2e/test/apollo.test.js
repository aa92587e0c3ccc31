import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Streakd, repository, run } from "../support/streakd.js";

const example = join(repository, "examples/apollo");

test("the Apollo example type-checks, and its cache follows signIn and makeUp unaided", async (t) => {
  assert.ok(existsSync(join(example, "node_modules")), "Install the example first: npm ci --prefix examples/apollo");
  const settings = "campaigns: [{ id: daily, title: Daily, daily: [{ points: 10 }] }]";
  const server = await Streakd.start(t, { now: "2027-02-06T12:00:00Z", settings });
  await server.setDays("demo", ["2027-02-02", "2027-02-03", "2027-02-05"]);
  await server.grant("demo", { cards: 1 });

  // `start` generates the types from schema.graphqls and compiles, so a type error fails here.
  const env = { ...process.env, STREAKD_URL: server.endpoint, STREAKD_TOKEN: await server.token("demo") };
  const { stdout, stderr } = await run("npm", ["start", "--silent"], { cwd: example, env });

  assert.deepEqual(stdout.trim().split("\n"), [
    "query   .##.#o______________________  streak 1  points 0  cards 1",
    "signIn  .##.##______________________  streak 2  points 10  cards 1",
    "makeUp  .##+##______________________  streak 5  points 10  cards 0",
  ]);
  assert.doesNotMatch(stderr, /Cache data may be lost/);
});
