// One job. Every change goes through `edit`, which records it, saves it, shows it and asks the server.

import { failure } from "./answer.js";
import { looksNumeric } from "./clipboard.js";
import { Controls } from "./controls.js";
import { button, download, find, make } from "./dom.js";
import { offerEntry } from "./entries.js";
import { EXAMPLES, exampleWork } from "./examples.js";
import { Grid } from "./grid.js";
import { drawParties } from "./parties.js";
import { Result } from "./result.js";
import { describe } from "./settings.js";
import { load, save, whenSavedElsewhere } from "./store.js";
import { TableTools } from "./tables.js";
import { History, isBlank, toText } from "./work.js";

/** @import { Reply } from "./answer.js" */
/** @import { Setting } from "./settings.js" */
/** @import { Work } from "./work.js" */

/** In milliseconds: how long typing must pause before the server is asked. */
const PAUSE_IN_TYPING = 150;

const UNREACHED = "Reckon does not answer. Start it again, and reload.";
const NOT_SAVED = "This work is not saved, because the browser's storage is full or turned off. It will be lost on a reload.";
const OLDER_WORK = "Your latest changes could not be saved, so this is older work.";

export class Job {
  /** The question that is under way. Asking another aborts it, so a late answer is never shown. */
  asking = new AbortController();
  /** That to the present work, once it has come. */
  reply = /** @type {Reply | null} */ (null);
  /** The table of voters in the latest answer, which stays while there is an error. */
  voters = /** @type {string[][]} */ ([]);

  /** @param {HTMLElement} section */
  constructor(section) {
    this.section = section;
    this.example = EXAMPLES[section.id];
    this.history = new History([exampleWork(this.example)]);
    this.controls = new Controls(this, find(section, "form"));
    this.grid = new Grid(this);
    this.result = new Result(this, find(section, "[data-answer]"));
    const table = find(section, "[data-table]");
    table.append(this.grid.view, this.result.tableMessages);
    this.tables = new TableTools(this, table);
    for (const maker of section.querySelectorAll("[data-entry]")) {
      offerEntry(this, /** @type {HTMLElement} */ (maker));
    }

    this.undo = button("↶ Undo", () => this.move(-1));
    this.redo = button("↷ Redo", () => this.move(1));
    this.unsaved = make("p", { className: "unsaved", role: "alert" });
    find(section, ".intro").after(make("div", { className: "tools history" }, this.undo, this.redo, this.unsaved));
    section.addEventListener("focusout", () => {
      this.history.source = null;
    });
    whenSavedElsewhere(section.id, () => this.open());
  }

  /** @returns {Work} */
  get work() {
    return this.history.present;
  }

  /** Where it is noted, for after a reload, that the latest save failed. */
  get unsavedKey() {
    return `reckon.${this.section.id}.unsaved`;
  }

  async open() {
    const saved = await load(this.section.id).catch(() => null);
    this.history = saved?.history ?? this.history;
    this.draw(null);
    if (saved?.isCancelled) {
      this.showCancelled();
    } else {
      this.ask(0);
    }
    if (sessionStorage.getItem(this.unsavedKey)) {
      this.unsaved.textContent = OLDER_WORK;
    }
  }

  /**
   * @param {(work: Work) => Work} change
   * @param {HTMLElement | null} field The one that is being typed into, if any.
   */
  edit(change, field = null) {
    this.history.push(change(this.history.steps[this.history.before(field)]), field);
    this.changed(field);
  }

  /**
   * @param {Setting[]} settings
   * @param {HTMLElement | null} field
   */
  setSettings(settings, field = null) {
    this.edit((work) => ({ ...work, settings }), field);
  }

  /** @param {number} steps Back to undo, or forward to redo. */
  move(steps) {
    if (this.history.steps[this.history.at + steps]) {
      this.history = new History(this.history.steps, this.history.at + steps);
      this.changed(null);
    }
  }

  /** @param {HTMLElement | null} field */
  changed(field) {
    this.save(false);
    this.draw(field);
    this.ask(field ? PAUSE_IN_TYPING : 0);
  }

  /** @param {boolean} isCancelled */
  async save(isCancelled) {
    const { id } = this.section;
    try {
      // The files of earlier steps may be what takes the room.
      await save(id, { history: this.history, isCancelled }).catch(() =>
        save(id, { history: new History([this.work]), isCancelled }),
      );
      this.unsaved.textContent = "";
      sessionStorage.removeItem(this.unsavedKey);
    } catch {
      this.unsaved.textContent = NOT_SAVED;
      sessionStorage.setItem(this.unsavedKey, "true");
    }
  }

  /** @param {HTMLElement | null} field */
  draw(field) {
    const { work, history } = this;
    if (!this.grid.view.contains(field)) {
      this.grid.draw(work);
    }
    this.controls.draw(work.settings, field);
    this.undo.disabled = history.at === 0;
    this.redo.disabled = history.at === history.steps.length - 1;
    this.reply = null;
    this.result.showChoices();
    this.drawWhatTheReplyGives();
  }

  drawWhatTheReplyGives() {
    this.tables.editFile.hidden = !this.work.file || !this.reply?.cells;
    if (this.section.querySelector("[data-picks]")) {
      drawParties(this);
    }
  }

  /**
   * @param {Setting} setting
   * @returns {HTMLElement} The setting in words, with a button that takes it away.
   */
  removable(setting) {
    const cross = button("×", () => this.setSettings(this.work.settings.filter((it) => it !== setting)));
    cross.ariaLabel = `Remove: ${describe(setting)}`;
    const chip = make("span", { className: "setting" }, describe(setting), cross);
    chip.classList.toggle("outdated", this.result.outdated().includes(setting));
    return chip;
  }

  /** @returns {string} */
  get tableName() {
    return this.work.file?.name ?? `${this.section.dataset.name}-table.csv`;
  }

  /** For Excel, which needs the byte order mark, and would run a cell that looks like a formula. */
  saveTable() {
    const defused = (/** @type {string} */ cell) =>
      /^\s*[=@＝＋－＠]/.test(cell) || (/^\s*[+-]./.test(cell) && !looksNumeric(cell)) ? `'${cell}` : cell;
    download(`\uFEFF${toText(this.work.rows.map((row) => row.map(defused)), ",")}`, this.tableName);
  }

  /** @param {number} pause In milliseconds. */
  async ask(pause) {
    this.asking.abort();
    this.asking = new AbortController();
    const { signal } = this.asking;
    const { work } = this;
    const lacking = this.controls.all.find((control) => control.required && !control.value.trim());
    if (isBlank(work) || lacking) {
      this.voters = [];
      this.controls.offerColumns([], {});
      this.drawWhatTheReplyGives();
      this.result.showEmpty(isBlank(work) ? "Type or paste a table, or open a file." : `${lacking?.title}`);
      return;
    }

    const options = this.controls.inForce(work.settings);
    if (!work.file) {
      // Commas between the cells would tell the reader that "1,200" has no decimal comma.
      options.push({ option: "--delimiter", value: "tab" });
    }
    const form = { subcommand: this.section.dataset.subcommand, options, tableName: this.tableName };
    const body = new Blob([JSON.stringify(form), "\n", work.file ?? toText(work.rows, "\t")]);
    this.result.showProgress(signal, () => this.cancel());
    await new Promise((resolve) => setTimeout(resolve, pause));
    const reply = await post(body, signal).catch(() => failure(UNREACHED));
    if (signal.aborted) {
      return;
    }

    this.asking.abort();
    this.reply = reply;
    this.voters = reply.answer?.plans[0]?.rows ?? this.voters;
    if (reply.columns.length > 0) {
      this.controls.offerColumns(reply.columns, reply.taken);
    }
    this.result.show(reply);
    this.drawWhatTheReplyGives();
  }

  cancel() {
    this.save(true);
    this.showCancelled();
  }

  showCancelled() {
    this.asking.abort();
    this.result.showEmpty("Cancelled.", button("Try again", () => this.changed(null)));
  }
}

/**
 * @param {Blob} body
 * @param {AbortSignal} signal
 * @returns {Promise<Reply>}
 */
async function post(body, signal) {
  // The address may hold the page's key.
  const response = await fetch(`/answer${location.search}`, { method: "POST", body, signal });
  return response.ok ? response.json() : failure(await response.text());
}
