// A job's work is one value, which is never changed in place. Each function here gives a new one.

import { renamed } from "./settings.js";

/** @import { Setting } from "./settings.js" */

/**
 * @typedef {object} Work
 * @property {string[][]} rows The typed table, in which row N is line N. It is empty beside a file.
 * @property {File | null} file
 * @property {Setting[]} settings
 */

const MAX_STEPS = 100;

/** Every value that a job's work has had, and which of them it has now. */
export class History {
  /** What made the latest step. Further changes from it join that step, as keystrokes do. */
  source = /** @type {unknown} */ (null);

  /**
   * @param {Work[]} steps
   * @param {number} at
   */
  constructor(steps, at = steps.length - 1) {
    this.steps = steps;
    this.at = at;
  }

  /** @returns {Work} */
  get present() {
    return this.steps[this.at];
  }

  /**
   * @param {unknown} source
   * @returns {number} The step that a change from this source follows.
   */
  before(source) {
    return source && source === this.source ? this.at - 1 : this.at;
  }

  /**
   * @param {Work} work
   * @param {unknown} source
   */
  push(work, source) {
    this.steps = [...this.steps.slice(0, this.before(source) + 1), work].slice(-MAX_STEPS);
    this.at = this.steps.length - 1;
    this.source = source;
  }
}

/**
 * @param {Work} work
 * @param {number} row
 * @param {number} column
 * @param {string} text
 * @returns {Work}
 */
export function withCell(work, row, column, text) {
  return withRows(work, withBlock(work.rows, [[text]], row, column));
}

/**
 * The work with its cells overwritten. Choices follow a column or a party that this renames.
 * @param {Work} work
 * @param {string[][]} rows
 * @returns {Work}
 */
export function withRows(work, rows) {
  const [earlier, later] = [cellsOf(work.rows), cellsOf(rows)];
  let { settings } = work;
  work.rows.forEach((cells, row) => {
    cells.forEach((cell, column) => {
      const [before, after] = [cell.trim(), rows[row]?.[column]?.trim()];
      // A column with no header goes by its number, which a figure below must not be taken for.
      const isName = row === 0 || !/^\d+$/.test(before);
      if (isName && after && !later.has(before) && !earlier.has(after)) {
        settings = settings.map((setting) => renamed(setting, before, after));
      }
    });
  });
  return { ...work, rows, settings };
}

/**
 * @param {string[][]} rows
 * @returns {Set<string>}
 */
export function cellsOf(rows) {
  return new Set(rows.flat().map((cell) => cell.trim()));
}

/**
 * Overwrites the cells under the block, and makes the table larger if it must.
 * @param {string[][]} rows
 * @param {string[][]} block
 * @param {number} top
 * @param {number} left
 * @returns {string[][]}
 */
export function withBlock(rows, block, top, left) {
  const width = Math.max(...rows.map((row) => row.length), ...block.map((row) => left + row.length));
  const cell = (/** @type {number} */ row, /** @type {number} */ column) =>
    block[row - top]?.[column - left] ?? rows[row]?.[column] ?? "";
  return Array.from({ length: Math.max(rows.length, top + block.length) }, (_, row) =>
    Array.from({ length: width }, (_, column) => cell(row, column)),
  );
}

/**
 * @param {string[][]} rows
 * @param {string} lines As a suggestion gives them: "7", "2,5" or "9-".
 * @returns {string[][]}
 */
export function withoutLines(rows, lines) {
  const ranges = lines.split(",").map((range) => range.split("-"));
  const isListed = (/** @type {number} */ line) =>
    ranges.some(([first, last = first]) => line >= Number(first) && line <= Number(last || line));
  return rows.filter((_, at) => !isListed(at + 1));
}

/**
 * @param {Work} work
 * @returns {boolean} Whether there is nothing below the header.
 */
export function isBlank({ rows, file }) {
  return !file && rows.slice(1).flat().join("").trim() === "";
}

/**
 * @param {string[][]} rows
 * @param {"," | "\t"} delimiter
 * @returns {string}
 */
export function toText(rows, delimiter) {
  const field = (/** @type {string} */ cell) =>
    cell.includes('"') || cell.includes(delimiter) ? `"${cell.replaceAll('"', '""')}"` : cell;
  return rows.map((row) => `${row.map(field).join(delimiter)}\r\n`).join("");
}
