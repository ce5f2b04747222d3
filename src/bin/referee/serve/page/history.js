// The log of decisions, from which any can be undone.

import { act, request } from "./api.js";
import { save } from "./changes.js";
import { fill, link, make } from "./dom.js";
import { go, nameOf, state } from "./state.js";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
/** How many of the latest entries are passed over. */
let skipped = 0;

/**
 * @param {HistoryLine} line
 * @param {boolean} namesStudent
 */
export function historyLine({ id, at, who, student, text, isUndone, canBeUndone }, namesStudent) {
  const whom = student ? link(nameOf(student), () => act(() => go({ view: "marking", student }))) : "The class";
  return make(
    "li",
    "spread",
    make("time", "quiet", TIME.format(new Date(at))),
    namesStudent && make("span", "whom", whom),
    make(isUndone ? "del" : "span", "words", make("b", "", who), ` ${text}`),
    canBeUndone && !isUndone && link("Undo", () => act(() => save({ kind: "undo", entry: id }))),
  );
}

export async function drawHistory() {
  /** @type {{ lines: HistoryLine[], count: number }} */
  const { lines, count } = await request(`history/${skipped}`);
  const turnTo = (/** @type {number} */ place) => () => {
    skipped = place;
    act(state.draw);
  };
  fill(
    "history",
    make("h2", "", "History"),
    count === 0 && make("p", "quiet", "Nothing has been decided yet."),
    skipped > 0 && link("The latest", turnTo(0)),
    make("ol", "history", ...lines.map((line) => historyLine(line, true))),
    skipped + lines.length < count && link("Earlier", turnTo(skipped + lines.length)),
  );
}
