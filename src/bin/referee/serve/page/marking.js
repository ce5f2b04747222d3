// One student: the code with a cursor on one of its lines, beside the rubric and the findings.

import { act } from "./api.js";
import { editFault, findingCard } from "./cards.js";
import { save } from "./changes.js";
import { definitionIn, linesIn, listing, scrollTo } from "./code.js";
import { button, byId, counted, fill, link, make } from "./dom.js";
import { edit } from "./editor.js";
import { historyLine } from "./history.js";
import { rubric } from "./panel.js";
import { go, nameOf, state } from "./state.js";
import { drawStudents, next, nextUnmarked, previous } from "./students.js";

/** In pixels. The name of a file stays above its lines. */
const HEADING_HEIGHT = 30;
const pane = byId("code");
/** The place of the chosen line among those of all the files. */
let cursor = 0;
/** What the pane was last opened at, and drawn from. */
let opened = "";
let drawn = "";

/** @param {HTMLLIElement | undefined} line */
function choose(line) {
  pane.querySelector(".cursor")?.classList.remove("cursor");
  line?.classList.add("cursor");
  cursor = line ? linesIn(pane).indexOf(line) : 0;
}

/**
 * If the cursor has been scrolled out of sight, it comes to the first line that can be seen.
 * @param {number} by
 */
export function moveCursor(by) {
  const lines = linesIn(pane);
  const box = pane.getBoundingClientRect();
  const isSeen = (/** @type {Element} */ line) => {
    const { top, bottom } = line.getBoundingClientRect();
    return bottom > box.top + HEADING_HEIGHT && top < box.bottom;
  };
  const isLost = lines[cursor] && !isSeen(lines[cursor]);
  const line = isLost ? lines.find(isSeen) : lines[Math.max(0, Math.min(cursor + by, lines.length - 1))];
  choose(line);
  line?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Pick<LineComment, "id" | "file" | "line" | "text">} comment
 * @returns {import("./editor.js").Form}
 */
function commentForm({ id, file, line, text }) {
  const change = (/** @type {string} */ text) => save({ kind: "comment", comment: id, file, line: line ?? 0, text });
  return {
    title: line === null ? "A comment on earlier work" : `A comment on line ${line}`,
    hint: "Shift+Enter starts a new line.",
    fields: [{ label: "Comment", value: text, isLong: true, isRequired: !text }],
    save: ([text]) => change(text),
    remove: text ? () => change("") : undefined,
  };
}

/** @param {LineComment} comment */
function editLineComment(comment) {
  edit(() => commentForm(comment));
}

/** It changes one's own comment on that line, if there is one. */
export function commentOnLine() {
  edit(() => {
    const chosen = linesIn(pane)[cursor];
    const file = chosen?.parentElement?.dataset.file;
    if (file === undefined) {
      return null;
    }
    // The box stands at the foot of the screen, and must not cover the line.
    chosen.scrollIntoView({ block: "center" });
    const line = [...(chosen.parentElement?.children ?? [])].indexOf(chosen) + 1;
    const own = state.student?.comments.find((it) => it.file === file && it.line === line && it.who === state.who);
    return commentForm(own ?? { id: crypto.randomUUID(), file, line, text: "" });
  });
}

/** The one that is being gone through, or else that of the chosen function, or else the first. */
function leadingFinding() {
  const findings = state.student?.findings ?? [];
  const { fault, function: subject } = state.place;
  return findings.find((it) => it.fault === fault) ?? findings.find((it) => it.subject === subject) ?? findings[0];
}

export function editLeadingFault() {
  editFault(() => leadingFinding()?.fault);
}

export async function confirmMarks() {
  if (state.student?.summary.isOutdated) {
    await save({ kind: "confirm" });
  }
}

/** @param {Finding | undefined} finding */
function lineOf(finding) {
  const [place] = finding?.places ?? [];
  const file = [...pane.querySelectorAll("ol")].find((list) => list.dataset.file === place?.file);
  return place && file ? linesIn(file)[place.line - 1] : undefined;
}

/** @param {HTMLLIElement | undefined} line */
function jumpTo(line) {
  choose(line ?? linesIn(pane)[0]);
  scrollTo(pane, line);
}

/** @param {StudentView} student */
function drawCode(student) {
  const { fault, function: subject } = state.place;
  const opening = JSON.stringify([student.summary.key, student.work, fault, subject]);
  const content = JSON.stringify([opening, student.comments, student.findings, state.hidesNames]);
  if (content !== drawn) {
    fill("code", ...listing(student, editLineComment));
    choose(linesIn(pane)[cursor]);
  }
  if (opening !== opened) {
    jumpTo((fault && lineOf(leadingFinding())) || (subject ? definitionIn(pane, subject) : undefined));
    byId("panel").scrollTop = 0;
  }
  [opened, drawn] = [opening, content];
}

/** @param {StudentView} student */
function notices(student) {
  const toQuestions = link("Answer", () => act(() => go({ view: "questions", question: student.open[0] })));
  const adrift = student.comments.filter((comment) => comment.line === null);
  const byPolicy = student.adjustments.filter(
    (it) => !["hand-marks", "hand-adjustment", "rubric-items"].includes(it.cause),
  );
  return [
    student.error && make("p", "alarm", `The grader failed, so this has no mark: ${student.error}`),
    student.summary.isOutdated &&
      make(
        "p",
        "alarm",
        "The work has changed since it was marked. ",
        button("The marks stand", () => act(confirmMarks), "s"),
      ),
    student.open.length > 0 &&
      make("p", "notice", `This mark waits for ${counted(student.open.length, "question")}. `, toQuestions),
    ...adrift.map((it) =>
      make(
        "p",
        "notice comment",
        "On ",
        make("code", "", it.source),
        `, which is gone: ${it.text} `,
        link("Edit", () => editLineComment(it)),
      ),
    ),
    ...byPolicy.map((it) => make("p", "notice", it.reason)),
  ];
}

/** @param {StudentView} student */
function drawPanel(student) {
  const leading = leadingFinding();
  const findings = [...student.findings].sort((one, other) => Number(other === leading) - Number(one === leading));
  const history = make("ol", "history", ...student.history.map((line) => historyLine(line, false)));
  const isHistoryOpen = Boolean(document.querySelector("#own-history[open]"));
  const page = make(
    "a",
    { href: `feedback/${student.summary.key}`, target: "_blank" },
    "The page that the student gets",
  );
  fill(
    "panel",
    ...notices(student),
    ...rubric(student),
    make("h3", "", findings.length > 0 ? counted(findings.length, "finding") : "No findings"),
    ...findings.map((it) => findingCard(it, student.findings.indexOf(it) + 1, () => jumpTo(lineOf(it)))),
    ...student.notes.map((note) => make("p", "quiet", note)),
    student.history.length > 0 &&
      make("details", { id: "own-history", open: isHistoryOpen }, make("summary", "", "History"), history),
    !state.hidesNames && make("p", "", page),
  );
}

/** All that shows who else is here. */
export function drawPresence() {
  const { student } = state;
  drawStudents();
  if (!student) {
    return;
  }
  const { key, id, name, score } = student.summary;
  const others = state.others.filter((other) => other.student === key).map((other) => other.who);
  fill(
    "heading",
    make("h2", "", nameOf(key), name && !state.hidesNames && make("small", "quiet", ` ${id}`)),
    student.score !== null &&
      make(
        "b",
        { id: "score" },
        `${student.score} / ${student.outOf}`,
        score === null && make("small", "quiet", " so far"),
      ),
    others.length > 0 && make("span", "badge", `${others.join(", ")} is here too`),
    make(
      "span",
      "buttons",
      button("Comment on line", commentOnLine, "c"),
      button("Previous", () => act(previous), "k"),
      button("Next", () => act(next), "j"),
      button("Next unmarked", () => act(nextUnmarked), "n", "action main"),
    ),
  );
}

export function drawMarking() {
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  if (document.activeElement !== filter) {
    filter.value = state.place.filter;
  }
  const chooser = /** @type {HTMLSelectElement} */ (byId("function"));
  if (document.activeElement !== chooser) {
    fill(
      "function",
      ...["", ...state.class.functions].map((value) => make("option", { value }, value || "All functions")),
    );
    chooser.value = state.place.function;
  }
  chooser.hidden = state.class.functions.length === 0;
  drawPresence();
  if (state.student) {
    drawCode(state.student);
    drawPanel(state.student);
  }
}

pane.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("li")) {
    choose(target.closest("li") ?? undefined);
    if (target.matches(".line-number")) {
      commentOnLine();
    }
  }
});
