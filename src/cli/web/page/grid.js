// Shows a job's table as a grid of cells, or the name of its file.

import { button, make } from "./dom.js";
import { withBlock, withCell } from "./work.js";

/** @import { Job } from "./job.js" */
/** @import { Work } from "./work.js" */

/** @typedef {{ row: number, column: number }} Place */

export class Grid {
  view = make("div");

  /** @param {Job} job */
  constructor(job) {
    this.job = job;
    this.view.addEventListener("keydown", (event) => this.moveBetweenRows(event));
    this.view.addEventListener("focusin", (event) => this.letTabReach(placeOf(event.target)?.row));
  }

  /** @param {Work} work */
  draw({ rows, file }) {
    if (file) {
      const size = ` ${Math.ceil(file.size / 1024).toLocaleString("en")} KiB`;
      this.view.replaceChildren(make("p", { className: "file" }, make("strong", {}, file.name), size));
      return;
    }
    const place = this.view.contains(document.activeElement) && placeOf(document.activeElement);
    const scrollTop = this.view.firstElementChild?.scrollTop ?? 0;
    const padded = withBlock(rows, [[rows[0]?.[0] ?? ""]], 0, 0);
    const lines = padded.map((cells, row) => this.line(cells, row, padded[0]));
    const scroller = make("div", { className: "scroller", tabIndex: -1 });
    scroller.append(make("table", { className: "grid" }, ...lines));
    const more = make(
      "div",
      { className: "tools" },
      button("+ Row", () => this.grow({ row: rows.length, column: 0 }), "quiet"),
      button("+ Column", () => this.grow({ row: 0, column: padded[0].length }), "quiet"),
      button("Save the table", () => this.job.saveTable(), "quiet"),
    );
    this.view.replaceChildren(scroller, more);
    scroller.scrollTop = scrollTop;
    this.letTabReach(0);
    if (place) {
      this.cell(place)?.focus();
    }
  }

  /**
   * @param {string[]} cells
   * @param {number} row
   * @param {string[]} header
   * @returns {HTMLTableRowElement}
   */
  line(cells, row, header) {
    const line = make("tr", {}, make("th", { scope: "row" }, `${row + 1}`));
    cells.forEach((value, column) => {
      const input = make("input", { value, size: 1, spellcheck: false });
      const columnName = header[column] || `Column ${column + 1}`;
      input.ariaLabel = row === 0 ? `Header of column ${column + 1}` : `${columnName}, line ${row + 1}`;
      input.dataset.cell = `${row},${column}`;
      input.oninput = () => this.job.edit((work) => withCell(work, row, column, input.value), input);
      line.append(make("td", {}, input));
    });
    if (row > 0) {
      const remove = button("×", () => this.removeRow(row), "quiet");
      remove.ariaLabel = `Remove line ${row + 1}`;
      line.append(make("td", { className: "remove" }, remove));
    }
    return line;
  }

  /**
   * Tab goes along one row and then leaves the grid. The arrows and Enter go to other rows.
   * @param {number | undefined} row
   */
  letTabReach(row) {
    if (row === undefined) {
      return;
    }
    this.view.querySelectorAll("tr").forEach((line, at) => {
      for (const control of line.querySelectorAll("input, button")) {
        control.setAttribute("tabindex", at === row ? "0" : "-1");
      }
    });
  }

  /**
   * @param {Place} place
   * @returns {HTMLInputElement | null}
   */
  cell({ row, column }) {
    return this.view.querySelector(`input[data-cell="${row},${column}"]`);
  }

  /** @param {Place} place A cell that is just outside the table. */
  grow(place) {
    this.job.edit((work) => withCell(work, place.row, place.column, ""));
    this.cell(place)?.focus();
  }

  /** @param {number} row */
  removeRow(row) {
    this.job.edit((work) => ({ ...work, rows: work.rows.toSpliced(row, 1) }));
    this.cell({ row: Math.min(row, this.job.work.rows.length - 1), column: 0 })?.focus();
  }

  /** @param {KeyboardEvent} event */
  moveBetweenRows(event) {
    const place = placeOf(event.target);
    const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
    if (!place || !step) {
      return;
    }
    event.preventDefault();
    const next = this.cell({ ...place, row: place.row + step });
    if (next) {
      next.focus();
      next.select();
    } else if (event.key === "Enter") {
      this.grow({ row: place.row + 1, column: 0 });
    }
  }

  /** @param {{ line: number | null, column: number | null }[]} questions */
  mark(questions) {
    for (const marked of this.view.querySelectorAll("[aria-invalid]")) {
      marked.ariaInvalid = null;
    }
    for (const { line, column } of questions) {
      if (line !== null || column !== null) {
        this.cell({ row: (line ?? 1) - 1, column: column ?? 0 })?.setAttribute("aria-invalid", "true");
      }
    }
  }
}

/**
 * @param {EventTarget | null} target
 * @returns {Place | null}
 */
export function placeOf(target) {
  if (!(target instanceof HTMLInputElement) || !target.dataset.cell) {
    return null;
  }
  const [row, column] = target.dataset.cell.split(",").map(Number);
  return { row, column };
}
