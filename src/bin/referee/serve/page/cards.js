// Findings and faults, and what is said of a fault for all who share it.

import { act } from "./api.js";
import { save } from "./changes.js";
import { counted, fill, link, make, signed } from "./dom.js";
import { edit } from "./editor.js";
import { faultName, faultWith, state } from "./state.js";
import { goThrough } from "./students.js";

/** The view of faults grows by this many at a time. */
const PAGE = 100;
let listed = PAGE;

/** @param {() => string | undefined} keyOf */
export function editFault(keyOf) {
  edit(() => {
    const fault = faultWith(keyOf() ?? "");
    return (
      fault && {
        title: faultName(fault),
        hint: `This reaches everyone who has this fault: ${counted(fault.count, "student")}. With no cost, the grader's stands.`,
        fields: [
          { label: "Comment", value: fault.comment, isLong: true },
          { label: "Cost", value: String(fault.cost ?? "") },
        ],
        save: ([comment, cost]) => save({ kind: "fault", fault: fault.key, comment, cost }),
      }
    );
  });
}

/** @param {Fault} fault */
function ruling(fault) {
  const cost = fault.cost !== null && make("b", "", `Costs ${fault.cost} each. `);
  return [
    (cost || fault.comment) && make("p", "notice comment", cost, fault.comment),
    make(
      "p",
      "buttons",
      link(fault.count === 1 ? "Comment or re-price" : `Comment or re-price for all ${fault.count}`, () =>
        editFault(() => fault.key),
      ),
      link(fault.count === 1 ? "Open" : "Go through them", () => act(() => goThrough(fault.key))),
    ),
  ];
}

/**
 * @param {string} label
 * @param {string | null | undefined} text
 */
export function labelled(label, text) {
  return text ? make("div", "labelled", make("span", "quiet", label), make("pre", "", text.trimEnd())) : null;
}

/**
 * @param {Finding} finding
 * @param {number} number
 * @param {() => void} showLine
 */
export function findingCard(finding, number, showLine) {
  const fault = faultWith(finding.fault);
  const title = `${number}. ${finding.title}`;
  return make(
    "article",
    "card",
    make(
      "h4",
      "spread",
      finding.places.length > 0 ? link(title, showLine) : make("span", "", title),
      finding.isHidden && make("span", "badge", "hidden"),
      make("span", "lost", signed(-finding.lost)),
    ),
    ...finding.messages.map((message) => make("p", "", message)),
    labelled("Run with", finding.finding.arguments),
    labelled("Try", finding.finding.counterexample),
    labelled("Expected", finding.finding.expected),
    labelled("Actual", finding.finding.actual),
    finding.rule && make("details", "", make("summary", "quiet", "The rule"), make("p", "comment", finding.rule)),
    ...(fault ? ruling(fault) : []),
  );
}

/** @param {Fault} fault */
function faultCard(fault) {
  const call = fault.call ? [" for ", make("code", "", fault.call)] : [];
  const words = make("span", "words", make("b", "", fault.title), ` ${fault.message}`, ...call);
  const lost = make("span", "lost", `${signed(-fault.lost)} in all`);
  return make(
    "article",
    "card",
    make("p", "spread", make("b", "count", String(fault.count)), words, lost),
    ...ruling(fault),
  );
}

/** @param {ClassView["lapsed"][0]} ruling */
function lapsedNotice({ fault, title, comment, cost }) {
  const forget = link("Forget it", () => act(() => save({ kind: "fault", fault, comment: "", cost: "" })));
  const given = [cost !== null && `a cost of ${cost}`, comment && `the comment “${comment}”`]
    .filter(Boolean)
    .join(" and ");
  return make("p", "alarm", `Nobody now has the fault in ${title} that was given ${given}. `, forget);
}

export function drawFaults() {
  const { faults, lapsed } = state.class;
  const showMore = () => {
    listed += PAGE;
    drawFaults();
  };
  fill(
    "faults",
    make("h2", "", "What the class got wrong"),
    make(
      "p",
      "quiet",
      faults.length > 0 ? "Students share a fault when they give the same wrong answer to the same call." : "Nothing.",
    ),
    ...lapsed.map(lapsedNotice),
    ...faults.slice(0, listed).map(faultCard),
    faults.length > listed && link(`${faults.length - listed} more, which cost less`, showMore),
  );
}
