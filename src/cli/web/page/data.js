// A job's table: typed or pasted into a grid, or a file. Either goes to the server as it is.

import { button, download, make } from "./dom.js";

/** The same limit as in routes.rs. */
const MOST_FILE_BYTES = 128 * 1024 * 1024;

/** More than this is pasted as a file, since a grid of it would be slow. */
const MOST_PASTED_CELLS = 3000;

const GRID_NAME = "table.tsv";

/**
 * @typedef {object} Listener
 * @property {() => void} edited A cell has changed.
 * @property {(table: string[][] | File) => void} replaced The user has brought another table.
 * @property {(cause: string) => void} refused
 */

export class DataPanel {
  /** @type {string[][]} */
  rows = [];
  /** @type {File | null} */
  file = null;

  /**
   * @param {HTMLElement} place
   * @param {HTMLElement} dropZone
   * @param {Listener} listener
   */
  constructor(place, dropZone, listener) {
    this.listener = listener;
    this.view = make("div");
    this.actions = make("span", { className: "actions" });
    this.messages = make("div", { className: "messages" });

    const chooser = make("input", { type: "file", hidden: true });
    chooser.onchange = () => {
      this.take(chooser.files?.[0]);
      chooser.value = "";
    };
    const open = button("Open a file", () => chooser.click());
    const clear = button("Clear", () => listener.replaced([this.rows[0], [], [], []]), "quiet");
    const tools = make("div", { className: "tools" }, open, clear, this.actions, chooser);
    const hint = "You can also paste from a spreadsheet, or drop a file here: CSV, Excel and more.";
    place.append(this.view, this.messages, tools, make("p", { className: "hint" }, hint));

    this.view.addEventListener("keydown", (event) => this.moveBetweenRows(event));
    dropZone.addEventListener("paste", (event) => this.paste(event));
    dropZone.addEventListener("dragover", (event) => {
      event.preventDefault();
      place.classList.add("dragged-over");
    });
    dropZone.addEventListener("dragleave", () => place.classList.remove("dragged-over"));
    dropZone.addEventListener("drop", (event) => {
      event.preventDefault();
      place.classList.remove("dragged-over");
      this.take(event.dataTransfer?.files[0]);
    });
  }

  /** @returns {string} What the table is called in the command. */
  name() {
    return this.file?.name ?? GRID_NAME;
  }

  /** @returns {Blob} A grid is text with tabs, in which row N is line N. */
  bytes() {
    const quote = (/** @type {string} */ cell) =>
      cell.includes('"') ? `"${cell.replaceAll('"', '""')}"` : cell;
    return this.file ?? new Blob(this.rows.map((row) => `${row.map(quote).join("\t")}\n`));
  }

  /** @param {File | undefined} file */
  async take(file) {
    if (!file) {
      return;
    }
    if (file.size > MOST_FILE_BYTES) {
      this.listener.refused(`${file.name} is past the page's limit of 128 MiB.`);
      return;
    }
    try {
      // A browser refuses to read a file again once it has changed on disk, so this is a copy.
      this.listener.replaced(new File([await file.arrayBuffer()], file.name));
    } catch {
      this.listener.refused(`${file.name} cannot be read.`);
    }
  }

  draw() {
    if (this.file) {
      const size = `${Math.ceil(this.file.size / 1024).toLocaleString("en")} KiB`;
      const name = make("strong", {}, this.file.name);
      this.view.replaceChildren(make("p", { className: "file" }, name, ` ${size}`));
      return;
    }
    const width = Math.max(1, ...this.rows.map((row) => row.length));
    this.rows = this.rows.map((row) => Array.from({ length: width }, (_, at) => row[at] ?? ""));
    const grid = make("table", { className: "grid" }, ...this.rows.map((_, at) => this.line(at)));
    const more = make(
      "div",
      { className: "tools" },
      button("+ Row", () => this.addRow(), "quiet"),
      button("+ Column", () => this.addColumn(), "quiet"),
      button("Save the table", () => download(this.bytes(), GRID_NAME), "quiet"),
    );
    this.view.replaceChildren(make("div", { className: "scroller" }, grid), more);
  }

  /**
   * @param {number} row
   * @returns {HTMLTableRowElement}
   */
  line(row) {
    const line = make("tr", {}, make("th", { scope: "row" }, `${row + 1}`));
    this.rows[row].forEach((value, column) => {
      const input = make("input", { value, size: 1, spellcheck: false });
      input.ariaLabel =
        row === 0 ? `Title of column ${column + 1}` : `${this.rows[0][column]}, line ${row + 1}`;
      input.dataset.cell = `${row},${column}`;
      input.oninput = () => {
        this.rows[row][column] = input.value;
        this.listener.edited();
      };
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
   * @param {number} row
   * @param {number} column
   * @returns {HTMLInputElement | null}
   */
  cell(row, column) {
    return this.view.querySelector(`input[data-cell="${row},${column}"]`);
  }

  addRow() {
    this.rows.push([]);
    this.draw();
    this.cell(this.rows.length - 1, 0)?.focus();
  }

  addColumn() {
    this.rows[0].push("");
    this.draw();
    this.cell(0, this.rows[0].length - 1)?.focus();
  }

  /** @param {number} row */
  removeRow(row) {
    this.rows.splice(row, 1);
    this.draw();
    this.cell(Math.min(row, this.rows.length - 1), 0)?.focus();
    this.listener.edited();
  }

  /**
   * @param {string} lines As a remedy gives them: "7", "2,5" or "9-".
   * @returns {string[][]} The rows but for those.
   */
  without(lines) {
    const ranges = lines.split(",").map((range) => range.split("-"));
    const isListed = (/** @type {number} */ line) =>
      ranges.some(([first, last = first]) => line >= Number(first) && line <= Number(last || line));
    return this.rows.filter((_, at) => !isListed(at + 1));
  }

  /** @returns {boolean} Whether there is nothing below the titles. */
  isBlank() {
    return this.rows.slice(1).flat().join("") === "";
  }

  /** @param {KeyboardEvent} event */
  moveBetweenRows(event) {
    const place = placeOf(event.target);
    const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
    if (!place || !step) {
      return;
    }
    event.preventDefault();
    const next = this.cell(place.row + step, place.column);
    if (next) {
      next.focus();
      next.select();
    } else if (event.key === "Enter") {
      this.addRow();
    }
  }

  /**
   * One cell is pasted as any text is. Several fill the grid from the cell that has the cursor, or
   * replace it if that is the first or there is none.
   * @param {ClipboardEvent} event
   */
  paste(event) {
    const place = placeOf(event.target);
    const isOtherField = !place && event.target instanceof HTMLInputElement;
    const text = event.clipboardData?.getData("text/plain").replace(/\r?\n$/, "") ?? "";
    if (isOtherField || !/[\t\n]/.test(text)) {
      return;
    }
    event.preventDefault();

    const block = text.split(/\r?\n/).map((line) => line.split("\t"));
    const isWhole = !place || (place.row === 0 && place.column === 0);
    // Quotes and other delimiters are for the server's reader.
    const isPlain = !/(^|\t)"/m.test(text) && (text.includes("\t") || !/[,;|]/.test(text));
    if (block.flat().length > MOST_PASTED_CELLS || (!isPlain && (isWhole || text.includes('"')))) {
      this.take(new File([text], "pasted.txt"));
    } else if (isWhole || (place.column === 0 && block[0].length >= this.rows[0].length)) {
      // Whole rows replace all from there down, so that nothing of the example is left among them.
      this.listener.replaced([...this.rows.slice(0, place?.row ?? 0), ...block]);
    } else {
      block.forEach((cells, down) => {
        this.rows[place.row + down] ??= [];
        cells.forEach((cell, across) => {
          this.rows[place.row + down][place.column + across] = cell;
        });
      });
      this.draw();
      this.cell(place.row, place.column)?.focus();
      this.listener.edited();
    }
  }

  /** @param {{ line: number | null, column: number | null }[]} doubts */
  mark(doubts) {
    for (const marked of this.view.querySelectorAll("[aria-invalid]")) {
      marked.ariaInvalid = null;
    }
    for (const { line, column } of doubts) {
      const cell = line === null ? null : this.cell(line - 1, column ?? 0);
      if (cell) {
        cell.ariaInvalid = "true";
      }
    }
  }
}

/**
 * @param {EventTarget | null} target
 * @returns {{ row: number, column: number } | null}
 */
function placeOf(target) {
  if (!(target instanceof HTMLInputElement) || !target.dataset.cell) {
    return null;
  }
  const [row, column] = target.dataset.cell.split(",").map(Number);
  return { row, column };
}
