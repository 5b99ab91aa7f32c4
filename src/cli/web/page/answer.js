// What the server sends, and the elements that show it.

import { button, make } from "./dom.js";

/** @import { Column } from "./controls.js" */

/**
 * @typedef {object} Suggestion
 * @property {string} option
 * @property {string | null} value
 * @property {boolean} needsValue Whether the user has to choose one.
 * @property {boolean} isRepeatable
 * @property {string} label What its button says.
 * @property {{ option: string, value: string } | null} also A second option that goes with it.
 */

/**
 * @typedef {object} Message
 * @property {"note" | "warning" | "error"} severity
 * @property {string} text
 * @property {string | null} option The option that it is about.
 * @property {boolean} isAboutTable
 * @property {number | null} line
 * @property {number | null} column
 * @property {string[] | null} row The cells on that line.
 * @property {Suggestion[]} suggestions
 */

/** @typedef {{ label: string, isProposed: boolean, quota: string, rows: string[][] }} Plan */

/**
 * A table or a chart comes as markup for two widths, in which the server has escaped users' text.
 * @typedef {{ kind: "sentences", sentences: string[] }
 *   | { kind: "advice", message: Message }
 *   | { kind: "table" | "chart", label: string, wide: string, narrow: string }} Part
 */

/**
 * @typedef {object} Answer
 * @property {Part[]} parts
 * @property {Part[]} details What a reader may skip.
 * @property {{ label: string, name: string, text: string }[]} files
 * @property {Plan[]} plans
 */

/**
 * @typedef {object} Reply
 * @property {Answer} [answer] There is none after an error.
 * @property {Message[]} messages
 * @property {Column[]} columns
 * @property {Record<string, number>} taken
 * @property {string[][] | null} cells Those of a table that is small enough to edit.
 * @property {string} command
 */

/**
 * A reply for a failure that the server did not describe.
 * @param {string} text
 * @returns {Reply}
 */
export function failure(text) {
  const nowhere = { option: null, isAboutTable: false, line: null, column: null, row: null };
  /** @type {Message} */
  const message = { severity: "error", text, suggestions: [], ...nowhere };
  return { messages: [message], columns: [], taken: {}, cells: null, command: "" };
}

/**
 * @param {Answer} answer
 * @param {(message: Message) => HTMLElement} box
 * @param {(text: string, name: string) => void} save
 * @returns {HTMLElement[]}
 */
export function answerParts({ parts, details }, box, save) {
  let charts = 0;
  const show = (/** @type {Part} */ part) => {
    if (part.kind === "sentences") {
      return make("div", { className: "finding" }, ...part.sentences.map((it) => make("p", {}, it)));
    }
    if (part.kind === "advice") {
      return box(part.message);
    }
    const role = part.kind === "chart" ? "img" : "group";
    const sizes = Object.entries({ wide: part.wide, narrow: part.narrow }).map(([className, innerHTML]) =>
      make("div", { className, innerHTML, role, ariaLabel: part.label }),
    );
    if (part.kind === "table") {
      return make("div", { className: "figures" }, ...sizes);
    }
    charts += 1;
    const name = `chart-${charts}.svg`;
    return make("figure", {}, ...sizes, button("↓ This chart as SVG", () => save(part.wide, name)));
  };
  const summary = make("summary", {}, "More about each plan");
  return [...parts.map(show), make("details", { hidden: !details.length }, summary, ...details.map(show))];
}

/**
 * @param {Message} message
 * @param {HTMLElement[]} offers
 * @returns {HTMLElement}
 */
export function messageBox({ severity, text, row, column }, offers) {
  const box = make("div", { className: `message ${severity}` }, make("p", {}, text));
  if (severity === "error") {
    box.role = "alert";
  }
  if (row) {
    box.append(make("p", { className: "row" }, ...row.map((cell, at) => make(at === column ? "mark" : "span", {}, cell))));
  }
  box.append(make("div", { className: "tools", hidden: !offers.length }, ...offers));
  return box;
}
