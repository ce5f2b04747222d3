// Builds the page from nodes. Text only ever becomes a text node, so nothing that a student wrote is read as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {Child[]} children */
function present(children) {
  return children.filter((child) => child instanceof Node || typeof child === "string");
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A text is its class.
 * @param {Child[]} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...present(children));
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Replaces what a region holds. If one of its buttons had the focus, the one in its place gets it.
 * @param {string} id
 * @param {Child[]} children
 */
export function fill(id, ...children) {
  const buttons = () => [...byId(id).querySelectorAll("button")];
  const focused = buttons().findIndex((button) => button.matches(":focus-visible"));
  byId(id).replaceChildren(...present(children));
  buttons()[focused]?.focus({ preventScroll: true });
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} [key] The key that does the same.
 */
export function button(label, onclick, key, className = "action") {
  return make("button", { type: "button", className, onclick }, label, key && " ", key && make("kbd", "", key));
}

/**
 * A button that looks like a link.
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function link(label, onclick) {
  return button(label, onclick, undefined, "link");
}

/** @param {number} points */
export function signed(points) {
  const size = Math.round(Math.abs(points) * 100) / 100;
  return `${points > 0 ? "+" : points < 0 ? "−" : ""}${size}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
