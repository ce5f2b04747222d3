// Every key, with the line that the help gives it.

import { act } from "./api.js";
import { redo, undo } from "./changes.js";
import { button, byId, fill, make } from "./dom.js";
import { isEditing, keepsKey } from "./editor.js";
import { commentOnLine, confirmMarks, editLeadingFault, moveCursor } from "./marking.js";
import { editComment, editItemWith, editNumber, newItem, nextRow, pressDigit } from "./panel.js";
import { answer, stepQuestion } from "./questions.js";
import { go, state } from "./state.js";
import { next, nextUnmarked, previous } from "./students.js";

/** @typedef {{ keys: string[], shown?: string, help?: string, run: (key: string) => void, repeats?: boolean }} Binding */

const DIGITS = [..."123456789"];
/** @type {Record<string, string>} */
const VIEWS = { Q: "questions", M: "marking", F: "faults", H: "history" };
const help = /** @type {HTMLDialogElement} */ (byId("keys"));
/** The key before this one, so that `e` and a digit change an item. */
let lastKey = "";

/** @type {Record<string, Binding[]>} */
const BINDINGS = {
  marking: [
    { keys: ["n"], help: "The next unmarked student", run: () => act(nextUnmarked) },
    { keys: ["j", "ArrowRight"], shown: "j →", help: "The next student", run: () => act(next) },
    { keys: ["k", "ArrowLeft"], shown: "k ←", help: "The previous student", run: () => act(previous) },
    {
      keys: ["ArrowUp", "ArrowDown"],
      shown: "↑ ↓",
      help: "Choose a line",
      repeats: true,
      run: (key) => act(() => moveCursor(key === "ArrowUp" ? -1 : 1)),
    },
    { keys: ["c"], help: "Comment on that line", run: commentOnLine },
    { keys: ["g"], help: "Comment on the whole work", run: editComment },
    { keys: ["i"], help: "Make a rubric item, and give it", run: () => newItem() },
    {
      keys: DIGITS,
      shown: "1–9",
      help: "Give an item, or take it off",
      run: (key) => (lastKey === "e" ? editItemWith(Number(key)) : act(() => pressDigit(Number(key)))),
    },
    { keys: ["0"], help: "Read; nothing else to take off", run: () => act(() => pressDigit(0)) },
    { keys: ["e"], shown: "e 1–9", help: "Change an item, for all who have it", run: () => {} },
    { keys: ["r"], help: "Mark the next row of the rubric", run: () => act(nextRow) },
    { keys: ["m"], help: "Give this row a number", run: () => editNumber() },
    { keys: ["a"], help: "Adjust the total", run: () => editNumber(() => "") },
    { keys: ["p"], help: "Comment on or re-price the first fault", run: editLeadingFault },
    { keys: ["s"], help: "The marks stand for changed work", run: () => act(confirmMarks) },
    { keys: ["/"], help: "Filter the students", run: () => byId("filter").focus() },
    { keys: ["f"], help: "Choose a function", run: () => byId("function").focus() },
  ],
  questions: [
    { keys: ["r"], help: "Yes: it is required", run: () => answer("required") },
    { keys: ["f"], help: "No: it is free", run: () => answer("free") },
    { keys: ["j", "ArrowRight"], shown: "j →", help: "The next question", run: () => act(() => stepQuestion(1)) },
    { keys: ["k", "ArrowLeft"], shown: "k ←", help: "The previous question", run: () => act(() => stepQuestion(-1)) },
    { keys: ["Enter"], help: "Go to marking", run: () => act(() => go({ view: "marking" })) },
  ],
  anywhere: [
    { keys: ["z"], help: "Undo", run: () => act(undo) },
    { keys: ["y"], help: "Redo", run: () => act(redo) },
    { keys: ["h"], help: "Hide or show names", run: () => byId("hide").click() },
    {
      keys: Object.keys(VIEWS),
      shown: "Q M F H",
      help: "Go to a view",
      run: (key) => act(() => go({ view: VIEWS[key] })),
    },
    { keys: ["?"], help: "This list", run: showKeys },
  ],
};

export function showKeys() {
  const line = (/** @type {Binding} */ { keys, shown, help }) =>
    make("li", "", make("span", "", ...(shown ?? keys[0]).split(" ").map((key) => make("kbd", "", key))), help);
  const section = (/** @type {[string, Binding[]]} */ [name, bindings]) =>
    make("section", "", make("h3", "", name[0].toUpperCase() + name.slice(1)), make("ul", "", ...bindings.map(line)));
  fill(
    "keys",
    make("div", "", ...Object.entries(BINDINGS).map(section)),
    button("Close", () => help.close(), "Esc"),
  );
  help.showModal();
}

/** @param {KeyboardEvent} event */
function isForSomethingElse({ target, key, ctrlKey, metaKey, altKey }) {
  const isIn = (/** @type {string} */ selector) => target instanceof Element && target.matches(selector);
  const isTyping = isIn("input:not([type=checkbox]), textarea, select");
  return (
    isTyping ||
    isEditing() ||
    help.open ||
    ctrlKey ||
    metaKey ||
    altKey ||
    (key === "Enter" && isIn("button, a, summary"))
  );
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  if (isForSomethingElse(event) || event.key === "Shift") {
    return;
  }
  if (keepsKey(event.key)) {
    event.preventDefault();
    return;
  }
  const bindings = [...(BINDINGS[state.place.view] ?? []), ...BINDINGS.anywhere];
  const binding = bindings.find((it) => it.keys.includes(event.key));
  if (binding) {
    event.preventDefault();
    // A key that is held down must not mark, or answer, again and again.
    if (binding.repeats || !event.repeat) {
      binding.run(event.key);
    }
  }
  lastKey = event.key;
}
