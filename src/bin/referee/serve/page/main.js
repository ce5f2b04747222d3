// Starts the marking page, draws the open view, and keeps in touch with the server.

import { act, isBusy, messageOf } from "./api.js";
import { drawFaults } from "./cards.js";
import { byId, fill, make } from "./dom.js";
import { edit, isEditing } from "./editor.js";
import { drawHistory } from "./history.js";
import { onKey, showKeys } from "./keys.js";
import { drawMarking, drawPresence } from "./marking.js";
import { drawQuestions } from "./questions.js";
import { announce, go, loadClass, refresh, rememberPlace, state, storedPlace } from "./state.js";
import { openFirst } from "./students.js";

/** In milliseconds. */
const PULSE = 2000;
/** @type {Record<string, () => unknown>} */
const VIEWS = { questions: drawQuestions, marking: drawMarking, faults: drawFaults, history: drawHistory };

const hide = /** @type {HTMLInputElement} */ (byId("hide"));
const filter = /** @type {HTMLInputElement} */ (byId("filter"));
const subject = /** @type {HTMLSelectElement} */ (byId("function"));
/** The student whom the server was last told of. */
let announced = "";

/** @param {string} view */
function tab(view) {
  const waiting = { questions: state.class.questions, faults: state.class.lapsed.length }[view] ?? 0;
  const count = waiting > 0 && make("span", "badge", String(waiting));
  const properties = { ariaCurrent: String(view === state.place.view), onclick: () => act(() => go({ view })) };
  return make("button", properties, view[0].toUpperCase() + view.slice(1), count);
}

state.draw = async () => {
  const { assignment, similar } = state.class;
  const { view, student } = state.place;
  document.title = `${assignment}: ${view}`;
  fill("assignment", assignment);
  fill("who", state.who || "Your name");
  const toSimilar = similar && !state.hidesNames && make("a", { href: similar, target: "_blank" }, "Similar");
  fill("tabs", ...Object.keys(VIEWS).map(tab), toSimilar);
  hide.checked = state.hidesNames;
  Object.keys(VIEWS).forEach((name) => (byId(name).hidden = name !== view));
  await VIEWS[view]?.();
  if (view === "marking" && document.activeElement === document.body) {
    focusCode();
  }
  if (student !== announced) {
    pulse();
  }
};

/** The keys that scroll then reach the code. */
function focusCode() {
  byId("code").focus({ preventScroll: true });
}

function askName() {
  edit(() => ({
    title: "Who is marking?",
    hint: "The history gives this name beside each of your changes. Students do not see it.",
    fields: [{ label: "Your name", value: state.who, isRequired: true }],
    save: async ([who]) => {
      state.who = who.trim();
      localStorage.setItem("who", state.who);
      await state.draw();
    },
  }));
}

/** @param {string | null} cause */
function showHindrance(cause) {
  byId("hindrance").hidden = cause === null;
  fill("hindrance", `Nothing can be saved just now: ${cause}.`);
}

/** Takes in what the others do. Nothing changes under a box that is being typed in. */
async function pulse() {
  announced = state.place.student;
  try {
    const before = JSON.stringify(state.others);
    const { version, others, hindrance } = await announce();
    const haveMoved = JSON.stringify(others) !== before;
    showHindrance(hindrance);
    if (version > state.class.version && !isBusy() && !isEditing()) {
      act(() => refresh().catch(() => {}));
    } else if (haveMoved && state.place.view === "marking") {
      drawPresence();
    }
  } catch (error) {
    showHindrance(messageOf(error));
  }
}

async function start() {
  await loadClass();
  const place = storedPlace();
  // Questions come first, unless the address names a view.
  const isAsking = state.class.questions > 0 && !location.hash;
  await go({ ...place, view: isAsking ? "questions" : place.view in VIEWS ? place.view : "marking" }, false);
  setInterval(pulse, PULSE);
  if (!state.who) {
    askName();
  }
}

addEventListener("keydown", onKey);
// What is being typed is for the open student, so that one stays.
addEventListener("popstate", () => (isEditing() ? rememberPlace(true) : act(() => go(storedPlace(), false))));
addEventListener(
  "beforeunload",
  (event) => (isEditing() || byId("status").textContent === "Saving…") && event.preventDefault(),
);
byId("who").addEventListener("click", askName);
byId("show-keys").addEventListener("click", showKeys);
hide.addEventListener("change", () => {
  state.hidesNames = hide.checked;
  localStorage.setItem("hides names", String(hide.checked));
  act(state.draw);
});
filter.addEventListener("input", () => act(() => go({ filter: filter.value }, false)));
filter.addEventListener("keydown", ({ key }) => {
  if (key === "Enter" || key === "Escape") {
    const query = key === "Enter" ? filter.value : "";
    focusCode();
    act(() => go({ filter: query }, false).then(query ? openFirst : null));
  }
});
subject.addEventListener("change", () => act(() => go({ function: subject.value }, false)));
subject.addEventListener("click", () => subject.addEventListener("change", focusCode, { once: true }));
subject.addEventListener("keydown", (event) => {
  if (event.key === "Enter" || event.key === "Escape") {
    event.preventDefault();
    event.stopPropagation();
    focusCode();
  }
});
act(start);
