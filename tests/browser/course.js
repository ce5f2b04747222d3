// A small class from Moodle, the real binary and a real browser. The working folder is the test's own.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

const REFEREE = process.env.REFEREE ?? "referee";

export const SOLUTION = `def place(items, wanted):
    """How many of the items are below the wanted one."""
    count = 0
    for item in items:
        if item < wanted:
            count += 1
    return count


def evens(items):
    kept = []
    for item in items:
        if item % 2 == 0:
            kept.append(item)
    return kept
`;
const MARKUP = "</code><img src=x onerror=\"document.title='owned'\">";
const WRONG = SOLUTION.replace("item < wanted", "item <= wanted");

/** Each student's name and code. Their participant numbers start at 11. */
const CLASS = [
  ["Ada Amber", `# By Ada Amber ${MARKUP}\n${SOLUTION}`],
  ["Bo Birch", SOLUTION.replace("kept.append(item)", "kept.insert(0, item)")],
  ["Cy Cedar", WRONG + "\n# More.".repeat(80)],
  ["Ed Elm", WRONG.replace("count = 0", "count = 0.0")],
  ["Zoë Müller", SOLUTION.replace("count += 1", "count = count + 1")],
];

/**
 * @param {string} path
 * @param {string} text
 */
function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** @param {string} path */
export function read(path) {
  return readFileSync(path, "utf8");
}

/**
 * @param {number} place
 * @param {string} code
 */
export function handIn(place, code) {
  write(`export/${CLASS[place][0]}_${11 + place}_assignsubmission_file/task.py`, code);
}

/** @param {string[]} words */
export function referee(...words) {
  execFileSync(REFEREE, words, { stdio: "pipe" });
}

export function grade() {
  referee("grade", "-a", "task", "--roster", "sheet.csv", "export");
}

/** @param {string} more What to add to `assignment.toml`. */
export function makeClass(more) {
  write("mine/task.py", SOLUTION);
  write("examples.calls", "place([1, 5, 10], 5)\n\nevens([4, 1, 2])\n");
  referee("init", "task", "--solution", "mine", "--examples", "examples.calls");
  appendFileSync("task/assignment.toml", more);
  CLASS.forEach(([, code], place) => handIn(place, code));
  const rows = CLASS.map(([name], place) => `Participant ${11 + place},${name},,110.00,\n`);
  write("sheet.csv", `Identifier,Full name,Grade,Maximum Grade,Feedback comments\n${rows.join("")}`);
}

/** Gives its link, and what ends it as `kill -9` does. */
export async function serve(port = "0") {
  const server = spawn(REFEREE, ["serve", "--port", port], { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  process.on("exit", () => server.kill("SIGKILL"));
  const [link] = await once(createInterface(server.stdout), "line");
  const kill = async () => {
    server.kill("SIGKILL");
    await ended;
  };
  return { link: String(link), kill };
}

export function launch() {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  return chromium.launch({ executablePath });
}

/**
 * A page with storage of its own. An error in one of its scripts fails the test.
 * @param {import("playwright-core").Browser} browser
 */
export async function newPage(browser) {
  const page = await browser.newPage();
  page.on("pageerror", (error) => assert.fail(error));
  return page;
}

/**
 * Waits until something that matches a selector shows a text.
 * @param {import("playwright-core").Page} page
 * @param {string} selector
 * @param {string | RegExp} hasText
 */
export async function sees(page, selector, hasText) {
  await page
    .locator(selector, { hasText })
    .first()
    .waitFor()
    .catch(async (error) => {
      assert.fail(`${error.message}\nThe page shows:\n${await page.innerText("body")}`);
    });
}
