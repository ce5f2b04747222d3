// Two assistants take a class from its question to its upload, by keyboard alone.

import assert from "node:assert/strict";

import { SOLUTION, grade, handIn, launch, makeClass, newPage, read, sees, serve } from "./course.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * Types each text, in which a newline is Enter, and waits after it until the page has done what it asks.
 * @param {Page} page
 * @param {string[]} texts
 */
async function type(page, ...texts) {
  for (const text of texts) {
    await (/^(Tab|Escape|Arrow.*)$/.test(text) ? page.keyboard.press(text) : page.keyboard.type(text));
    await page.locator("body[aria-busy=false]").waitFor();
  }
}

/**
 * @param {string} link
 * @param {string} name
 */
async function arrive(link, name) {
  const page = await newPage(browser);
  await page.goto(link);
  await sees(page, "#editor", "Who is marking?");
  await type(page, `${name}\n`);
  return page;
}

/** Each row of the upload, as its number, its grade and its comment. */
function upload() {
  const rows = [...read("grades/moodle.csv").matchAll(/^Participant (\d+),[^,]*,([\d.]+),110.00,(.*)$/gm)];
  return Object.fromEntries(rows.map(([, number, grade, comment]) => [number, { grade: Number(grade), comment }]));
}

const grades = () => Object.values(upload()).map((row) => row.grade);

makeClass('\n[[manual]]\nname = "design"\npoints = 10\n');
grade();
const browser = await launch();
let server = await serve();

// The question comes first. One key answers it, another takes that back, and the marks move each time.
const ann = await arrive(server.link, "Ann");
await sees(ann, "#asked", "same order");
await sees(ann, "#asked .given", "evens(");
await sees(ann, "#sample", "kept.insert(0, item)");
const record = () => JSON.parse(read("grades/results/12.json"));
const unanswered = read("task/assignment.toml");
await type(ann, "r");
assert.ok(record().score < 100 && !record().open);
await type(ann, "z");
assert.deepEqual([record().open, read("task/assignment.toml")], [["order"], unanswered]);
await type(ann, "f");
await sees(ann, "#asked", "No question is open");
assert.deepEqual([record().score, record().open], [100, undefined]);

// Ann makes an item and comments on a line. The student's markup is only text.
await type(ann, "\n");
await sees(ann, "#heading", "Ada Amber");
await sees(ann, "#code .is-comment", "<img src=x");
assert.equal(await ann.locator("img").count(), 0);
await type(
  ann,
  "i",
  "Names say too little",
  "Tab",
  "2\n",
  "ArrowDown",
  "ArrowDown",
  "ArrowDown",
  "c",
  "Count <b>what</b>?\n",
);
await sees(ann, "#score", "108 / 110");
await type(ann, "n");
await sees(ann, "#heading", "Bo Birch");

// Ben is sent past the student whom Ann has open. Keys that he types ahead reach the right students.
const ben = await arrive(server.link, "Ben");
await sees(ben, "#students li:has-text('Bo Birch')", "Ann");
await type(ben, "n");
await sees(ben, "#heading", "Cy Cedar");
await type(ben, "1n0", "p", "An equal item is not below", "Tab", "5\n");
await type(ben, "/", "zoe muller\n", "m", "7,5\n");
await sees(ben, "#score", "107.5 / 110");

// With a function chosen, each student opens at it.
await type(ben, "f", "evens\n", "k");
await sees(ben, "#heading", "Ed Elm");
await sees(ben, "#code .cursor", "def evens(items):");

// Both comment on Bo. The later one is shown the other's, and loses nothing.
await type(ann, "g", "Appending is cheaper");
await type(ben, "/", "bo birch\n", "g", "Neat\n");
await type(ann, "\n");
await sees(ann, "#editor", "Not saved: Ben has just made a change");
assert.equal(await ann.inputValue("#editor textarea"), "Appending is cheaper");
await type(ann, ", but neat\n", "1");
assert.deepEqual(grades(), [108, 108, 103, 105, 107.5]);

// A new price reaches all three who have the item.
await type(ann, "e1", "Tab", "3\n");
assert.deepEqual(grades(), [107, 107, 102, 105, 107.5]);

// While the server is down nothing is called saved. After the restart Ann is where she was.
await server.kill();
await type(ann, "1");
await sees(ann, "#failure", "Not saved");
server = await serve(new URL(server.link).port);
await ann.goto(server.link);
await sees(ann, "#heading", "Bo Birch");
await sees(ann, "#score", "107 / 110");

// Ada hands in again. Her marks wait for a second look, and the comment follows its line.
handIn(0, `# By Ada Amber\n\n\n${SOLUTION}`);
grade();
assert.match(read("grades/attention.csv"), /11,manual\/design/);
await sees(ann, "#students li:has-text('Ada Amber')", "!");
await type(ann, "n");
await sees(ann, "#panel", "The work has changed");
await type(ann, "s", "h");
await sees(ann, "#progress", "5 of 5 marked");
assert.doesNotMatch(await ann.innerText("body"), /Ada|Amber|Birch/);
await type(ann, "H");
await sees(ann, "#history", "Ben gave 7.5 for design");

// Every mark and comment is in the upload and on its student's page.
assert.deepEqual(grades(), [107, 107, 102, 105, 107.5]);
const item = "design: Names say too little (-3)";
const fault = "An equal item is not below";
const wanted = {
  11: [item, "Count <b>what</b>?"],
  12: [item, "Appending is cheaper, but neat"],
  13: [item, fault],
  14: [fault],
  15: [],
};
for (const [number, comments] of Object.entries(wanted)) {
  const row = upload()[number];
  await ben.goto(`file://${process.cwd()}/grades/feedback/${number}.html`);
  await sees(ben, ".figures", `${row.grade} / 110`);
  for (const comment of comments) {
    await sees(ben, "main", comment);
    assert.ok(
      row.comment.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&#x2f;", "/").includes(comment),
      row.comment,
    );
  }
}
await ben.goto(`file://${process.cwd()}/grades/feedback/11.html`);
await sees(ben, "#line-1-6", /count = 0\s*Comment: Count <b>what/);

await browser.close();
await server.kill();
