// The one box in which anything is typed. If what it holds cannot be saved, it opens again with the same text.

import { act, alarm, messageOf } from "./api.js";
import { button, byId, fill, make } from "./dom.js";

/**
 * @typedef {{ label: string, value: string, isLong?: boolean, isRequired?: boolean }} Field
 * @typedef {object} Form
 * @property {string} title
 * @property {string} [hint]
 * @property {Field[]} fields
 * @property {(values: string[]) => Promise<unknown>} save
 * @property {() => Promise<unknown>} [remove]
 */

const dialog = /** @type {HTMLDialogElement} */ (byId("editor"));
/** What is typed after the key that asks for the box, while that waits its turn. @type {string | null} */
let typedAhead = null;

export function isEditing() {
  return dialog.open;
}

/**
 * Keeps a key for the box that is about to open, so that it is not taken for a command.
 * @param {string} key
 */
export function keepsKey(key) {
  if (typedAhead !== null && key.length === 1) {
    typedAhead += key;
  }
  return typedAhead !== null;
}

/** @param {Field} field */
function inputFor({ value, isLong, isRequired }) {
  const required = Boolean(isRequired);
  return isLong
    ? make("textarea", { value, required, rows: 3 })
    : make("input", { value, required, autocomplete: "off" });
}

/**
 * @param {Form} form
 * @param {string} [failure]
 */
function show(form, failure) {
  const inputs = form.fields.map(inputFor);
  /** @param {(values: string[]) => Promise<unknown>} change */
  const finish = (change) => {
    const fields = form.fields.map((field, index) => ({ ...field, value: inputs[index].value }));
    const again = (/** @type {string} */ cause) => show({ ...form, fields }, cause);
    const tryIt = () =>
      change(fields.map((field) => field.value)).catch((error) => {
        again(messageOf(error));
        throw error;
      });
    dialog.close();
    act(tryIt, () => again("Not saved, because the change before it was not."));
  };
  const { remove } = form;
  const element = make(
    "form",
    {},
    make("h3", { id: "editor-title" }, form.title),
    failure && make("p", "alarm", failure),
    ...form.fields.map((field, index) => make("label", field.isLong ? "long" : "", field.label, inputs[index])),
    form.hint && make("p", "quiet", form.hint),
    make(
      "div",
      "buttons",
      make("button", "action main", "Save ", make("kbd", "", "Enter")),
      button("Cancel", () => dialog.close(), "Esc"),
      remove && button("Delete", () => finish(remove), undefined, "action lost"),
    ),
  );
  element.onsubmit = (event) => {
    event.preventDefault();
    finish(form.save);
  };
  element.onkeydown = (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLTextAreaElement && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      element.requestSubmit();
    }
  };
  fill("editor", element);
  dialog.showModal();
  // A number is typed afresh, and a comment is added to.
  inputs[0].focus();
  inputs[0].setSelectionRange(form.fields[0].isLong ? inputs[0].value.length : 0, inputs[0].value.length);
  return inputs[0];
}

/**
 * Opens the box once the actions before it have ended, with the form that is then made.
 * @param {() => Form | null | undefined} makeForm
 */
export function edit(makeForm) {
  typedAhead = "";
  const open = () => {
    const form = makeForm();
    if (form) {
      alarm(null);
      const input = show(form);
      if (typedAhead) {
        input.setRangeText(typedAhead, input.selectionStart ?? 0, input.value.length, "end");
      }
    }
    typedAhead = null;
  };
  act(open, () => (typedAhead = null));
}
