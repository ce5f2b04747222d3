// The class page and the students' pages, opened from the disk.

import assert from "node:assert/strict";

import { grade, launch, makeClass, newPage, referee, sees } from "./course.js";

makeClass("");
referee("answer", "-a", "task", "order=required");
grade();
const browser = await launch();
const page = await newPage(browser);
await page.goto(`file://${process.cwd()}/grades/index.html`);

const listed = async () => (await page.locator("#students tbody tr:visible td:first-child").allInnerTexts()).join(" ");
/**
 * The page's content policy refuses the script that the driver's own wait would run.
 * @param {() => Promise<boolean>} holds
 */
async function until(holds) {
  for (let tries = 0; !(await holds()); tries++) {
    assert.ok(tries < 600, String(holds));
    await page.waitForTimeout(50);
  }
}

/** @param {string} id */
async function frameOf(id) {
  await page.frameLocator("iframe").locator("h1").waitFor();
  const frame = page.frames().find((it) => it.url().endsWith(`${id}.html`));
  assert.ok(frame, id);
  await until(() => frame.evaluate(() => document.hasFocus()));
  return frame;
}

// An answer of 2 and one of 2.0 make one card, which shows its call while it is closed.
const card = page.locator("details[data-fault]", { hasText: "place" });
assert.match(await card.innerText(), /^2 place gives .* for place\(\[/);
await card.locator("summary").click();
await sees(page, ".students", "Cy Cedar, Ed Elm");

await page.getByRole("button", { name: "score" }).click();
assert.match(await listed(), /^1[34] 1[34] 12 11 15$/);
await page.getByRole("button", { name: "id", exact: true }).click();
for (const [query, ids] of [
  ["Ed", "14"],
  ["place gives", "13 14"],
  ["zoe muller", "15"],
  ["cedar", "13"],
]) {
  await page.fill("#filter", query);
  assert.equal(await listed(), ids, query);
}

// One who was found by name has a next. The same keyboard scrolls and steps.
await page.getByRole("link", { name: "13" }).last().click();
await sees(page, "#position", "3 of 5");
const frame = await frameOf("13");
assert.equal(await frame.locator(".found").count(), 0);
await page.keyboard.press("PageDown");
await until(() => frame.evaluate(() => scrollY > 100));
for (const [key, position, id] of [
  ["ArrowRight", "4 of 5", "14"],
  ["ArrowRight", "5 of 5", "15"],
  ["ArrowLeft", "4 of 5", "14"],
]) {
  await page.keyboard.press(key);
  await sees(page, "#position", position);
  await frameOf(id);
}

// Back closes the viewer, and the filter, its counter and the table agree, as they do after leaving the page.
await page.goBack();
await page.locator("#viewer").waitFor({ state: "hidden" });
await page.goto(`file://${process.cwd()}/grades/feedback/11.html`);
await page.setViewportSize({ width: 340, height: 700 });
assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
await page.goBack();
await sees(page, "#shown", "1 of 5");
assert.deepEqual([await page.inputValue("#filter"), await listed()], ["cedar", "13"]);

await browser.close();
