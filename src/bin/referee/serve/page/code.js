// A student's code, with the findings and comments under their lines.

import { link, make } from "./dom.js";
import { linesOf } from "./highlight.js";
import { state } from "./state.js";

/** Shorter words of a name would hide too much else. */
const SHORTEST_HIDDEN = 3;

/**
 * Gives what hides a student's name and id in a text, if names are hidden.
 * @param {Summary} student
 */
function veilFor(student) {
  const words = `${student.name} ${student.id}`.match(/[\p{L}\p{N}]+/gu) ?? [];
  const hidden = new Set(words.filter((word) => word.length >= SHORTEST_HIDDEN).map((word) => word.toLowerCase()));
  const veil = (/** @type {string} */ word) => (hidden.has(word.toLowerCase()) ? "▒▒▒▒" : word);
  return (/** @type {string} */ text) => (state.hidesNames ? text.replace(/[\p{L}\p{N}]+/gu, veil) : text);
}

/**
 * @param {StudentView} student
 * @param {(comment: LineComment) => void} [editComment]
 */
function remarksOf(student, editComment) {
  const found = student.findings.flatMap((finding, index) =>
    finding.places.map((place) => ({
      ...place,
      element: make("p", place.isAtFault ? "remark here" : "remark", `${index + 1}. ${place.text}`),
    })),
  );
  const written = student.comments.map((comment) => {
    const edit = editComment && link("Edit", () => editComment(comment));
    const element = make("p", "remark comment", make("b", "", `${comment.who}: `), comment.text, " ", edit);
    return { ...comment, isAtFault: false, element };
  });
  return [...found, ...written];
}

/**
 * @param {StudentView} student
 * @param {(comment: LineComment) => void} [editComment]
 */
export function listing(student, editComment) {
  const remarks = remarksOf(student, editComment);
  const veil = veilFor(student.summary);
  if (student.files.length === 0) {
    return [make("p", "quiet", "No code is stored for this student.")];
  }
  return student.files.flatMap((file) => {
    const list = make("ol", "source");
    list.dataset.file = file.name;
    linesOf(file).forEach((tokens, index) => {
      const code = make("code", "");
      for (const { kind, text } of tokens) {
        code.append(kind ? make("span", `is-${kind}`, kind === "keyword" ? text : veil(text)) : text);
      }
      code.style.setProperty("--indent", String(Math.max(0, code.textContent.search(/\S/))));
      const own = remarks.filter((remark) => remark.line === index + 1 && remark.file === file.name);
      const number = make("span", { className: "line-number", ariaHidden: "true" }, String(index + 1));
      const isAtFault = own.some((remark) => remark.isAtFault);
      list.append(make("li", isAtFault ? "found" : "", number, code, ...own.map((remark) => remark.element)));
    });
    return [make("h3", "file", veil(file.name)), list];
  });
}

/** @param {HTMLElement} pane */
export function linesIn(pane) {
  return [...pane.querySelectorAll("li")];
}

/**
 * The line that most looks like a function's definition. It only decides where the code is scrolled to.
 * @param {HTMLElement} pane
 * @param {string} subject Such as `gcd`, `Stack.push` or `Rook::canCastle`.
 */
export function definitionIn(pane, subject) {
  const parts = subject
    .split(/::|\./)
    .map((part) => part.replace(/[^\p{L}\p{N}_]/gu, (symbol) => `\\u{${symbol.codePointAt(0)?.toString(16)}}`));
  const [name, owner] = parts.reverse();
  const lines = linesIn(pane);
  const texts = lines.map((line) => line.querySelector("code")?.textContent ?? "");
  /** @type {(pattern: string, from: number) => number} */
  const find = (pattern, from) => {
    const wanted = new RegExp(pattern, "u");
    return texts.findIndex((text, index) => index >= from && wanted.test(text));
  };
  const start = owner ? Math.max(0, find(String.raw`\b(class|struct)\s+${owner}\b`, 0)) : 0;
  const places = [
    find(String.raw`\bdef\s+${name}\s*\(`, start),
    owner ? find(String.raw`\b${owner}(<.*>)?::${name}\s*\((?!.*;\s*$)`, 0) : -1,
    find(
      String.raw`^(?!\s*(return|if|while|for|else|\*)(?!\w))[\s\w:<>,*&\[\]]*(?<![\w~])${name}\s*\((?!.*;\s*$)`,
      start,
    ),
  ];
  return lines[places.find((place) => place >= 0) ?? -1];
}

/**
 * Scrolls the pane, and not the page, so that a line is near its top.
 * @param {HTMLElement} pane
 * @param {HTMLElement | undefined} line
 */
export function scrollTo(pane, line) {
  const room = 80;
  pane.scrollTop = line
    ? pane.scrollTop + line.getBoundingClientRect().top - pane.getBoundingClientRect().top - room
    : 0;
}
