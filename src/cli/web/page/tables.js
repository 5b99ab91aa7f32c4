// The ways in which a job gets another table: a file, a paste, a plan, the example, or none.

import { couldBeTitle, hasHeader, pastedCells } from "./clipboard.js";
import { button, make } from "./dom.js";
import { exampleRowsIn, exampleWork } from "./examples.js";
import { placeOf } from "./grid.js";
import { columnOf, describe, isSame } from "./settings.js";
import { isBlank, withBlock, withRows } from "./work.js";

/** @import { Plan } from "./answer.js" */
/** @import { Place } from "./grid.js" */
/** @import { Job } from "./job.js" */
/** @import { Setting } from "./settings.js" */

/** The same limit as in routes.rs. */
const MAX_FILE_BYTES = 128 * 1024 * 1024;

/** How to get a file's cells out of it. They mean nothing for a grid. */
const FILE_OPTIONS = ["--sheet", "--encoding", "--delimiter", "--hidden-rows"];

export class TableTools {
  /**
   * @param {Job} job
   * @param {HTMLElement} place
   */
  constructor(job, place) {
    this.job = job;
    const chooser = make("input", { type: "file", hidden: true });
    chooser.onchange = () => {
      this.openFile(chooser.files?.[0]);
      chooser.value = "";
    };
    this.editFile = button("Edit as a table", () => this.turnFileIntoGrid());
    const tools = [
      button("Open a file", () => chooser.click()),
      this.editFile,
      button("Clear", () => this.clear(), "quiet"),
      button("Example", () => job.edit(() => exampleWork(job.example)), "quiet"),
    ];
    const hint = "You can also paste from a spreadsheet, or drop a file here: CSV, Excel and more.";
    place.append(make("div", { className: "tools" }, ...tools, chooser));
    place.append(make("p", { className: "hint" }, hint));

    const { section } = job;
    section.addEventListener("dragover", (event) => {
      event.preventDefault();
      place.classList.add("dragged-over");
    });
    section.addEventListener("dragleave", () => place.classList.remove("dragged-over"));
    section.addEventListener("drop", (event) => {
      event.preventDefault();
      place.classList.remove("dragged-over");
      this.openFile(event.dataTransfer?.files[0]);
    });
  }

  /** @returns {boolean} Whether most of the table is still the example. */
  showsExample() {
    const { work, example } = this.job;
    return 2 * exampleRowsIn(work.rows, example) > work.rows.length - 1 && !work.file;
  }

  /**
   * Choices of columns and parties carry over, and those made for the old table alone do not.
   * @param {string[][]} rows
   * @param {File | null} file
   */
  replace(rows, file) {
    const { job } = this;
    const isBound = (/** @type {Setting} */ it) => columnOf(it) !== null || it.names !== undefined;
    const isExamples = (/** @type {Setting} */ it) =>
      isBound(it) || job.example.settings.some((other) => isSame(it, other));
    const own = job.work.settings.filter((it) => !this.showsExample() || !isExamples(it));
    const dropped = own.filter((it) => !isBound(it) && !job.controls.suitsAnyTable(it.option));
    job.edit(() => ({ rows, file, settings: own.filter((it) => !dropped.includes(it)) }));

    if (dropped.length > 0) {
      const restore = () => job.setSettings([...job.work.settings, ...dropped]);
      const text = `These choices were for the previous table, and no longer apply: ${dropped.map(describe).join("; ")}.`;
      job.result.announce(text, button("Use them again", restore));
    }
  }

  /** @returns {string[]} That of the next table, unless it brings its own. */
  header() {
    const { work, example } = this.job;
    return work.rows[0]?.join("") && !this.showsExample() ? work.rows[0] : example.header;
  }

  clear() {
    this.replace(withBlock([this.header()], [[""]], 3, 0), null);
    this.job.grid.cell({ row: 1, column: 0 })?.focus();
  }

  /** @param {File | undefined} file */
  async openFile(file) {
    if (!file) {
      return;
    }
    if (file.size > MAX_FILE_BYTES) {
      this.job.result.announce(`${file.name} is past the page's limit of 128 MiB.`);
      return;
    }
    // A browser refuses to read a file again once it has changed on disk, so this is a copy.
    const bytes = await file.arrayBuffer().catch(() => null);
    if (bytes) {
      this.replace([], new File([bytes], file.name));
    } else {
      this.job.result.announce(`${file.name} cannot be read.`);
    }
  }

  /** @param {ClipboardEvent} event */
  paste(event) {
    const place = placeOf(event.target);
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const isOtherField = !place && event.target instanceof HTMLInputElement;
    if (isOtherField || !/[\t\n]/.test(text.trimEnd())) {
      return;
    }
    event.preventDefault();

    const block = pastedCells(text);
    if (block) {
      this.pasteCells(block, place);
    } else {
      this.openFile(new File([text], "pasted.txt"));
    }
  }

  /**
   * Cells overwrite those from the cursor on, as in a spreadsheet, once the example has gone. A table
   * with a header of its own that is pasted at the top replaces the whole table.
   * @param {string[][]} block
   * @param {Place | null} place
   */
  pasteCells(block, place) {
    const { work } = this.job;
    const { row, column } = place ?? { row: 1, column: 0 };
    const startsAfresh = !place || this.showsExample();
    const isHeaded = hasHeader(block) || (row === 0 && block.length > 1 && block[0].every(couldBeTitle));
    const firstRow = isHeaded ? 0 : 1;
    const isOneColumn = block[0].length === 1;
    const isOneOfSeveral = isOneColumn && work.rows.some((cells) => cells.slice(1).join("") !== "");

    if (isHeaded && !isOneOfSeveral && (startsAfresh || (column === 0 && row <= 1))) {
      this.replace(block, null);
    } else if (startsAfresh) {
      // Under a header of another width, there is no telling which column is which.
      const header = this.header();
      const fits = isOneColumn || column + block[0].length === header.length;
      this.replace(withBlock([fits ? header : []], block, firstRow, column), null);
    } else {
      const top = row === 1 || (row === 0 && isBlank(work)) ? firstRow : row;
      this.job.edit(() => withRows(work, withBlock(work.rows, block, top, column)));
    }
  }

  turnFileIntoGrid() {
    const rows = this.job.reply?.cells ?? [];
    const settings = this.job.work.settings.filter(({ option }) => !FILE_OPTIONS.includes(option));
    this.job.edit(() => ({ rows, file: null, settings }));
  }

  /** @param {Plan} plan One that a search found. */
  editPlan({ rows, quota }) {
    const { job } = this;
    const stays = (/** @type {Setting} */ it) =>
      columnOf(it) === null &&
      !["--fairest-weights", "--quota"].includes(it.option) &&
      (job.controls.suitsAnyTable(it.option) || ["--title", "--note"].includes(it.option));
    const settings = [...job.work.settings.filter(stays), { option: "--quota", value: quota }];
    const columns = { "--headcount-column": "Members", "--compare-column": "Plan to try" };
    for (const [option, value] of Object.entries(columns)) {
      if (rows[0].includes(value)) {
        settings.push({ option, value });
      }
    }
    job.edit(() => ({ rows, file: null, settings }));
  }
}
