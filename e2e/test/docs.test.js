// Runs the code in docs/frontend.md.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { parse, print } from "graphql";
import { expectText, findOnPath, newPage, startHostSite } from "../support/browser.js";
import { Streakd, repository, run, temporaryFolder } from "../support/streakd.js";
import { browserForSuite } from "../support/suite.js";

const browser = await browserForSuite();
const manual = await readFile(join(repository, "docs/frontend.md"), "utf8");

/** The one code block in that language that holds the given text. @param {string} language @param {string} text */
function codeBlock(language, text) {
  const blocks = [...manual.matchAll(/^```(\w+)\n(.*?)^```/gms)].filter((block) => block[1] === language && block[2].includes(text));
  assert.equal(blocks.length, 1, `${language} blocks with ${text}`);
  return blocks[0][2];
}

test("the embedding snippet works, and the manual's query is the one that the component sends", async (t) => {
  const site = await startHostSite(t);
  const server = await Streakd.start(t, { flags: ["--cors-origin", site.origin] });
  site.html = codeBlock("html", "<streak-calendar").replaceAll("https://streakd.example.com", server.origin).replace("USER_TOKEN", await server.token("1001"));
  const page = await newPage(t, browser);
  const sent = page.waitForRequest(server.endpoint);

  await page.goto(site.origin);

  await expectText(page.locator(".sign-in"), "Sign in today");
  assert.equal(print(parse(codeBlock("graphql", "query SignInPage"))), print(parse((await sent).postDataJSON().query)));
});

test("the manual's mutation signs in", async (t) => {
  const server = await Streakd.start(t, { now: "2027-03-10T12:00:00Z" });
  const document = codeBlock("graphql", "mutation SignIn") + codeBlock("graphql", "query SignInPage").replace(/^.*?(?=fragment)/s, "");

  const { signIn } = /** @type {{ signIn: { user: { signedToday: boolean } } }} */ (
    await server.ask(await server.token("1001"), document, { date: "2027-03-10", timeZone: "Europe/Berlin" }));

  assert.equal(signIn.user.signedToday, true);
});

test("the manual's scalars are those of the example that is type-checked", async () => {
  const example = await readFile(join(repository, "examples/apollo/codegen.ts"), "utf8");
  const squeezed = (/** @type {string} */ code) => code.replace(/\s/g, "");

  assert.ok(squeezed(example).includes(squeezed(codeBlock("ts", "scalars"))));
});

/** Each runs where its libraries resolve. */
const recipes = [
  { name: "Node", language: "js", marker: "SignJWT", file: "", command: [process.execPath, "--input-type=module", "--eval"], cwd: "e2e" },
  { name: "Go", language: "go", marker: "package main", file: "main.go", command: ["go", "run"], cwd: "." },
  { name: "Java", language: "java", marker: "class", file: "StreakdToken.java", command: ["java"], cwd: "." },
];

for (const { name, language, marker, file, command: [program, ...flags], cwd } of recipes) {
  const skip = name === "Java" && !findOnPath("javac") && "no JDK on PATH";

  test(`the ${name} recipe mints a token that streakd accepts`, { skip }, async (t) => {
    const server = await Streakd.start(t, { ownSecret: true });
    const source = codeBlock(language, marker);
    const path = file && join(await temporaryFolder(t), file);
    if (path) await writeFile(path, source);

    const env = { ...process.env, STREAKD_JWT_SECRET: server.secret };
    const { stdout } = await run(program, [...flags, path || source], { cwd: join(repository, cwd), env });

    assert.deepEqual(await server.ask(stdout.trim(), "{ me { id } }"), { me: { id: "1001" } });
  });
}
