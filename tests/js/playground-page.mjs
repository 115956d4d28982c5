// Opens the playground, as `make playground` builds it, on 15 January 2027 with time standing still.
import assert from "node:assert/strict";
import { after } from "node:test";
import { launch, serve } from "./chromium.mjs";

export const origin = await serve("../build");
const browser = await launch();
after(() => browser.close());

/** `path` is taken from the playground's own address. An error in the page fails the test. */
export async function open(t, path = "", options = {}) {
  const page = await browser.newPage({ locale: "en-GB", ...options });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
  await page.clock.install({ time: 1_799_999_000_000 });
  await page.clock.pauseAt(1_800_000_000_000);
  await page.goto(new URL(path, `${origin}/playground/index.html`).href);
  t.after(() => page.close().then(() => assert.deepEqual(errors, [])));
  return page;
}

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const values = (page, list) => texts(page, `${list} dd`);

/** A verdict's state and text, as in `valid: This is a valid order number.` */
export const verdict = (page, name) =>
  page.evaluate((id) => {
    const { dataset, textContent } = document.getElementById(id);
    return `${dataset.state}: ${textContent}`;
  }, `${name}-verdict`);
