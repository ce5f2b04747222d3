// The open questions, one at a time, beside the code of a student whose mark it decides.

import { act, request } from "./api.js";
import { labelled } from "./cards.js";
import { saveAnswer } from "./changes.js";
import { definitionIn, listing, scrollTo } from "./code.js";
import { button, byId, counted, fill, link, make } from "./dom.js";
import { go, nameOf, state } from "./state.js";

/** @type {Question[]} */
let questions = [];

function current() {
  return questions.find((question) => question.id === state.place.question) ?? questions[0];
}

/**
 * Answers what is on the screen at the moment of the key. A second press never reaches a question that nobody has read.
 * @param {string} answer
 * @param {string} [id]
 */
export function answer(answer, id = current()?.id) {
  const isOpen = () => questions.some((question) => [question, ...question.parts].some((it) => it.id === id));
  act(() => isOpen() && saveAnswer(id, answer));
}

/** @param {number} by */
export async function stepQuestion(by) {
  const next = questions[questions.indexOf(current()) + by];
  if (next) {
    await go({ question: next.id });
  }
}

/**
 * @param {string} key
 * @param {string} subject
 */
async function showSample(key, subject) {
  /** @type {StudentView} */
  const student = await request(`student/${key}`);
  const pane = byId("sample");
  fill("sample", make("p", "whose", `The code of ${nameOf(key)}`), ...listing(student));
  const line = definitionIn(pane, subject);
  line?.classList.add("cursor");
  scrollTo(pane, line);
}

/** @param {Part} part */
function answersGiven(part) {
  const cell = (/** @type {string | null} */ text) => make("td", "", text && make("pre", "", text.trimEnd()));
  const row = (/** @type {Part["given"][0]} */ given) => {
    const show = link(counted(given.count, "student"), () => act(() => showSample(given.student, part.subject)));
    return make("tr", "", cell(given.call), cell(given.expected), cell(given.actual), make("td", "", show));
  };
  const headings = ["Call", "Your solution", "The student", "Code"].map((heading) => make("th", "", heading));
  const others = part.count - part.given.reduce((sum, given) => sum + given.count, 0);
  return [
    make("table", "given", make("tr", "", ...headings), ...part.given.map(row)),
    others > 0 && make("p", "quiet", `It also decides the mark of ${counted(others, "other student")}.`),
  ];
}

/**
 * @param {Part} part
 * @param {boolean} isAlone
 */
function partCard(part, isAlone) {
  const apart = (/** @type {string} */ label, /** @type {string} */ word) => link(label, () => answer(word, part.id));
  return make(
    "article",
    "card",
    !isAlone && make("h4", "", part.text),
    ...(part.given.length > 0
      ? answersGiven(part)
      : [labelled("Call", part.call), labelled("Solution", part.solution)]),
    part.cause && make("p", "", make("b", "", "The cause: "), part.cause),
    part.comment && make("p", "notice comment", make("b", "", "Your solution's comment: "), part.comment),
    !isAlone && make("p", "buttons", apart("Yes, for this part", "required"), apart("No, for this part", "free")),
    isAlone && !part.given.length && !part.cause && !part.call && make("p", "", part.subject),
  );
}

export async function drawQuestions() {
  questions = await request("questions");
  const question = current();
  byId("sample").hidden = !question?.parts[0].student;
  if (!question) {
    const start = button("Go to marking", () => act(() => go({ view: "marking" })), "Enter", "action main");
    fill("asked", make("h2", "", "No question is open"), make("p", "", "No mark waits for an answer."), start);
    return;
  }
  const choice = (/** @type {string} */ label, /** @type {string} */ word) =>
    button(
      `${label}: ${word}${question.suggested === word ? " (suggested)" : ""}`,
      () => answer(word),
      word[0],
      "action main",
    );
  const place = questions.indexOf(question);
  fill(
    "asked",
    make("p", "quiet", `Question ${place + 1} of ${questions.length}. It decides ${counted(question.count, "mark")}.`),
    make("h2", "", question.text),
    make(
      "p",
      "buttons",
      choice("Yes", "required"),
      choice("No", "free"),
      place > 0 && button("Previous", () => act(() => stepQuestion(-1)), "k"),
      place + 1 < questions.length && button("Skip", () => act(() => stepQuestion(1)), "j"),
    ),
    ...question.parts.map((part) => partCard(part, question.parts.length === 1)),
  );
  const [part] = question.parts;
  if (part.student) {
    await showSample(part.given[0]?.student ?? part.student, part.subject);
  }
}
