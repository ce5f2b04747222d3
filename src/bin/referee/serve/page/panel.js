// The rubric, and all else that is given to the open student as a whole.

import { act } from "./api.js";
import { save } from "./changes.js";
import { button, counted, link, make, signed } from "./dom.js";
import { edit } from "./editor.js";
import { currentRow, go, rowNames, state } from "./state.js";

/** @param {string} row */
function itemsOf(row) {
  return state.class.items.filter((item) => item.row === row);
}

/** @param {Item | undefined} item */
async function toggle(item) {
  if (item && state.student) {
    await save({ kind: "apply", item: item.item, applied: !state.student.summary.items.includes(item.item) });
  }
}

/** @param {string} row */
async function toggleReview(row) {
  await save({ kind: "review", row, done: !state.student?.reviewed.includes(row) });
}

/** @param {number} digit */
export function pressDigit(digit) {
  return digit === 0 ? toggleReview(currentRow()) : toggle(itemsOf(currentRow())[digit - 1]);
}

/** @param {number} index */
function chooseRow(index) {
  return go({ row: String(index % rowNames().length) }, false);
}

export function nextRow() {
  return chooseRow(rowNames().indexOf(currentRow()) + 1);
}

/** @param {Pick<Item, "text" | "points">} item */
function itemFields({ text, points }) {
  const cost = points > 0 ? `+${points}` : points < 0 ? String(-points) : "";
  return [
    { label: "What the student reads", value: text, isLong: true, isRequired: true },
    { label: "Cost", value: cost },
  ];
}

/** It is given to the open student at once. */
export function newItem(rowOf = currentRow) {
  edit(() => {
    const [item, row] = [crypto.randomUUID(), rowOf()];
    return {
      title: row ? `A new item for ${row}` : "A new item",
      hint: "Tab goes to the cost. Write +2 for a bonus.",
      fields: itemFields({ text: "", points: 0 }),
      save: async ([text, cost]) => {
        // The first reply shows the student afresh, and nobody has had time to read that.
        const { seen, work } = state.student ?? {};
        await save({ kind: "item", item, row, text, cost });
        await save({ kind: "apply", item, applied: true, seen, work });
      },
    };
  });
}

/** @param {() => Item | undefined} itemOf */
function editItem(itemOf) {
  edit(() => {
    const old = itemOf();
    if (!old) {
      return null;
    }
    const count = state.class.students.filter((student) => student.items.includes(old.item)).length;
    /** @param {string[]} values */
    const change = ([text, cost]) => save({ kind: "item", item: old.item, row: old.row, text, cost });
    const hint = `This reaches everyone who has the item: ${counted(count, "student")}.`;
    return { title: "Change an item", hint, fields: itemFields(old), save: change, remove: () => change(["", ""]) };
  });
}

/** @param {number} digit */
export function editItemWith(digit) {
  editItem(() => itemsOf(currentRow())[digit - 1]);
}

/** The mark of a row, or for the work as a whole its adjustment. */
export function editNumber(rowOf = currentRow) {
  edit(() => {
    const row = state.class.rows.find((it) => it.name === rowOf());
    const column = row?.name ?? "adjustment";
    return {
      title: row ? `The mark for ${row.name}, out of ${row.max_score}` : "An adjustment of the total",
      hint: row
        ? "A number takes the place of the row's items. An empty box takes it back."
        : "Write -2 to take off 2.",
      fields: [{ label: "Points", value: String(state.student?.numbers[column] ?? "") }],
      save: ([value]) => save({ kind: "mark", column, value }),
    };
  });
}

export function editComment() {
  edit(() => ({
    title: "A comment on the whole work",
    fields: [{ label: "Comment", value: state.student?.comment ?? "", isLong: true }],
    save: ([value]) => save({ kind: "mark", column: "comment", value }),
  }));
}

/**
 * @param {string | undefined} key
 * @param {string} text
 * @param {string} points
 * @param {boolean} isOn
 * @param {() => unknown} change
 */
function choice(key, text, points, isOn, change) {
  return make(
    "button",
    { type: "button", className: "choice", ariaPressed: String(isOn), onclick: () => act(change) },
    make("kbd", "", key ?? (isOn ? "✓" : "")),
    make("span", "words", text),
    make("span", points.startsWith("−") ? "lost" : "", points),
  );
}

/**
 * @param {StudentView} student
 * @param {string} name
 * @param {number} index
 */
function rowCard(student, name, index) {
  const row = student.rows.find((it) => it.name === name);
  const isCurrent = name === currentRow();
  const key = (/** @type {string} */ text) => (isCurrent && text.length === 1 ? text : undefined);
  const number = student.numbers[row ? name : "adjustment"];
  const item = (/** @type {Item} */ it, /** @type {number} */ place) => {
    const isOn = student.summary.items.includes(it.item);
    const change = link("Edit", () => editItem(() => it));
    return make(
      "li",
      "",
      choice(key(String(place + 1)), it.text, signed(it.points), isOn, () => toggle(it)),
      change,
    );
  };
  const isReviewed = student.reviewed.includes(name);
  const score = row
    ? `${row.score ?? "–"} / ${row.max_score}`
    : number !== undefined && `adjusted by ${signed(number)}`;
  return make(
    "article",
    isCurrent ? "card rubric current" : "card rubric",
    make(
      "h4",
      "spread",
      link(name || "The whole work", () => act(() => chooseRow(index))),
      make("span", "", score),
    ),
    row && number !== undefined && make("p", "notice", "This mark was given as a number, so its items do not count."),
    make(
      "ol",
      "items",
      (isCurrent || isReviewed) &&
        make(
          "li",
          "",
          choice(key("0"), "Read; nothing else to take off", "", isReviewed, () => toggleReview(name)),
        ),
      ...itemsOf(name).map(item),
    ),
    make(
      "p",
      "buttons",
      button("New item", () => newItem(() => name), key("i")),
      button(row ? "Number" : "Adjust", () => editNumber(() => name), row ? key("m") : "a"),
      !row && button("Comment", editComment, "g"),
    ),
    !row && student.comment && make("p", "notice comment", student.comment),
  );
}

/** @param {StudentView} student */
export function rubric(student) {
  return rowNames().map((name, index) => rowCard(student, name, index));
}
