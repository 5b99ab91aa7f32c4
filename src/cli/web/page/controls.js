// Shows a job's settings in its form.
//
// A control's name is the option that it sets. A tick box with no value is a switch, a hidden input
// is always set, and `data-list` gives the option once for each item between commas.

/** @import { Job } from "./job.js" */
/** @import { Setting } from "./settings.js" */

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */
/** @typedef {{ title: string, value: string }} Column */

export class Controls {
  /**
   * The settings that no control shows, such as answers to questions.
   * @type {Setting[]}
   */
  extras = [];

  /**
   * @param {Job} job
   * @param {HTMLElement} form
   */
  constructor(job, form) {
    this.form = form;
    this.all = [...form.querySelectorAll("[name]")].filter(
      (it) => it instanceof HTMLInputElement || it instanceof HTMLSelectElement,
    );
    form.addEventListener("submit", (event) => event.preventDefault());
    for (const control of this.all) {
      control.addEventListener("input", () => {
        const option = control.name;
        const others = job.work.settings.filter((it) => it.option !== option || this.extras.includes(it));
        const isTyped = control.type === "text";
        job.setSettings([...others, ...this.of(option).flatMap(settingsOf)], isTyped ? control : null);
      });
    }
  }

  /**
   * @param {string} option
   * @returns {Control[]}
   */
  of(option) {
    return this.all.filter((control) => control.name === option);
  }

  /**
   * @param {string} option
   * @returns {boolean} Whether it is not about the rows or the subject of one table.
   */
  suitsAnyTable(option) {
    return this.of(option).some((control) => !("oneTable" in control.dataset));
  }

  /**
   * @param {Setting[]} settings
   * @returns {Setting[]} Those to send.
   */
  inForce(settings) {
    const applying = settings.filter(({ option }) => !this.of(option)[0]?.matches(":disabled"));
    // A list with no empty choice has a value even if the user has never touched it.
    const isUnset = (/** @type {Control} */ it) => applying.every(({ option }) => option !== it.name);
    const implied = this.all.filter((it) => it.matches("[type=hidden], select:enabled:not([data-columns])") && isUnset(it));
    return [...implied.map(({ name, value }) => ({ option: name, value: value || null })), ...applying];
  }

  /**
   * @param {Setting[]} settings
   * @returns {Setting[]} Those that could be overlooked, with no control or one that is folded away.
   */
  outOfSight(settings) {
    const isFolded = (/** @type {Setting} */ it) => this.of(it.option)[0]?.closest("details");
    return settings.filter((it) => this.extras.includes(it) || isFolded(it));
  }

  /**
   * @param {Setting[]} settings
   * @param {unknown} typedInto A field that is left as it is.
   */
  draw(settings, typedInto) {
    const unplaced = new Set(settings);
    for (const control of this.all) {
      const own = [...unplaced].filter(({ option }) => option === control.name);
      let shown = "list" in control.dataset ? own : own.slice(0, 1);
      if (isTickBox(control)) {
        shown = own.filter(({ value }) => value === control.getAttribute("value"));
        control.checked = shown.length > 0;
      } else if (control instanceof HTMLSelectElement) {
        choose(control, shown[0]?.value ?? control.options[0]?.value ?? "");
      } else if (control.type !== "hidden" && control !== typedInto) {
        const text = shown.map(({ value }) => value).join(", ");
        control.value = "percent" in control.dataset ? text.replace("%", "") : text;
      }
      for (const setting of shown) {
        unplaced.delete(setting);
      }
    }
    this.extras = [...unplaced];

    const isSet = (/** @type {string} */ option) => settings.some((it) => it.option === option);
    for (const group of this.form.querySelectorAll("fieldset")) {
      const { needs, without } = group.dataset;
      if (needs || without) {
        group.disabled = needs ? !isSet(needs) : isSet(without ?? "");
        group.hidden = group.disabled;
      }
    }
  }

  /**
   * @param {Column[]} columns
   * @param {Record<string, number>} taken From an option to the column that Reckon chose for it.
   */
  offerColumns(columns, taken) {
    for (const select of this.form.querySelectorAll("select")) {
      if ("columns" in select.dataset) {
        const chosen = select.value;
        const options = columnOptions(columns);
        const found = chosen ? undefined : options[taken[select.name]]?.text;
        const automatic = chosen ? "Let Reckon choose" : "None";
        select.replaceChildren(new Option(found ? `${found} (found)` : automatic, ""), ...options);
        choose(select, chosen, columns.length > 0 ? " (not in this table)" : "");
      }
    }
  }
}

/**
 * @param {Column[]} columns
 * @returns {HTMLOptionElement[]}
 */
export function columnOptions(columns) {
  return columns.map(({ title, value }, at) => new Option(title || `Column ${at + 1}`, value));
}

/**
 * @param {Control} control
 * @returns {control is HTMLInputElement & { type: "checkbox" }}
 */
function isTickBox(control) {
  return control.type === "checkbox";
}

/**
 * @param {Control} control
 * @returns {Setting[]}
 */
function settingsOf(control) {
  const option = control.name;
  if (isTickBox(control)) {
    return control.checked ? [{ option, value: control.getAttribute("value") }] : [];
  }
  const values = "list" in control.dataset ? control.value.split(/,\s+/) : [control.value];
  return values.filter((value) => value.trim()).map((value) => ({ option, value: value.trim() }));
}

/**
 * Chooses a value, even one that is not offered.
 * @param {HTMLSelectElement} select
 * @param {string} value
 * @param {string} remark What to say of it in that case.
 */
function choose(select, value, remark = "") {
  if (select.options.length === 0) {
    select.append(new Option("None", ""));
  }
  if (![...select.options].some((option) => option.value === value)) {
    select.append(new Option(value + remark, value));
  }
  select.value = value;
}
