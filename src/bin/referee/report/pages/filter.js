// Finds students by what is typed. The class page and the marking page both use it.

/** Letters that have no accent to take off. @type {Record<string, string>} */
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", þ: "th" };

/** @param {string} text */
function wordsOf(text) {
  const plain = text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
  return plain.replace(/[ßæœøłđıþ]/g, (letter) => PLAIN[letter]).match(/[\p{L}\p{N}]+/gu) ?? [];
}

/**
 * A text in the form that `matcher` searches. A name such as `canCastle` is also found by its parts, and one in a script
 * that has no spaces by any of its characters.
 * @param {string} text
 */
export function searchable(text) {
  const parts = text.replace(/(\p{Ll})(\p{Lu})|(\p{L})(\p{N})/gu, "$1$3 $2$4");
  const characters = text.match(/\p{Script=Han}/gu) ?? [];
  return ` ${[...wordsOf(text), ...(parts === text ? [] : wordsOf(parts)), ...characters].join(" ")}`;
}

/**
 * Gives a test of whether each word of a query begins a word of some searchable text.
 * @param {string} query
 */
export function matcher(query) {
  const starts = wordsOf(query).map((word) => ` ${word}`);
  return (/** @type {string} */ text) => starts.every((start) => text.includes(start));
}
