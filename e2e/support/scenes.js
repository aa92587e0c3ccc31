// Every state that the pages can be in, for the accessibility test and for screenshots.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Streakd, datesBetween, repository } from "./streakd.js";
/** @import { Page } from "playwright-core" */
/** @import { Scope } from "./streakd.js" */

/** The README's command starts the clock here too. */
export const livedInNow = "2027-03-25T09:00:00Z";

export function livedInSettings() {
  return readFile(join(repository, "examples/lived-in/streakd.yaml"), "utf8");
}

/** @param {Scope} scope @returns {Promise<Record<string, (page: Page) => Promise<unknown>>>} */
export async function prepareScenes(scope) {
  const server = await Streakd.start(scope, { now: livedInNow, settings: await livedInSettings() });
  const bare = await Streakd.start(scope, { now: livedInNow });
  await server.makeLivedIn();
  await server.setDays("steady", datesBetween("2026-12-01", "2027-03-24"));
  await bare.setDays("demo", datesBetween("2027-03-09", "2027-03-25"));
  const [demo, steady, newcomer, admin] = await Promise.all([
    server.token("demo"), server.token("steady"), server.token("newcomer"), server.token("ops", "--admin"),
  ]);

  /** @param {Page} page @param {string} token @param {string} ready */
  const open = async (page, token, ready = ".year:not([aria-busy])") => {
    await page.goto(`${server.origin}/#token=${token}`);
    await page.locator(ready).waitFor();
  };
  let signers = 0;

  return {
    "lived-in": (page) => open(page, demo),
    "capped": (page) => open(page, steady),
    "empty": (page) => open(page, newcomer),
    "no-campaigns": async (page) => {
      await page.goto(bare.link);
      await page.locator(".year:not([aria-busy])").waitFor();
    },
    "just-signed": async (page) => {
      const user = `signer-${++signers}`;
      await server.setDays(user, datesBetween("2027-03-19", "2027-03-24"));
      await open(page, await server.token(user));
      await page.locator(".sign-in").click();
      await page.locator(".toast").waitFor();
    },
    "make-up": async (page) => {
      await open(page, demo);
      await page.locator("[data-action=make-up]").last().click();
    },
    "make-up-refused": async (page) => {
      await open(page, newcomer);
      await page.locator("[data-action=make-up]").last().click();
      await page.locator("[data-action=confirm]").click();
      await page.locator("dialog .alert").waitFor();
    },
    "loading": async (page) => {
      await page.route(server.endpoint, () => {});
      await open(page, demo, ".skeleton");
    },
    "expired": (page) => open(page, `${demo}x`, ".token-help"),
    "server-down": async (page) => {
      await page.route(server.endpoint, (route) => route.abort());
      await open(page, demo, ".state");
    },
    "stale": async (page) => {
      await open(page, demo);
      await page.route(server.endpoint, (route) => route.abort());
      await page.locator("[data-action=previous-month]").click();
      await page.locator(".banner").waitFor();
    },
    "no-token": (page) => open(page, "", ".token-help"),
    "admin": async (page) => {
      await open(page, admin, "#retention .plot");
      await page.locator("#user-id").fill("demo");
      await page.keyboard.press("Enter");
      await page.locator("rect[data-status=FROZEN]").first().waitFor();
    },
  };
}
