// What the page knows, and where its reader is.

import { request } from "./api.js";

/** The place is in the address, so Back and a reload restore it. It is stored too, since a restart gives a new link. */
const START = { view: "", student: "", filter: "", fault: "", function: "", row: "", question: "" };
const TAB = crypto.randomUUID();

export const state = {
  class: /** @type {ClassView} */ ({}),
  student: /** @type {StudentView | null} */ (null),
  place: { ...START },
  who: localStorage.getItem("who") ?? "",
  hidesNames: localStorage.getItem("hides names") === "true",
  others: /** @type {Pulse["others"]} */ ([]),
  /** Brings the screen up to date. */
  draw: async () => {},
};

/** @type {Map<string, Summary>} */
let students = new Map();
/** @type {Map<string, Fault>} */
let faults = new Map();
/** @type {Map<string, number>} */
let numbers = new Map();

export async function loadClass() {
  state.class = await request("class");
  students = new Map(state.class.students.map((student) => [student.key, student]));
  faults = new Map(state.class.faults.map((fault) => [fault.key, fault]));
  numbers = new Map([...students.keys()].sort().map((key, index) => [key, index + 1]));
}

/** @param {StudentView | null} student */
export function showStudent(student) {
  state.student = student;
  if (student) {
    Object.assign(students.get(student.summary.key) ?? {}, student.summary);
  }
}

/** @param {string} key */
export async function loadStudent(key) {
  showStudent(students.has(key) ? await request(`student/${key}`) : null);
}

/** @param {string} key */
export function faultWith(key) {
  return faults.get(key);
}

/** @param {Fault} fault */
export function faultName({ title, message, call }) {
  return `${title} ${message}${call && ` for ${call}`}`;
}

/** @param {string} key */
export function nameOf(key) {
  const student = students.get(key);
  if (!student) {
    return "A former student";
  }
  return state.hidesNames ? `Student ${numbers.get(key)}` : student.name || student.id;
}

/** While names are hidden, the order does not tell them either. */
export function everyone() {
  return state.hidesNames ? [...numbers.keys()].flatMap((key) => students.get(key) ?? []) : state.class.students;
}

/** The manual row that the digits mark. The empty name is the work as a whole. */
export function currentRow() {
  const names = rowNames();
  return names[Number(state.place.row)] ?? names[0];
}

export function rowNames() {
  return [...state.class.rows.map((row) => row.name), ""];
}

/** The address's place, or else the one at which this assignment was left. */
export function storedPlace() {
  const stored = location.hash.slice(1) || (localStorage.getItem(`place in ${state.class.assignment}`) ?? "");
  return { ...START, ...Object.fromEntries(new URLSearchParams(stored)) };
}

/** @param {boolean} isNew Whether Back should return to the place before. */
export function rememberPlace(isNew) {
  const text = new URLSearchParams(Object.entries(state.place).filter(([, value]) => value)).toString();
  history[isNew ? "pushState" : "replaceState"](null, "", `#${text}`);
  localStorage.setItem(`place in ${state.class.assignment}`, text);
}

/**
 * Moves, and draws the new place. If its student cannot be fetched, nothing moves.
 * @param {Partial<typeof START>} change
 */
export async function go(change, isNew = true) {
  const place = { ...state.place, ...change };
  if (!students.has(place.student)) {
    place.student = everyone()[0]?.key ?? "";
  }
  if (place.student !== state.student?.summary.key) {
    await loadStudent(place.student);
  }
  state.place = place;
  rememberPlace(isNew);
  await state.draw();
}

/** Tells the server who is here, and hears who else is. */
export async function announce() {
  const student = state.place.view === "marking" ? state.place.student : null;
  /** @type {Pulse} */
  const pulse = await request("pulse", { tab: TAB, who: state.who, student });
  state.others = pulse.others;
  return pulse;
}

/** Takes in what others have done. */
export async function refresh() {
  await loadClass();
  await loadStudent(state.place.student);
  await go({}, false);
}
