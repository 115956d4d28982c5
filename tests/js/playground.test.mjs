// The playground, as `make playground` builds it. With SCREENSHOTS set, pictures go to that folder.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { launch, serve } from "./chromium.mjs";

const origin = await serve("../build/playground");
const browser = await launch();
after(() => browser.close());

async function open(t, options = {}) {
  const page = await browser.newPage({ locale: "en-GB", ...options });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
  await page.clock.install({ time: 1_800_000_000_000 });
  await page.goto(`${origin}/index.html`);
  await page.clock.pauseAt(1_800_000_060_000);
  t.after(() => page.close().then(() => assert.deepEqual(errors, [])));
  return page;
}

const values = (page, list) => page.locator(`${list} dd`).allTextContents();

test("an order number is checked as it is typed, and its fault is marked", async (t) => {
  const page = await open(t);
  assert.deepEqual(await values(page, "#order-parts"), [
    "2023-10-15 14:00",
    "1",
    "0",
    "1234",
    "2 (luhn)",
  ]);
  await page.fill("#order", "");
  await page.locator("#order").pressSequentially("2310 1514 O1");
  assert.equal(await page.innerHTML("#order-echo"), '2310 1514 <mark class="">O</mark>1');
  assert.equal(await page.getAttribute("#order", "aria-invalid"), "true");
  for (const [sample, cause] of [
    ["Month 13", /no such date/],
    ["Swapped digits", /check digit/],
    ["From a spreadsheet", /rounded/],
  ]) {
    await page.getByRole("button", { name: sample }).click();
    assert.match(await page.textContent("#order-verdict"), cause);
  }
  await page.click("summary");
  await page.fill("#template", "SO{YYYY}{MM}-{shop:3}{serial:4}");
  await page.fill("#order", "so 202310 007 0042");
  assert.equal(await page.textContent("#order-echo"), "SO202310-0070042");
  assert.deepEqual(await values(page, "#order-parts"), ["2023-10-01 00:00", "7", "42"]);
});

test("an ID's bits are drawn by field", async (t) => {
  const page = await open(t);
  assert.match(await page.textContent("#id-verdict"), /2016-04-30 11:18:25.796/);
  assert.deepEqual(await values(page, "#id-parts"), ["41944705796", "1", "0", "7"]);
  assert.equal(BigInt(`0b${await page.textContent("#bits")}`), 175928847299117063n);
  const widths = [0, 1, 2, 3].map((index) => page.locator(`#bits .c${index}`).count());
  assert.deepEqual(await Promise.all(widths), [42, 5, 5, 12]);
  await page.selectOption("#preset", "js-safe");
  assert.match(await page.textContent("#id-verdict"), /not an ID of this layout/);
  await page.fill("#id", "9007199254740991");
  for (const name of await page.locator("#preset option").allTextContents()) {
    await page.selectOption("#preset", name);
    const used = await page
      .locator("#id-parts div")
      .evaluateAll((all) => all.map((each) => each.className));
    assert.equal(new Set(used).size, Math.max(used.length, 2), name);
  }
});

test("a layout shows its lifetime and capacity", async (t) => {
  const page = await open(t);
  assert.match(await page.textContent("#design-verdict"), /2089-09-06/);
  assert.deepEqual((await values(page, "#design-facts")).slice(0, 4), [
    "69.7 years",
    "1,024",
    "4,096,000",
    "4,194,304,000",
  ]);
  for (const [field, text, verdict] of [
    ["#time-bits", "30", /ended on 2020-01-13/],
    ["#time-bits", "52", /more than 64 bits/],
    ["#worker-bits", "0", /lasts until/],
    ["#tick", "", /whole number/],
  ]) {
    await page.fill(field, text);
    assert.match(await page.textContent("#design-verdict"), verdict);
  }
});

test("the generator holds, refuses or changes number when the clock is set back", async (t) => {
  const page = await open(t);
  const verdict = () => page.textContent("#clock-verdict");
  await page.fill("#back", "750");
  assert.match(await verdict(), /Holding/);
  await page.fill("#back", "4000");
  assert.match(await verdict(), /clock_moved_back/);
  await page.clock.runFor(5000);
  assert.match(await verdict(), /worker 1023/);
  const [, , refused, repeats] = await values(page, "#clock-facts");
  assert.deepEqual([refused > 20, repeats], [true, "0"]);
  await page.selectOption("#policy", "spare");
  await page.clock.runFor(6000);
  await page.fill("#back", "4000");
  await page.clock.runFor(6000);
  assert.match(await verdict(), /worker 102[012]/);
  assert.deepEqual((await values(page, "#clock-facts")).slice(2), ["0", "0"]);
});

test("pasted markup stays text", async (t) => {
  const page = await open(t);
  const markup = '<img src=x onerror="window.ran=1"><b id="pasted">';
  await page.fill("#order", markup);
  assert.equal(await page.textContent("#order-echo"), markup);
  await page.click("summary");
  for (const field of ["#id", "#template"]) await page.fill(field, markup);
  assert.deepEqual(
    await page.evaluate(() => [window.ran, document.querySelector("img, #pasted")]),
    [undefined, null],
  );
});

test("every control is reached and worked by keyboard", async (t) => {
  const page = await open(t);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("h1"), "Tickmint 演练场");
  const reached = new Set();
  for (let n = 0; n < 30 && !reached.has("pause"); n++) {
    await page.keyboard.press("Tab");
    const name = await page.evaluate(
      () => document.activeElement.id || document.activeElement.dataset.say,
    );
    if (name === "back") await page.keyboard.press("End");
    reached.add(name);
  }
  assert.equal(
    reached.size,
    await page.locator("main :is(input, select, button, summary):visible").count(),
  );
  assert.match(await page.textContent("#clock-verdict"), /时钟回拨过多/);
  await page.keyboard.press("Space");
  const before = await values(page, "#clock-facts");
  await page.clock.runFor(1000);
  assert.deepEqual(await values(page, "#clock-facts"), before);
});

for (const [name, width, locale, colorScheme] of [
  ["desktop", 1280, "en-GB", "light"],
  ["phone", 320, "en-GB", "light"],
  ["phone-zh", 390, "zh-CN", "dark"],
]) {
  test(`${name}: nothing overflows, and axe finds no fault`, async (t) => {
    const page = await open(t, { viewport: { width, height: 800 }, locale, colorScheme });
    assert.equal(await page.getAttribute("html", "lang"), locale === "zh-CN" ? locale : "en");
    if (width < 1000) await page.fill("#order", "2310 1514 O100 0012 342");
    for (const back of ["0", "750", "4000", "4000"]) {
      await page.fill("#back", back);
      await page.clock.runFor(3000);
    }
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/playground-${name}.png`, fullPage: true });
    await page.clock.resume();
    const { violations } = await page.evaluate(`${axe.source}; axe.run()`);
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      [],
    );
  });
}
