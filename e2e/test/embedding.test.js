// The component in somebody else's page, on another origin.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SignJWT } from "jose";
import { expectDay, expectText, newPage, startHostSite } from "../support/browser.js";
import { Streakd } from "../support/streakd.js";
import { browserForSuite } from "../support/suite.js";
/** @import { Page } from "playwright-core" */
/** @import { Scope } from "../support/streakd.js" */

const browser = await browserForSuite();
const now = "2027-03-10T12:00:00Z";

/** A page with the element, as yet without a token, under a strict policy. @param {Scope} scope */
async function embed(scope, attributes = "") {
  const site = await startHostSite(scope);
  const server = await Streakd.start(scope, { now, ownSecret: true, flags: ["--cors-origin", site.origin] });
  site.policy = `default-src 'none'; img-src 'self'; script-src ${server.origin}; connect-src ${server.origin}; require-trusted-types-for 'script'`;
  site.html = `<!doctype html><script type="module" src="${server.origin}/streak-calendar.js"></script>
    <streak-calendar ${attributes}></streak-calendar>`;
  const page = await newPage(scope, browser);
  /** @type {Set<string>} */
  const requested = new Set();
  page.on("request", (request) => requested.add(request.url()));
  await page.goto(site.origin);
  return { site, server, page, requested };
}

/** @param {Page} page @param {string} token */
function giveToken(page, token) {
  return page.locator("streak-calendar").evaluate((element, token) => void Object.assign(element, { token }), token);
}

test("one script tag is enough, and the host hears of a sign-in", async (t) => {
  const { site, server, page, requested } = await embed(t);
  await expectText(page.locator(".state h2"), "Log in to see your streak");
  await page.evaluate(() => addEventListener("streak-signin", (event) => {
    document.title = /** @type {CustomEvent<{ date: string }>} */ (event).detail.date;
  }));

  await giveToken(page, await server.token("1001"));
  await page.getByRole("button", { name: "Sign in today" }).click();

  await expectText(page.locator(".toast"), "You are signed in for today.");
  assert.equal(await page.title(), "2027-03-10");
  assert.deepEqual([...requested], [`${site.origin}/`, `${server.origin}/streak-calendar.js`, server.endpoint]);
});

test("attributes and CSS properties set the language, the week, the theme and the accent", async (t) => {
  const { server, page } = await embed(t, 'lang="zh-CN" week-start="sunday" theme="dark"');
  await giveToken(page, await server.token("1001"));
  await page.locator("streak-calendar").evaluate((element) => element.style.setProperty("--streak-accent", "rgb(1, 2, 3)"));
  const background = (/** @type {string} */ selector) => page.locator(selector).evaluate((element) => getComputedStyle(element).backgroundColor);

  await expectText(page.locator("th").first(), "日");
  assert.equal(await background(".sign-in"), "rgb(1, 2, 3)");
  assert.equal(await background(".month"), "rgb(31, 29, 28)");
});

test("an expired token is reported to the user and the host, and a new one is taken up", async (t) => {
  const { server, page } = await embed(t);
  await page.evaluate(() => addEventListener("streak-error", (event) => {
    document.title = /** @type {CustomEvent<{ code: string }>} */ (event).detail.code;
  }));
  const expired = new SignJWT({ sub: "1001" }).setProtectedHeader({ alg: "HS256" }).setExpirationTime("1 hour ago");

  await giveToken(page, await expired.sign(Buffer.from(server.secret)));
  await expectText(page.locator(".state h2"), "Your login has expired");
  assert.equal(await page.title(), "UNAUTHENTICATED");

  await giveToken(page, await server.token("1001"));
  await expectDay(page, "2027-03-10", "OPEN");
});

test("a server that is down is never drawn as an empty calendar, and the page recovers by itself", async (t) => {
  const { server, page } = await embed(t);
  await server.stop();

  await giveToken(page, await server.token("1001"));
  await expectText(page.locator(".state h2"), "Cannot reach the server");
  assert.equal(await page.locator(".day").count(), 0);

  await server.restart(now);
  await expectDay(page, "2027-03-10", "OPEN");
});

test("a sign-in whose answer is lost is not called a success, and shows once the page catches up", async (t) => {
  const { server, page } = await embed(t);
  await giveToken(page, await server.token("1001"));
  await page.locator(".year:not([aria-busy])").waitFor();
  await page.route(server.endpoint, async (route) => {
    if (route.request().postData()?.includes("mutation SignIn")) await route.fetch();
    await route.abort();
  });

  await page.getByRole("button", { name: "Sign in today" }).click();
  await expectText(page.locator(".toast"), "The server did not confirm that. It is safe to try again.");
  await expectText(page.locator(".banner span"), /may be out of date/);

  await page.unroute(server.endpoint);
  await expectDay(page, "2027-03-10", "SIGNED");
  assert.equal(await page.locator(".banner").count(), 0);
});

test("a slow answer for the last token is not drawn for the next", async (t) => {
  const { server, page } = await embed(t);
  await server.setDays("first", ["2027-03-08", "2027-03-09"]);
  const [first, second] = [await server.token("first"), await server.token("second")];
  /** @type {Promise<import("playwright-core").Route>} */
  const held = new Promise((resolve) => void page.route(server.endpoint, (route) =>
    (route.request().headers().authorization?.endsWith(first) ? resolve(route) : route.continue())));

  await giveToken(page, first);
  const slow = await held;
  await expectText(page.locator(".skeleton"), "Loading your calendar…");
  await giveToken(page, second);
  await page.locator(".year:not([aria-busy])").waitFor();
  await slow.continue();
  await (await slow.request().response())?.finished();
  await page.getByRole("button", { name: "Previous month" }).click();

  await expectText(page.locator("#month-name"), "February 2027");
  await expectText(page.locator(".streak-days"), "0");
});

test("another user's calendar is refused to anyone but an admin", async (t) => {
  const { server, page } = await embed(t, 'user="1002"');

  await giveToken(page, await server.token("1001"));

  await expectText(page.locator(".state h2"), "This calendar is private");
});
