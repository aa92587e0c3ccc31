// Writes a picture of every state to e2e/screenshots/, to look at after a change of design,
// and renews those in docs/images/. Arguments narrow it to some states: npm run screenshots -- empty admin

import { join } from "node:path";
import { assertNoPageFaults, launchChromium, newPage } from "./support/browser.js";
import { prepareScenes } from "./support/scenes.js";
import { repository } from "./support/streakd.js";

const viewports = { wide: { width: 1320, height: 900 }, narrow: { width: 375, height: 760 } };

/** The pictures that the docs show, by the state that each is of. @type {Record<string, string>} */
const published = {
  "lived-in.wide.light.en-US": "home.png",
  "admin.wide.dark.zh-CN": "admin.png",
};

/** @type {(() => unknown)[]} */
const cleanUps = [];
const scope = { after: (/** @type {() => unknown} */ cleanUp) => void cleanUps.push(cleanUp) };
const wanted = process.argv.slice(2);

try {
  const browser = await launchChromium();
  scope.after(() => browser.close());
  for (const [state, reach] of Object.entries(await prepareScenes(scope))) {
    if (wanted.length > 0 && !wanted.includes(state)) continue;
    for (const [width, viewport] of Object.entries(viewports)) {
      for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
        for (const locale of ["en-US", "zh-CN"]) {
          const name = [state, width, colorScheme, locale].join(".");
          const page = await newPage(scope, browser, { viewport, colorScheme, locale, deviceScaleFactor: name in published ? 1.5 : 1 });
          await reach(page);
          const fullPage = (await page.locator("dialog[open], .toast").count()) === 0;
          await page.screenshot({ path: join(repository, "e2e/screenshots", `${name}.png`), fullPage });
          if (name in published) {
            // The editor is as tall as the window, so the window is made as tall as the page.
            await page.setViewportSize({ ...viewport, height: await page.evaluate(() => document.documentElement.scrollHeight) });
            await page.screenshot({ path: join(repository, "docs/images", published[name]) });
          }
          await page.context().close();
        }
      }
    }
  }
  assertNoPageFaults();
} finally {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
}
