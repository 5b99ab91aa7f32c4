// One job: its table, its form and its answer, and the questions to the server that join them.

import { answerParts, failure, messageBox } from "./answer.js";
import { Controls } from "./controls.js";
import { DataPanel } from "./data.js";
import { button, download, find, make } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { VERSION, loadFile, loadWork, saveFile, saveWork, whenSavedElsewhere } from "./store.js";

/** @import { Message, Plan, Remedy, Reply } from "./answer.js" */
/** @import { Setting } from "./store.js" */

/** In milliseconds: how long typing must pause before work that may be slow is asked for. */
const PAUSE_BEFORE_SLOW_WORK = 400;

/** Work that ends sooner shows no progress. */
const PATIENCE = 250;

const LARGE_FILE_BYTES = 200_000;

const UNREACHED = "Reckon does not answer. Start it again, and reload. Your work is kept.";

/** @type {Record<string, { label: string, name: string }>} */
const DOWNLOADS = {
  report: { label: "Report to print", name: "report.html" },
  csv: { label: "Figures as CSV", name: "figures.csv" },
  chart: { label: "Chart as SVG", name: "chart.svg" },
};

export class Job {
  /** The question that is under way. Asking another aborts it, so a late answer is never shown. */
  asking = new AbortController();
  timer = 0;
  /** @type {string[][] | null} */
  earlierRows = null;
  /** @type {Setting[]} */
  earlierSettings = [];

  /** @param {HTMLElement} section */
  constructor(section) {
    this.section = section;
    this.controls = new Controls(find(section, "form"), () => this.changed());
    this.data = new DataPanel(find(section, "[data-table]"), section, {
      edited: () => {
        this.controls.dropUnknownParties(this.data.rows.flat());
        this.changed();
      },
      replaced: (table) => this.replaceTable(table, this.controls.apartFromTheTable()),
      refused: (cause) => this.showMessages(failure(cause, true).messages),
    });

    this.status = make("div", { className: "status", role: "status" });
    this.messages = make("div", { className: "messages" });
    this.answer = make("div", { className: "answer" });
    find(section, "[data-answer]").append(this.status, this.messages, this.answer);

    // Work in another tab would otherwise be overwritten by the next change in this one.
    whenSavedElsewhere(section.id, () => this.open());
  }

  async open() {
    const { id } = this.section;
    const work = loadWork(id);
    this.data.rows = structuredClone((work ?? EXAMPLES[id]).rows);
    this.controls.restore((work ?? EXAMPLES[id]).settings);
    this.earlierRows = work?.earlierRows ?? null;
    this.earlierSettings = work?.earlierSettings ?? [];
    this.data.file = work?.usesFile ? await loadFile(id) : null;
    if (work?.usesFile && !this.data.file) {
      this.controls.restore(this.earlierSettings);
    }
    this.data.draw();
    this.offerTables([]);
    await this.ask();
  }

  changed() {
    saveWork(this.section.id, {
      version: VERSION,
      rows: this.data.rows,
      usesFile: this.data.file !== null,
      settings: this.controls.everything(),
      earlierRows: this.earlierRows,
      earlierSettings: this.earlierSettings,
    });
    this.asking.abort();
    this.answer.ariaBusy = "true";
    const isSlow = this.controls.asksForSlowWork() || this.data.bytes().size > LARGE_FILE_BYTES;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.ask(), isSlow ? PAUSE_BEFORE_SLOW_WORK : 0);
  }

  /**
   * The table that was typed is kept, so that this can be undone.
   * @param {string[][] | File} table
   * @param {Setting[]} settings
   */
  replaceTable(table, settings) {
    const isWorthKeeping = !this.data.isBlank() && !(this.showsExample() && this.earlierRows);
    if (!this.data.file && isWorthKeeping) {
      this.earlierRows = this.data.rows;
      this.earlierSettings = this.controls.everything();
    }
    if (table instanceof File) {
      this.data.file = table;
    } else {
      this.data.file = null;
      this.data.rows = structuredClone(table);
    }
    saveFile(this.section.id, this.data.file);
    this.controls.offerParties([]);
    this.controls.restore(settings);
    this.data.draw();
    this.data.cell(0, 0)?.focus();
    this.offerTables([]);
    this.changed();
  }

  /** @returns {boolean} */
  showsExample() {
    const { rows } = EXAMPLES[this.section.id];
    return !this.data.file && JSON.stringify(this.data.rows) === JSON.stringify(rows);
  }

  /** @param {Plan[]} plans */
  offerTables([present]) {
    const buttons = [];
    if (present && this.data.file) {
      buttons.push(button("Edit as a table", () => this.edit(present)));
    }
    const { earlierRows, earlierSettings } = this;
    if (earlierRows) {
      const undo = () => this.replaceTable(earlierRows, earlierSettings);
      buttons.push(button("Back to the earlier table", undo, "quiet"));
    }
    const { rows, settings } = EXAMPLES[this.section.id];
    buttons.push(button("Example", () => this.replaceTable(rows, settings), "quiet"));
    this.data.actions.replaceChildren(...buttons);
  }

  /** @param {Plan} plan */
  edit(plan) {
    let settings = this.controls.apartFromTheTable();
    if (plan.isProposed) {
      settings = settings.filter(({ option }) => !["--fairest-weights", "--quota"].includes(option));
      settings.push({ option: "--quota", value: plan.quota });
    }
    const options = {
      Members: "--headcount-column",
      "Plan to try": "--compare-column",
      Colour: "--colour-column",
    };
    for (const [title, option] of Object.entries(options)) {
      if (plan.rows[0].includes(title)) {
        settings.push({ option, value: title });
      }
    }
    this.replaceTable(plan.rows, settings);
  }

  async ask() {
    const reply = await this.post("page");
    if (reply && !(reply instanceof Blob)) {
      this.show(reply);
    }
  }

  /** @param {string} wanted */
  async takeAway(wanted) {
    const isAnswerDue = this.answer.ariaBusy !== null;
    const reply = await this.post(wanted);
    if (reply && isAnswerDue) {
      this.ask();
    }
    if (reply instanceof Blob) {
      download(reply, DOWNLOADS[wanted].name);
    } else if (reply) {
      this.showMessages(reply.messages);
    }
  }

  /**
   * @param {string} wanted
   * @returns {Promise<Reply | Blob | null>} Nothing if it was cancelled, or something newer was asked.
   */
  async post(wanted) {
    this.asking.abort();
    this.asking = new AbortController();
    const { signal } = this.asking;
    const options = this.controls.inForce(wanted);
    if (!this.data.file) {
      options.push({ option: "--delimiter", value: "tab" });
    }
    const form = {
      subcommand: this.section.dataset.subcommand,
      options,
      tableName: this.data.name(),
      wanted,
    };
    const body = new Blob([JSON.stringify(form), "\n", this.data.bytes()]);

    const stopProgress = this.showProgress(signal);
    const reply = await fetchReply(body, signal).catch(() => failure(UNREACHED));
    if (signal.aborted) {
      return null;
    }
    stopProgress();
    return reply;
  }

  /**
   * @param {AbortSignal} signal
   * @returns {() => void} What takes it away again.
   */
  showProgress(signal) {
    const start = performance.now();
    const time = make("span", { ariaHidden: "true" });
    const bar = make("progress", { ariaLabel: "Working" });
    const cancel = button("Cancel", () => {
      this.asking.abort();
      this.status.replaceChildren("Cancelled.", button("Try again", () => this.ask()));
    });
    const ticks = setInterval(() => {
      time.textContent = `${Math.floor((performance.now() - start) / 1000)} s`;
      if (!bar.isConnected) {
        this.status.replaceChildren("Working it out", bar, time, cancel);
      }
    }, PATIENCE);

    const stop = () => {
      clearInterval(ticks);
      this.status.replaceChildren();
    };
    this.status.replaceChildren();
    signal.addEventListener("abort", stop);
    return stop;
  }

  /** @param {Reply} reply */
  show(reply) {
    if (reply.columns.length > 0) {
      this.controls.offerColumns(reply.columns, reply.taken);
    }
    this.showMessages(reply.messages);
    this.answer.ariaBusy = null;
    const { answer } = reply;
    if (!answer) {
      // Figures from before the error would pass for those of the input as it is now.
      const cause = "There is no answer until the error is mended. Nothing that you typed is lost.";
      const show = () => find(this.section, ".message.error").scrollIntoView({ block: "center" });
      this.answer.replaceChildren(make("p", { className: "empty" }, cause, button("Show it", show)));
      return;
    }

    const [titles = [], ...voters] = answer.plans[0]?.rows ?? [];
    const votes = titles.indexOf("Votes");
    this.controls.offerParties(voters.map((row) => ({ name: row[0], votes: row[votes] })));
    this.offerTables(answer.plans);

    const aboutExample = "This example is made up. Type over it, paste your own, or open a file.";
    const proposed = answer.plans.filter((plan) => plan.isProposed);
    const edits = proposed.map((plan) => button(`Edit ${plan.label}`, () => this.edit(plan)));
    const downloads = (this.section.dataset.downloads ?? "")
      .split(" ")
      .map((wanted) => button(`↓ ${DOWNLOADS[wanted].label}`, () => this.takeAway(wanted)));
    const notes = reply.messages.filter(isPlainNote).map((note) => make("li", {}, note.text));
    this.answer.replaceChildren(
      make("p", { className: "example", hidden: !this.showsExample() }, aboutExample),
      make("div", { className: "tools take-away" }, ...downloads, ...edits),
      ...answerParts(answer, (remedy) => this.take(remedy)),
      make("ul", { className: "notes", ariaLabel: "How the table was read" }, ...notes),
      make("p", { className: "hint" }, "The same from a terminal, with the table saved:"),
      make("pre", {}, reply.command),
    );
  }

  /**
   * Puts each beside what it is about: a control, the table, or else the answer.
   * @param {Message[]} messages
   */
  showMessages(messages) {
    for (const old of this.section.querySelectorAll(".message")) {
      old.remove();
    }
    const shown = messages.filter((message) => !isPlainNote(message));
    for (const message of shown) {
      const remedies = message.remedies.filter(
        (remedy) => !remedy.needsValue || this.controls.of(remedy.option).length > 0,
      );
      const box = messageBox({ ...message, remedies }, (remedy) => this.take(remedy));
      const control = this.controls.of(message.option ?? "").at(-1)?.closest("label");
      if (control) {
        control.closest("details")?.setAttribute("open", "");
        (control.closest(".pair, .columns") ?? control).after(box);
      } else if (message.isAboutTable && message.severity === "error") {
        this.data.messages.append(box);
      } else {
        this.messages.append(box);
      }
    }
    this.data.mark(shown);
  }

  /** @param {Remedy} remedy */
  take({ option, value, needsValue, isRepeatable, setting, also }) {
    if (also) {
      this.controls.add(also, false);
    }
    const control = this.controls.of(option).at(-1);
    control?.closest("details")?.setAttribute("open", "");
    if (needsValue) {
      control?.focus();
      return;
    }
    // The button is about to go, and the focus must not go with it.
    find(this.section, ".result").focus({ preventScroll: true });
    // In a grid the number of a line would soon be that of another row.
    if (option === "--skip-lines" && value && !this.data.file) {
      this.replaceTable(this.data.without(value), this.controls.everything());
      return;
    }
    this.controls.add({ option, value, label: setting }, isRepeatable);
    this.controls.showWhatApplies();
    this.controls.drawExtras();
    this.changed();
  }
}

/**
 * @param {Message} message
 * @returns {boolean}
 */
function isPlainNote(message) {
  return message.severity === "note" && message.remedies.length === 0;
}

/**
 * @param {Blob} body
 * @param {AbortSignal} signal
 * @returns {Promise<Reply | Blob>}
 */
async function fetchReply(body, signal) {
  const response = await fetch(`/answer${location.search}`, { method: "POST", body, signal });
  if (!response.ok) {
    return failure(await response.text());
  }
  const isFile = response.headers.get("content-type") !== "application/json";
  return isFile ? response.blob() : response.json();
}
