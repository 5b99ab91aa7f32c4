// Cells that were copied in a spreadsheet. Any other text is for the server's reader.

/** More than this is pasted as a file, since a grid of it would be slow. */
const MAX_CELLS = 3000;

/** A spreadsheet quotes a cell that holds a quote, a tab or a line break. */
const QUOTED_CELL = /(?<=^|[\t\n])"((?:[^"]|"")*)"(?=\t|\r?\n|$)/g;

/**
 * @param {string} cell
 * @returns {boolean} Whether it has digits, and no more letters than a unit or a currency has.
 */
export function looksNumeric(cell) {
  return /^\P{L}*\d\P{L}*(\p{L}{1,3})?$/u.test(cell.trim());
}

/**
 * @param {string} text
 * @returns {string[][] | null} Nothing for text with other delimiters, or too much of it.
 */
export function pastedCells(text) {
  const unquoted = text.replace(QUOTED_CELL, (_, cell) => cell.replaceAll('""', '"').replace(/\s+/g, " "));
  const block = unquoted.replace(/\r?\n$/, "").split(/\r?\n/).map((line) => line.split("\t"));
  const isDelimited = (/** @type {string[]} */ [cell]) => /[,;|]/.test(cell);
  const isCsv = !text.includes("\t") && block.every(isDelimited) && !block.flat().every(looksNumeric);
  return isCsv || block.flat().length > MAX_CELLS ? null : block;
}

/**
 * @param {string} cell
 * @returns {boolean} Whether it is a word, a year or empty.
 */
export function couldBeTitle(cell) {
  return !looksNumeric(cell) || /^(19|20)\d\d$/.test(cell.trim());
}

/**
 * @param {string[][]} block
 * @returns {boolean} Whether its first row has no number, and has a word above a column of them.
 */
export function hasHeader([first, ...others]) {
  const headsNumbers = (/** @type {string} */ cell, /** @type {number} */ column) =>
    cell.trim() !== "" && others.some((row) => looksNumeric(row[column] ?? ""));
  return !first.some(looksNumeric) && first.some(headsNumbers);
}
