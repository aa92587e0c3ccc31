import assert from "node:assert/strict";
import { test } from "node:test";
import { auditServer } from "graphql-http";
import { Streakd } from "../support/streakd.js";

test("the endpoint passes every audit of GraphQL over HTTP, the optional ones too", async (t) => {
  const server = await Streakd.start(t);

  const results = await auditServer({ url: server.endpoint });

  assert.deepEqual(results.flatMap((result) => (result.status === "ok" ? [] : `${result.id} ${result.name}: ${result.reason}`)), []);
  assert.equal(results.length, 61);
});
