import { matcher, searchable } from "./filter.js";

/**
 * Where the reader is. It is kept in the browser's history, so that Back and a reload restore all of it.
 * @typedef {{ filter: string, fault?: string, student?: string }} Place
 */

const table = /** @type {HTMLTableElement} */ (document.getElementById("students"));
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
const viewer = /** @type {HTMLDialogElement} */ (document.getElementById("viewer"));
const strip = /** @type {HTMLElement} */ (document.getElementById("strip"));
const holder = /** @type {HTMLElement} */ (document.getElementById("holder"));
const position = /** @type {HTMLOutputElement} */ (document.getElementById("position"));
const rows = [...table.tBodies[0].rows];
const headings = [...table.rows[0].cells];
const cards = [.../** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll("details[data-fault]"))];
const faultTexts = new Map(
  cards.map((card) => [card.dataset.fault, searchable(card.querySelector(".fault")?.textContent ?? "")]),
);
const texts = new Map(rows.map((row) => [row, textOf(row)]));

/** @returns {Place} */
function place() {
  return history.state ?? { filter: "" };
}

/** @param {HTMLTableRowElement} row */
function faultsOf(row) {
  return row.dataset.faults?.split(" ") ?? [];
}

/** @param {HTMLTableRowElement} row */
function textOf(row) {
  const own = [...row.cells].slice(0, 3).map((cell) => cell.textContent);
  return (
    searchable(own.join(" ")) +
    faultsOf(row)
      .map((fault) => faultTexts.get(fault) ?? "")
      .join("")
  );
}

/** @param {HTMLTableRowElement[]} some */
function linksOf(some) {
  return some.flatMap((row) => [...row.querySelectorAll("a")]);
}

/**
 * A cell that is empty or pending sorts below every mark.
 * @param {string} text
 */
function numberIn(text) {
  const number = parseFloat(text);
  return Number.isNaN(number) ? -1 : number;
}

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const isAscending = heading.getAttribute("aria-sort") !== "ascending";
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
  /** @param {HTMLTableRowElement} row */
  const text = (row) => row.cells[heading.cellIndex].textContent ?? "";
  /** @type {(a: string, b: string) => number} */
  const compare = heading.classList.contains("number")
    ? (a, b) => numberIn(a) - numberIn(b)
    : new Intl.Collator(undefined, { numeric: true }).compare;
  rows.sort((a, b) => (isAscending ? 1 : -1) * compare(text(a), text(b)));
  table.tBodies[0].append(...rows);
}

/** The pages to step through: a fault's, else the filter's, else everyone's, so that one who was found has a next. */
function steps() {
  const { fault, student } = place();
  if (fault) {
    return linksOf(rows.filter((row) => faultsOf(row).includes(fault)));
  }
  const listed = linksOf(rows.filter((row) => !row.hidden));
  const isAlone = listed.length < 2 || (student !== undefined && !listed.some((link) => link.href === student));
  return isAlone ? linksOf(rows) : listed;
}

/**
 * A student's own page links to no other and has no script, since it is sent to them. So it is shown in a frame.
 * @param {string} address
 */
function showPage(address) {
  // A new frame adds nothing to the history.
  const frame = Object.assign(document.createElement("iframe"), { title: "Feedback", src: address });
  frame.addEventListener("load", () => frame.focus());
  holder.replaceChildren(frame);
  if (!viewer.open) {
    viewer.showModal();
  }
  strip.scrollLeft = (strip.scrollWidth - strip.clientWidth) / 2;
}

function draw() {
  const { filter: query, student } = place();
  const matches = matcher(query);
  filter.value = query;
  rows.forEach((row) => (row.hidden = !matches(texts.get(row) ?? "")));
  shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  if (student === undefined) {
    viewer.close();
    return;
  }
  const links = steps();
  position.value = `${links.findIndex((link) => link.href === student) + 1} of ${links.length}`;
  showPage(student);
}

/**
 * @param {HTMLAnchorElement | undefined} link
 * @param {string} [fault]
 */
function openViewer(link, fault) {
  if (link) {
    history.pushState({ filter: place().filter, student: link.href, fault }, "");
    draw();
  }
}

/** @param {number} by */
function step(by) {
  const links = steps();
  const next = links[links.findIndex((link) => link.href === place().student) + by];
  if (next) {
    history.replaceState({ ...place(), student: next.href }, "");
    draw();
  }
}

/**
 * Names everyone who has a card's fault. The table has them all already, so the file need not hold them twice.
 * @param {HTMLDetailsElement} card
 */
function listStudents(card) {
  if (card.querySelector(".students")) {
    return;
  }
  const list = Object.assign(document.createElement("p"), { className: "students" });
  for (const row of rows.filter((row) => faultsOf(row).includes(card.dataset.fault ?? ""))) {
    const textContent = row.cells[1].textContent || row.cells[0].textContent;
    const link = Object.assign(document.createElement("a"), { href: linksOf([row])[0].href, textContent });
    list.append(list.hasChildNodes() ? ", " : "", link);
  }
  card.append(list);
}

// The frame has the keys, so that they scroll it, and this page hears none of them. But a sideways scroll that the frame
// cannot use reaches the strip around it, so that is taken as a step.
strip.addEventListener("scrollend", () => {
  const middle = (strip.scrollWidth - strip.clientWidth) / 2;
  const moved = strip.scrollLeft - middle;
  if (viewer.open && Math.abs(moved) > middle / 2) {
    strip.scrollLeft = middle;
    step(Math.sign(moved));
  }
});
viewer.addEventListener("keydown", (event) => {
  if ((event.key === "ArrowLeft" || event.key === "ArrowRight") && !event.altKey) {
    event.preventDefault();
    step(event.key === "ArrowLeft" ? -1 : 1);
  }
});
viewer.addEventListener("close", () => place().student !== undefined && !viewer.open && history.back());
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (link?.getAttribute("href")?.includes("feedback/") && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    openViewer(link, link.closest("details")?.dataset.fault);
  }
});
document
  .getElementById("step")
  ?.addEventListener("click", () => openViewer(linksOf(rows.filter((row) => !row.hidden))[0]));
document.getElementById("previous")?.addEventListener("click", () => step(-1));
document.getElementById("next")?.addEventListener("click", () => step(1));
document.getElementById("close")?.addEventListener("click", () => viewer.close());
headings.forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
cards.forEach((card) => card.addEventListener("toggle", () => listStudents(card)));
filter.addEventListener("input", () => {
  history.replaceState({ filter: filter.value }, "");
  draw();
});
addEventListener("popstate", draw);
addEventListener("pageshow", draw);
