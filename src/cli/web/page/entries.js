// Adds a repayment or some income to a ledger, as the row that stands for it.

import { find } from "./dom.js";
import { withBlock } from "./work.js";

/** @import { Job } from "./job.js" */

/**
 * @param {Job} job
 * @param {HTMLElement} maker Its fields are marked with `data-field`.
 */
export function offerEntry(job, maker) {
  const fields = [...maker.querySelectorAll("input")];
  find(maker, "button").onclick = () => {
    const { who, whom, amount } = Object.fromEntries(fields.map((it) => [it.dataset.field, it.value.trim()]));
    const empty = fields.find((field) => !field.value.trim());
    if (empty) {
      empty.focus();
    } else if (addRow(job, who, whom, amount)) {
      for (const field of fields) {
        field.value = "";
      }
    }
  };
}

/**
 * A repayment is an expense for the one who is repaid. Income is a negative expense for everyone.
 * @param {Job} job
 * @param {string} who
 * @param {string | undefined} whom
 * @param {string} amount
 * @returns {boolean} Whether the table has the columns for it.
 */
function addRow(job, who, whom, amount) {
  const { "--name-column": payers, "--contribution-column": amounts, "--for-column": sharers } =
    job.reply?.taken ?? {};
  const rows = job.work.file ? job.reply?.cells : job.work.rows;
  if (!rows || payers === undefined || amounts === undefined) {
    job.result.announce("That needs a table that can be edited here, with a column of payers and one of amounts.");
    return false;
  }

  const columns = job.reply?.columns.map(({ title }) => title) ?? [];
  const headerRow = Math.max(0, rows.findIndex((row) => row[amounts]?.trim() === columns[amounts]));
  const header = [...rows[headerRow]];
  const row = header.map(() => "");
  const columnCalled = (/** @type {string} */ name) => header.push(name) - 1;
  row[payers] = who;
  row[amounts] = whom ? amount : `-${amount}`;
  if (whom) {
    row[sharers ?? columnCalled("For")] = whom;
    const described = header.findIndex((name) => /^(item|description|what|expense)$/i.test(name.trim()));
    row[described >= 0 ? described : columnCalled("Item")] = "Repayment";
  }

  const end = rows.findLastIndex((cells) => cells.join("") !== "") + 1;
  if (job.work.file) {
    job.tables.turnFileIntoGrid();
  }
  const extended = withBlock(withBlock(rows, [header], headerRow, 0), [row], end, 0);
  job.edit((work) => ({ ...work, rows: extended }));
  return true;
}
