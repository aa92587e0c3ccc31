// Drives the machine's own Chromium, so that nothing has to be downloaded.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
/** @import { Browser, BrowserContextOptions, Locator, Page } from "playwright-core" */
/** @import { Scope } from "./streakd.js" */

/** @param {string} program @returns {string | undefined} */
export function findOnPath(program) {
  return (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, program)).find(existsSync);
}

export function launchChromium() {
  const executablePath = process.env.STREAKD_TEST_CHROMIUM || ["chromium", "chromium-browser", "google-chrome"].map(findOnPath).find(Boolean);
  assert(executablePath, "No chromium on PATH: install it, or name one in STREAKD_TEST_CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * A page in a fresh profile. An uncaught error, a breach of the page's policy,
 * or a request that leaves loopback and that the test does not answer itself, fails the test.
 * @param {Scope} scope @param {Browser} browser @param {BrowserContextOptions} [options]
 */
export async function newPage(scope, browser, options = {}) {
  const context = await browser.newContext({ locale: "en-US", timezoneId: "UTC", viewport: { width: 1280, height: 900 }, reducedMotion: "reduce", ...options });
  /** @type {string[]} */
  const faults = [];
  await context.route((url) => url.hostname !== "127.0.0.1", (route) => {
    faults.push(`outside request: ${route.request().url()}`);
    return route.abort();
  });
  const page = await context.newPage();
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => {
    if (/Content Security Policy|Trusted(HTML|Script)/i.test(message.text())) faults.push(message.text());
  });
  pageFaults.push(faults);
  scope.after(() => context.close());
  return page;
}

/** @type {string[][]} */
const pageFaults = [];

/** Fails on what the pages opened since the last call did wrong. */
export function assertNoPageFaults() {
  assert.deepEqual(pageFaults.splice(0).flat(), []);
}

/** Waits for a text, and on failure says what stood there instead. @param {Locator} locator @param {string | RegExp} expected */
export async function expectText(locator, expected) {
  const pattern = typeof expected === "string" ? new RegExp(`^\\s*${expected.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}\\s*$`) : expected;
  try {
    await locator.filter({ hasText: pattern }).waitFor();
  } catch {
    assert.fail(`${locator} holds ${JSON.stringify(await locator.allTextContents())}, not ${expected}`);
  }
}

/** @param {Page} page @param {string} date @param {string} status */
export async function expectDay(page, date, status) {
  await page.locator(`[data-date="${date}"][data-status="${status}"]`).waitFor();
}

/** Another site, which serves one page that the test writes. @param {Scope} scope */
export async function startHostSite(scope) {
  const site = { origin: "", html: "", policy: "" };
  const server = createServer((_, response) => {
    response.writeHead(200, { "Content-Type": "text/html; charset=utf-8", ...(site.policy && { "Content-Security-Policy": site.policy }) }).end(site.html);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  scope.after(() => server.close().closeAllConnections());
  site.origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  return site;
}
