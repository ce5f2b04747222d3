// Colours source text. It accepts any text, since much of it does not compile.

/** @typedef {{ kind: string, text: string }} Token */

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'`;
const LONG_QUOTED = String.raw`"""[^]*?(?:"""|$)`;

/**
 * @param {string} comment
 * @param {string} string
 * @param {string} keywords
 */
function grammar(comment, string, keywords) {
  const rest = String.raw`(?<number>\d[\w.]*)|(?<word>[#@]?[\p{L}_][\p{L}\p{N}_]*)|\s+|[^]`;
  const pattern = new RegExp(`(?<comment>${comment})|(?<string>${string})|${rest}`, "gu");
  return { pattern, keywords: new Set(keywords.split(/\s+/)) };
}

const WITH_HASHES = grammar(
  "#.*",
  `${LONG_QUOTED}|'''[^]*?(?:'''|$)|${QUOTED}`,
  `False None True and as assert async await break class continue def del do done elif else esac except fi finally for
  from global if import in is lambda nonlocal not or pass raise return then try while with yield`,
);

const WITH_SLASHES = grammar(
  String.raw`//.*|/\*[^]*?(?:\*/|$)`,
  `${LONG_QUOTED}|${QUOTED}`,
  `abstract auto bool boolean break case catch char class const constexpr continue def default delete do double else enum
  explicit extends extern false final finally float fn for friend if impl implements import inline instanceof int interface
  let long loop match mut namespace new noexcept null nullptr object operator override package private protected pub public
  return short signed sizeof static struct super switch template this throw throws trait true try typedef typename union
  unsigned use using val var virtual void while`,
);

/**
 * The tokens of each line.
 * @param {{ name: string, text: string }} file
 */
export function linesOf({ name, text }) {
  const { pattern, keywords } = /\.(py|ipynb|sh|toml)$/i.test(name) ? WITH_HASHES : WITH_SLASHES;
  /** @type {Token[][]} */
  const lines = [[]];
  for (const match of text.replace(/\n$/, "").matchAll(pattern)) {
    const group = ["comment", "string", "number"].find((kind) => match.groups?.[kind] !== undefined);
    const kind = group ?? (keywords.has(match[0]) || /^[#@]./.test(match[0]) ? "keyword" : "");
    match[0].split("\n").forEach((part, index) => {
      if (index > 0) {
        lines.push([]);
      }
      const line = lines[lines.length - 1];
      const last = line.at(-1);
      if (last?.kind === kind) {
        last.text += part;
      } else {
        line.push({ kind, text: part });
      }
    });
  }
  return lines;
}
