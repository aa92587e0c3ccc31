import { after, afterEach } from "node:test";
import { assertNoPageFaults, launchChromium } from "./browser.js";

/** One Chromium for all the tests of a file. */
export async function browserForSuite() {
  const browser = await launchChromium();
  afterEach(assertNoPageFaults);
  after(() => browser.close());
  return browser;
}
