"use strict";

const table = /** @type {HTMLTableElement} */ (document.getElementById("students"));
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
const rows = [...table.tBodies[0].rows];
const headings = [...table.rows[0].cells];

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const isAscending = heading.getAttribute("aria-sort") !== "ascending";
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
  /** @param {HTMLTableRowElement} row */
  const text = (row) => row.cells[heading.cellIndex].textContent ?? "";
  /** @type {(a: string, b: string) => number} */
  const compare = heading.classList.contains("number")
    ? (a, b) => Number(a || -1) - Number(b || -1)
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

headings.forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
filter.addEventListener("input", applyFilter);
applyFilter();
