// Saves changes, says whether they were saved, and takes them back.

import { alarm, messageOf, request } from "./api.js";
import { byId } from "./dom.js";
import { go, loadClass, refresh, showStudent, state } from "./state.js";

/** The changes that this page has made, and those of them that it has undone, each with the place where it was made. */
const done = /** @type {{ entry: string, place: typeof state.place }[]} */ ([]);
const undone = /** @type {typeof done} */ ([]);

/**
 * @param {string} path
 * @param {object} body
 * @param {boolean} reachesOthers
 */
async function send(path, body, reachesOthers) {
  byId("status").textContent = path === "answer" ? "Grading again…" : "Saving…";
  /** @type {Saved} */
  let saved;
  try {
    saved = await request(path, { who: state.who, ...body });
  } catch (error) {
    byId("status").textContent = "Not saved";
    // What stood in the way is shown, if the server can be reached at all.
    await refresh().catch(() => {});
    throw new Error(`Not saved: ${messageOf(error)}.`, { cause: error });
  }
  byId("status").textContent = "Saved";
  alarm(saved.warning);
  if (reachesOthers) {
    await loadClass().catch(() => {});
  } else if (saved.version === state.class.version + 1) {
    state.class.version = saved.version;
  }
  if (saved.student) {
    showStudent(saved.student);
  }
  return saved.entry;
}

/** @param {{ kind: string } & Record<string, unknown>} wish */
function sendChange(wish) {
  const isOfClass = ["item", "fault", "undo"].includes(wish.kind);
  const seen = isOfClass ? state.class.seen : state.student?.seen;
  return send("change", { seen, student: state.student?.summary.key, work: state.student?.work, ...wish }, isOfClass);
}

/** @param {string | null} entry */
function remember(entry) {
  if (entry) {
    done.push({ entry, place: state.place });
    undone.length = 0;
  }
}

/** @param {{ kind: string } & Record<string, unknown>} wish */
export async function save(wish) {
  remember(await sendChange(wish));
  await state.draw();
}

/**
 * @param {string} id Of a question, or of one of its parts.
 * @param {string} answer
 */
export async function saveAnswer(id, answer) {
  remember(await send("answer", { id, answer }, false));
  await refresh();
}

/**
 * Undoes the latest entry of one list, at the place where it was made, and puts that undo on the other.
 * @param {typeof done} from
 * @param {typeof done} to
 */
async function reverse(from, to) {
  const latest = from.pop();
  if (!latest) {
    byId("status").textContent = "Nothing more here; see the history";
    return;
  }
  await go(latest.place, latest.place.student !== state.place.student);
  const entry = await sendChange({ kind: "undo", entry: latest.entry });
  to.push({ entry: entry ?? "", place: latest.place });
  await state.draw();
}

export const undo = () => reverse(done, undone);
export const redo = () => reverse(undone, done);
