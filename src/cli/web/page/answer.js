// Shows what the server sends: the answer, and the messages beside it.

import { button, make } from "./dom.js";

/** @import { Column } from "./controls.js" */

/**
 * @typedef {object} Remedy
 * @property {string} option
 * @property {string | null} value
 * @property {boolean} needsValue Whether the user has to choose one.
 * @property {boolean} isRepeatable
 * @property {string} label What its button says.
 * @property {string} setting What it sets, in words.
 * @property {{ option: string, value: string } | null} also A second option that goes with it.
 */

/**
 * @typedef {object} Message
 * @property {"note" | "warning" | "error"} severity
 * @property {string} code
 * @property {string} text
 * @property {string | null} option The option that it is about.
 * @property {boolean} isAboutTable
 * @property {number | null} line
 * @property {number | null} column
 * @property {string[] | null} row The cells on that line.
 * @property {Remedy[]} remedies
 */

/** @typedef {{ label: string, isProposed: boolean, quota: string, rows: string[][] }} Plan */

/**
 * Charts and tables are markup in which the server has escaped users' text. All else is plain text.
 * @typedef {object} Answer
 * @property {string[]} finding A few sentences that sum up the paragraphs, where those are many.
 * @property {string[][]} paragraphs
 * @property {Message[]} advice Sentences of the answer that suggest an option.
 * @property {{ label: string, svg: string }[]} charts
 * @property {string[]} tables
 * @property {Plan[]} plans
 */

/**
 * @typedef {object} Reply
 * @property {Answer} [answer] There is none after an error.
 * @property {Message[]} messages
 * @property {Column[]} columns
 * @property {Record<string, number>} taken
 * @property {string} command
 */

/**
 * A reply for a failure that the server did not describe.
 * @param {string} text
 * @param {boolean} isAboutTable
 * @returns {Reply}
 */
export function failure(text, isAboutTable = false) {
  const where = { option: null, isAboutTable, line: null, column: null, row: null };
  return {
    messages: [{ severity: "error", code: "server-failed", text, remedies: [], ...where }],
    columns: [],
    taken: {},
    command: "",
  };
}

/**
 * @param {Answer} answer
 * @param {(remedy: Remedy) => void} take
 * @returns {HTMLElement[]}
 */
export function answerParts(answer, take) {
  const paragraphs = answer.paragraphs.map((sentences) =>
    make("div", { className: "finding" }, ...sentences.map((it) => make("p", {}, it))),
  );
  paragraphs.push(...answer.advice.map((message) => messageBox(message, take)));
  const charts = answer.charts.map(({ label, svg }) =>
    make("figure", { innerHTML: svg, role: "img", ariaLabel: label, tabIndex: 0 }),
  );
  const tables = answer.tables.map((innerHTML) =>
    make("div", { className: "figures", innerHTML, role: "group", ariaLabel: "Figures", tabIndex: 0 }),
  );
  if (answer.finding.length === 0) {
    return [...charts.slice(0, 1), ...paragraphs, ...charts.slice(1), ...tables];
  }
  const finding = make("div", { className: "finding" });
  finding.append(...answer.finding.map((it) => make("p", {}, it)));
  const more = make("details", {}, make("summary", {}, "More about each plan"), ...paragraphs);
  const hasProposal = answer.plans.some((plan) => plan.isProposed);
  return [finding, ...(hasProposal ? [...tables, ...charts] : [...charts, ...tables]), more];
}

/**
 * @param {Message} message
 * @param {(remedy: Remedy) => void} take
 * @returns {HTMLElement}
 */
export function messageBox(message, take) {
  const box = make("div", { className: `message ${message.severity}` }, make("p", {}, message.text));
  if (message.severity === "error") {
    box.role = "alert";
  }
  if (message.row) {
    const cells = message.row.map((cell, at) => make(at === message.column ? "mark" : "span", {}, cell));
    box.append(make("p", { className: "row" }, ...cells));
  }
  const buttons = message.remedies.map((remedy) => button(remedy.label, () => take(remedy)));
  if (buttons.length > 0) {
    box.append(make("div", { className: "tools" }, ...buttons));
  }
  return box;
}
