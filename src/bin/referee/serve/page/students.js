// The list of students, and the ways through it.

import { matcher, searchable } from "../../report/pages/filter.js";
import { act } from "./api.js";
import { byId, fill, link, make } from "./dom.js";
import { announce, currentRow, everyone, faultName, faultWith, go, nameOf, state } from "./state.js";

/** The list holds this many students on each side of the open one. */
const REACH = 60;

/** @param {Summary} student */
function isMarked(student) {
  return student.marked.includes(currentRow()) && !student.isOutdated;
}

/** Gives a test of whether a student is one of those to go through. */
function selection() {
  const { filter, fault } = state.place;
  const matches = matcher(filter);
  const named = [
    ...state.class.faults.map((it) => [it.key, `${it.title} ${it.message}`]),
    ...state.class.items.map((it) => [it.item, it.text]),
  ];
  const texts = new Map(filter ? named.map(([key, text]) => [key, searchable(text)]) : []);
  const textOf = (/** @type {Summary} */ student) => {
    const name = state.hidesNames ? nameOf(student.key) : `${student.name} ${student.id}`;
    const standing = `${student.status} ${isMarked(student) ? "marked" : "unmarked"} ${student.isOutdated ? "changed" : ""}`;
    return (
      searchable(`${name} ${standing}`) +
      [...student.faults, ...student.items].map((key) => texts.get(key) ?? "").join("")
    );
  };
  return (/** @type {Summary} */ student) =>
    (!fault || student.faults.includes(fault)) && (!filter || matches(textOf(student)));
}

/**
 * The others in the order of the list, from the open student onwards, and then those before. The open one need not be
 * selected any more, so marking somebody never loses the place.
 */
function around() {
  const all = everyone();
  const place = all.findIndex((student) => student.key === state.place.student);
  const isSelected = selection();
  return { before: all.slice(0, place).filter(isSelected), after: all.slice(place + 1).filter(isSelected) };
}

/**
 * @param {Summary | undefined} student
 * @param {string} otherwise
 */
async function open(student, otherwise) {
  byId("status").textContent = student ? "" : otherwise;
  if (student) {
    await go({ student: student.key });
  }
}

export const next = () => open(around().after[0], "This is the last");
export const previous = () => open(around().before.at(-1), "This is the first");

/** It passes over anyone whom another assistant has open, or has marked since the list was fetched. */
export async function nextUnmarked() {
  await announce();
  const { before, after } = around();
  const isFree = (/** @type {Summary} */ student) => state.others.every((other) => other.student !== student.key);
  for (const student of [...after, ...before].filter(
    (it) => !isMarked(it) && isFree(it) && it.status !== "grader-error",
  )) {
    await open(student, "");
    if (!isMarked(student)) {
      return;
    }
  }
  await open(undefined, "Nobody else is left to mark");
}

/** Opens the first who matches. If that is the only one, the filter has done its job, and the whole class is next. */
export async function openFirst() {
  const selected = everyone().filter(selection());
  if (selected.length > 0) {
    await go({ student: selected[0].key, filter: selected.length === 1 ? "" : state.place.filter });
  }
}

/** @param {string} fault */
export async function goThrough(fault) {
  const first = everyone().find((student) => student.faults.includes(fault));
  await go({ view: "marking", fault, filter: "", student: first?.key ?? state.place.student });
}

/** @param {Summary} student */
function entry(student) {
  const others = state.others.filter((other) => other.student === student.key).map((other) => other.who);
  const sign = student.isOutdated ? "!" : isMarked(student) ? "✓" : "";
  const onclick = () => act(() => open(student, ""));
  const line = make(
    "button",
    { type: "button", tabIndex: -1, onclick, ariaCurrent: String(student.key === state.place.student) },
    make("span", { className: "sign", title: student.isOutdated ? "The work has changed" : "Marked" }, sign),
    make("span", "name", nameOf(student.key)),
    others.length > 0 && make("span", "badge", others.join(", ")),
    make("span", "quiet", student.score === null ? "–" : String(student.score)),
  );
  return make("li", "", line);
}

export function drawStudents() {
  const isSelected = selection();
  const selected = everyone().filter(isSelected);
  const keys = new Set(selected.map((student) => student.key)).add(state.place.student);
  const listed = everyone().filter((student) => keys.has(student.key));
  const from = Math.max(0, listed.findIndex((student) => student.key === state.place.student) - REACH);
  const to = from + 2 * REACH;
  const more = (/** @type {number} */ count, /** @type {Summary} */ student) =>
    count > 0 &&
    make(
      "li",
      "",
      link(`${count} more`, () => act(() => open(student, ""))),
    );
  fill(
    "students",
    more(from, listed[from - 1]),
    ...listed.slice(from, to).map(entry),
    more(listed.length - to, listed[to]),
  );
  const list = byId("students");
  const current = list.querySelector("[aria-current=true]")?.getBoundingClientRect();
  const box = list.getBoundingClientRect();
  if (current && (current.top < box.top || current.bottom > box.bottom)) {
    list.scrollTop += current.top - box.top - (box.height - current.height) / 2;
  }
  const fault = faultWith(state.place.fault);
  const marked = selected.filter(isMarked).length;
  const showAll = link("Show all", () => act(() => go({ fault: "" })));
  fill(
    "progress",
    state.place.fault && make("p", "notice", fault ? `${faultName(fault)} ` : "Nobody has that fault now. ", showAll),
    make("progress", { max: Math.max(1, selected.length), value: marked }),
    make("p", "quiet", `${marked} of ${selected.length} marked`, currentRow() && ` for ${currentRow()}`),
  );
}
