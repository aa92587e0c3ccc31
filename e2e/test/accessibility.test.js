import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { newPage } from "../support/browser.js";
import { prepareScenes } from "../support/scenes.js";
import { browserForSuite } from "../support/suite.js";
/** @import { BrowserContextOptions } from "playwright-core" */

const browser = await browserForSuite();

/** Between them, each width, colour scheme and language. @type {BrowserContextOptions[]} */
const screens = [
  { viewport: { width: 1280, height: 900 }, colorScheme: "dark", locale: "zh-CN" },
  { viewport: { width: 320, height: 700 }, colorScheme: "light", locale: "en-US" },
];

test("every state passes axe, and fits its screen", async (t) => {
  for (const [state, reach] of Object.entries(await prepareScenes(t))) {
    await t.test(state, async (t) => {
      for (const screen of screens) {
        const page = await newPage(t, browser, screen);
        await reach(page);
        await page.evaluate(axe.source);

        // Preloading would fetch style sheets, which the page's policy refuses.
        const { violations } = /** @type {axe.AxeResults} */ (await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })"));
        const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

        assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`)), []);
        assert.ok(overflow <= 0, `${overflow}px too wide`);
      }
    });
  }
});
