"use strict";

const table = /** @type {HTMLTableElement} */ (document.getElementById("students"));
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
const rows = [...table.tBodies[0].rows];
const headings = [...table.rows[0].cells];
const viewer = /** @type {HTMLDialogElement} */ (document.getElementById("viewer"));
const frame = /** @type {HTMLIFrameElement} */ (viewer.querySelector("iframe"));
const position = /** @type {HTMLOutputElement} */ (document.getElementById("position"));
let current = 0;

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

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = `${row.textContent} ${row.dataset.faults}`.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

/**
 * Shows one of the students that the table lists. A student's own page links to no other, since it is sent to them.
 * @param {number} place
 */
function show(place) {
  const links = rows.flatMap((row) => (row.hidden ? [] : [...row.querySelectorAll("a")]));
  if (links.length === 0) {
    return;
  }
  current = Math.max(0, Math.min(place, links.length - 1));
  frame.src = links[current].href;
  position.value = `${current + 1} of ${links.length}`;
  if (!viewer.open) {
    viewer.showModal();
  }
}

document.getElementById("step")?.addEventListener("click", () => show(0));
document.getElementById("previous")?.addEventListener("click", () => show(current - 1));
document.getElementById("next")?.addEventListener("click", () => show(current + 1));
document.getElementById("close")?.addEventListener("click", () => viewer.close());
viewer.addEventListener("keydown", (event) => {
  if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    show(current + (event.key === "ArrowLeft" ? -1 : 1));
  }
});
headings.forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
filter.addEventListener("input", applyFilter);
applyFilter();
