// Talks to the server. Actions run one after another, so that keys which are typed ahead reach the right student.

import { byId, button, fill } from "./dom.js";

let last = Promise.resolve();
let waiting = 0;
/** It grows with each failure, which cancels what was typed ahead. */
let round = 0;

/**
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function request(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("the server does not answer");
  });
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response.json();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Shows what went wrong, until something is saved or it is dismissed.
 * @param {string | null} message
 */
export function alarm(message) {
  byId("failure").hidden = message === null;
  fill(
    "failure",
    message,
    " ",
    button("Dismiss", () => alarm(null)),
  );
}

export function isBusy() {
  return waiting > 0;
}

/**
 * Runs an action once those before it have ended.
 * @param {() => unknown} action
 * @param {() => void} [onCancel]
 */
export function act(action, onCancel) {
  const own = round;
  waiting += 1;
  document.body.ariaBusy = "true";
  last = last.then(async () => {
    try {
      await (own === round ? action() : onCancel?.());
    } catch (error) {
      round += 1;
      alarm(messageOf(error));
    }
    waiting -= 1;
    document.body.ariaBusy = String(isBusy());
  });
}
