// A job's result: the choices in force, the progress, and the server's answer or questions.

import { answerParts, failure, messageBox } from "./answer.js";
import { columnOptions } from "./controls.js";
import { button, download, find, make } from "./dom.js";
import { exampleRowsIn } from "./examples.js";
import { OPTIONS, columnOf, describe, withSetting } from "./settings.js";
import { cellsOf, withoutLines } from "./work.js";

/** @import { Answer, Message, Reply, Suggestion } from "./answer.js" */
/** @import { Job } from "./job.js" */
/** @import { Setting } from "./settings.js" */

/** In milliseconds. Work that ends sooner shows no progress. */
const PATIENCE = 250;

export class Result {
  choices = make("div", { className: "choices" });
  status = make("div", { className: "status", role: "status" });
  messages = make("div", { className: "messages" });
  /** These stand below the table. */
  tableMessages = make("div", { className: "messages" });
  answer = make("div", { className: "answer" });

  /**
   * @param {Job} job
   * @param {HTMLElement} place
   */
  constructor(job, place) {
    this.job = job;
    place.append(this.status, this.choices, this.messages, this.answer);
  }

  showChoices() {
    const { controls, work } = this.job;
    const hidden = controls.outOfSight(work.settings).filter((it) => !it.names);
    this.choices.replaceChildren(...hidden.map((it) => this.job.removable(it)));
  }

  /**
   * Says something that holds until the next change.
   * @param {(string | Node)[]} contents
   */
  announce(...contents) {
    this.choices.append(make("p", { className: "notice", role: "alert" }, ...contents));
  }

  /** @param {(string | Node)[]} contents */
  showEmpty(...contents) {
    this.showMessages([]);
    this.answer.ariaBusy = null;
    this.answer.replaceChildren(make("p", { className: "empty" }, ...contents));
  }

  /**
   * @param {AbortSignal} ended
   * @param {() => void} cancel
   */
  showProgress(ended, cancel) {
    const start = performance.now();
    const time = make("span", { ariaHidden: "true" });
    const bar = make("progress", { ariaLabel: "Working" });
    const ticks = setInterval(() => {
      time.textContent = `${Math.floor((performance.now() - start) / 1000)} s`;
      if (!bar.isConnected) {
        this.status.replaceChildren("Working it out", bar, time, button("Cancel", cancel));
      }
    }, PATIENCE);
    this.answer.ariaBusy = "true";
    ended.addEventListener("abort", () => {
      clearInterval(ticks);
      this.status.replaceChildren();
    });
  }

  /** @returns {Setting[]} Those that stand in the way, and name a column or a party that is gone. */
  outdated() {
    const { reply, work } = this.job;
    if (!reply || reply.answer) {
      return [];
    }
    const columns = reply.columns.flatMap(({ title, value }) => [title.toLowerCase(), value]);
    const rows = work.file ? reply.cells : work.rows;
    const cells = rows && cellsOf(rows);
    const outdated = work.settings.filter((setting) => {
      const column = columns.length > 0 && columnOf(setting);
      return column ? !columns.includes(column.toLowerCase()) : setting.names?.some((it) => cells?.has(it) === false);
    });
    return outdated.some((it) => reply.messages.some(({ option }) => option === it.option)) ? outdated : [];
  }

  /** @param {Reply} reply */
  show(reply) {
    const { job } = this;
    const outdated = this.outdated();
    if (outdated.length > 0) {
      const text = `The table no longer has what these choices name: ${outdated.map(describe).join("; ")}.`;
      const remove = () => job.setSettings(job.work.settings.filter((it) => !outdated.includes(it)));
      this.showEmpty("There is no answer until those choices are changed or removed.");
      this.messages.append(messageBox(failure(text).messages[0], [button("Remove them", remove)]));
    } else if (reply.answer) {
      this.showMessages(reply.messages);
      this.showAnswer(reply.answer, reply);
    } else {
      // Figures from before the error would pass for those of the input as it is now.
      const show = () => find(job.section, ".message.error").scrollIntoView({ block: "center" });
      this.showEmpty("There is no answer yet: Reckon has a question.", button("Show it", show));
      this.showMessages(reply.messages);
    }
  }

  /**
   * @param {Answer} answer
   * @param {Reply} reply
   */
  showAnswer(answer, { messages, command }) {
    const { job } = this;
    const save = (/** @type {string} */ text, /** @type {string} */ name) =>
      download(text, `${job.section.dataset.name}-${name}`);
    const tools = answer.files.map(({ label, name, text }) => button(`↓ ${label}`, () => save(text, name)));
    for (const plan of answer.plans.filter(({ isProposed }) => isProposed)) {
      tools.push(button(`Edit ${plan.label}`, () => job.tables.editPlan(plan)));
    }
    const [limit] = job.controls.of("--max-work");
    const longer = limit?.querySelector(":checked + option")?.getAttribute("value");
    if (longer && !limit.matches(":disabled")) {
      const setting = { option: limit.name, value: longer };
      tools.push(button("Search for longer", () => job.setSettings(withSetting(job.work.settings, setting, false))));
    }

    const madeUp = exampleRowsIn(job.work.rows, job.example);
    const aboutExample = job.tables.showsExample()
      ? "This example is made up. Type over it, paste your own, or open a file."
      : `The table still has rows of the made-up example: ${madeUp}.`;
    const notes = messages.filter(isPlainNote).map((note) => make("li", {}, note.text));
    this.answer.ariaBusy = null;
    this.answer.replaceChildren(
      make("p", { className: "example" }, madeUp > 0 ? aboutExample : ""),
      make("div", { className: "tools take-away" }, ...tools),
      ...answerParts(answer, (message) => this.box(message), save),
      make("ul", { className: "notes", ariaLabel: "How the table was read" }, ...notes),
      make("p", { className: "hint" }, "The same from a terminal, with the table saved:"),
      // A grid is sent with tabs, and saved with commas.
      make("pre", {}, job.work.file ? command : command.replace("--delimiter tab", "--delimiter comma")),
    );
  }

  /**
   * Puts each beside what it is about: the table, a control, or else the answer.
   * @param {Message[]} messages
   */
  showMessages(messages) {
    for (const old of this.job.section.querySelectorAll(".message")) {
      old.remove();
    }
    const shown = messages.filter((message) => !isPlainNote(message));
    for (const message of shown) {
      const control = this.job.controls.of(message.option ?? "").at(-1)?.closest("label");
      if (control && !control.closest("[hidden]")) {
        control.closest("details")?.setAttribute("open", "");
        (control.closest(".pair, .columns") ?? control).after(this.box(message));
      } else if (message.isAboutTable && message.severity === "error") {
        this.tableMessages.append(this.box(message));
      } else {
        this.messages.append(this.box(message));
      }
    }
    this.job.grid.mark(shown.filter(({ severity }) => severity === "error"));
  }

  /**
   * @param {Message} message
   * @returns {HTMLElement}
   */
  box(message) {
    return messageBox(message, message.suggestions.map((it) => this.offer(it)));
  }

  /**
   * @param {Suggestion} suggestion
   * @returns {HTMLElement} A button, after a field if the user has to choose the value.
   */
  offer(suggestion) {
    if (!suggestion.needsValue) {
      return button(suggestion.label, () => this.take(suggestion));
    }
    const { label: ariaLabel, takesColumn } = OPTIONS[suggestion.option];
    const field = takesColumn
      ? make("select", { ariaLabel }, new Option(ariaLabel, ""), ...columnOptions(this.job.reply?.columns ?? []))
      : make("input", { ariaLabel, placeholder: ariaLabel, value: suggestion.value ?? "" });
    const take = () => (field.value ? this.take({ ...suggestion, value: field.value }) : field.focus());
    return make("span", { className: "tools" }, field, button(suggestion.label, take));
  }

  /** @param {Suggestion} suggestion */
  take({ option, value, needsValue, isRepeatable, also }) {
    const { job } = this;
    // The button is about to go, and the focus must not go with it.
    find(job.section, ".result").focus({ preventScroll: true });
    // In a grid the number of a line would soon be that of another row.
    if (option === "--skip-lines" && value && !job.work.file) {
      job.edit((work) => ({ ...work, rows: withoutLines(work.rows, value) }));
      return;
    }
    const [control] = job.controls.of(option);
    const addsOne = isRepeatable && (!control || "list" in control.dataset || option === "--where");
    const added = { option, value, isLiteral: !needsValue };
    // A filter that picks rows takes the place of those on its column. One that leaves rows out does not.
    const picksRows = option === "--where" && !value?.includes("!=");
    const isReplaced = (/** @type {Setting} */ it) => picksRows && it.option === option && columnOf(it) === columnOf(added);
    const settings = withSetting(job.work.settings.filter((it) => !isReplaced(it)), added, addsOne);
    job.setSettings(also ? withSetting(settings, also, false) : settings);
  }
}

/**
 * @param {Message} message
 * @returns {boolean}
 */
function isPlainNote(message) {
  return message.severity === "note" && message.suggestions.length === 0;
}
