// A job's form, as a list of settings.
//
// A control's name is the option that it sets. A tick box or a hidden input with no value is a
// switch, and `data-list` gives the option once for each item between commas. A setting that no
// control shows, such as a remedy that was taken, is an extra.

import { button, find, make, removable } from "./dom.js";

/** @import { Setting } from "./store.js" */

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */
/** @typedef {{ title: string, value: string }} Column */

export class Controls {
  /** @type {Setting[]} */
  extras = [];
  /** @type {{ name: string, votes: string }[]} */
  parties = [];

  /**
   * @param {HTMLElement} form
   * @param {() => void} changed
   */
  constructor(form, changed) {
    this.form = form;
    this.changed = changed;
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", (event) => {
      if (this.all().some((control) => control === event.target)) {
        this.showWhatApplies();
        changed();
      }
    });
  }

  /** @returns {Control[]} */
  all() {
    const named = this.form.querySelectorAll("[name]");
    return [...named].filter((it) => it instanceof HTMLInputElement || it instanceof HTMLSelectElement);
  }

  /**
   * @param {string} option
   * @returns {Control[]}
   */
  of(option) {
    return this.all().filter((control) => control.name === option);
  }

  /** @returns {Setting[]} All that is set, whether it applies now or not. */
  everything() {
    return [...this.all().flatMap(settingsOf), ...this.extras];
  }

  /**
   * @param {string} wanted What the answer is wanted as.
   * @returns {Setting[]}
   */
  inForce(wanted) {
    const applies = (/** @type {Control} */ control) =>
      !control.matches(":disabled") && (control.dataset.onlyFor ?? wanted) === wanted;
    return [...this.all().filter(applies).flatMap(settingsOf), ...this.extras];
  }

  /** @returns {boolean} */
  asksForSlowWork() {
    return this.form.querySelector("[data-slow]:checked") !== null;
  }

  /** @param {Setting[]} settings */
  restore(settings) {
    for (const control of this.all()) {
      if (isTickBox(control)) {
        control.checked = false;
      } else if (control instanceof HTMLSelectElement) {
        control.selectedIndex = 0;
      } else if (control.type !== "hidden") {
        control.value = "";
      }
    }
    this.extras = [];
    for (const setting of settings) {
      this.add(setting, true);
    }
    this.showWhatApplies();
    this.drawExtras();
  }

  /**
   * @param {Setting} setting
   * @param {boolean} isRepeatable Whether it stands beside any earlier setting of its option.
   */
  add(setting, isRepeatable) {
    const controls = this.of(setting.option);
    const box = controls.filter(isTickBox).find((it) => valueOfBox(it) === setting.value);
    const field = controls.find((control) => !isTickBox(control));
    const value = setting.value ?? "";
    if (box) {
      box.checked = true;
    } else if (field instanceof HTMLSelectElement) {
      choose(field, value);
    } else if (field && (!field.value || !isRepeatable)) {
      field.value = value;
    } else if (field && "list" in field.dataset) {
      field.value += `, ${value}`;
    } else {
      const isReplaced = (/** @type {Setting} */ extra) =>
        extra.option === setting.option && (!isRepeatable || extra.value === setting.value);
      this.extras = [...this.extras.filter((extra) => !isReplaced(extra)), setting];
    }
  }

  /** @returns {Setting[]} Those that would hold for another table too. */
  apartFromTheTable() {
    const isGeneral = (/** @type {Control} */ control) =>
      !("columns" in control.dataset) && !["--where", "--join"].includes(control.name);
    return this.all().filter(isGeneral).flatMap(settingsOf);
  }

  /**
   * Takes away each pick and refusal of a party that the table no longer has.
   * @param {string[]} cells
   */
  dropUnknownParties(cells) {
    const known = new Set(cells.flatMap((cell) => cell.split(",")).map((piece) => piece.trim()));
    const isOutdated = (/** @type {Setting} */ { option, value }) =>
      ["--with", "--never"].includes(option) &&
      !(value ?? "").split(/[,/]/).every((piece) => known.has(piece.trim())) &&
      !known.has(value ?? "");
    if (this.extras.some(isOutdated)) {
      this.extras = this.extras.filter((extra) => !isOutdated(extra));
      this.drawExtras();
    }
  }

  showWhatApplies() {
    for (const group of this.form.querySelectorAll("fieldset")) {
      const needed = group.dataset.needs;
      if (needed) {
        group.disabled = this.of(needed).flatMap(settingsOf).length === 0;
        group.hidden = group.disabled;
      }
    }
  }

  /**
   * @param {Column[]} columns
   * @param {Record<string, number>} taken
   */
  offerColumns(columns, taken) {
    const titles = columns.map(({ title }, at) => title || `Column ${at + 1}`);
    for (const select of this.form.querySelectorAll("select")) {
      if (!("columns" in select.dataset)) {
        continue;
      }
      const chosen = select.value;
      const found = chosen ? undefined : titles[taken[select.name]];
      const automatic = chosen ? "Let Reckon choose" : "None";
      const options = columns.map(({ value }, at) => new Option(titles[at], value));
      select.replaceChildren(new Option(found ? `${found} (found)` : automatic, ""), ...options);
      choose(select, chosen);
    }
  }

  /** @param {{ name: string, votes: string }[]} parties */
  offerParties(parties) {
    if (JSON.stringify(parties) !== JSON.stringify(this.parties)) {
      this.parties = parties;
      this.drawExtras();
    }
  }

  drawExtras() {
    const pickers = this.form.querySelector("[data-parties]");
    const hasOwnPlace = (/** @type {Setting} */ extra) =>
      pickers !== null && ["--with", "--never"].includes(extra.option);
    const others = this.extras.filter((extra) => !hasOwnPlace(extra));
    find(this.form, "[data-extras]").replaceChildren(...others.map((it) => this.asRemovable(it)));
    if (pickers) {
      pickers.replaceChildren(...this.partyChips());
      const refusals = this.extras.filter((extra) => extra.option === "--never");
      const listed = make("div", {}, ...refusals.map((it) => this.asRemovable(it)));
      find(this.form, "[data-refusals]").replaceChildren(this.refusalMaker(), listed);
    }
  }

  /**
   * @param {Setting} extra
   * @returns {HTMLElement}
   */
  asRemovable(extra) {
    return removable(extra.label ?? extra.value ?? "", () => {
      this.extras = this.extras.filter((other) => other !== extra);
      this.drawExtras();
      this.changed();
    });
  }

  /** @returns {HTMLElement[]} One for each party, and for any pick that is no longer one. */
  partyChips() {
    const picked = this.extras.filter((it) => it.option === "--with").map((it) => it.value ?? "");
    const gone = picked.filter((name) => !this.parties.some((party) => party.name === name));
    return [...this.parties, ...gone.map((name) => ({ name, votes: "" }))].map(({ name, votes }) => {
      const box = make("input", { type: "checkbox", checked: picked.includes(name) });
      box.onchange = () => {
        this.extras = this.extras.filter((it) => it.option !== "--with" || it.value !== name);
        if (box.checked) {
          this.extras.push({ option: "--with", value: name });
        }
        this.changed();
      };
      return make("label", { className: "chip" }, box, ` ${name} `, make("small", {}, votes));
    });
  }

  /** @returns {HTMLElement} */
  refusalMaker() {
    const options = () => this.parties.map(({ name }) => new Option(name, name));
    const who = make("select", { ariaLabel: "The party that refuses" }, new Option("Nobody", ""));
    who.append(...options());
    const whom = make("select", { ariaLabel: "The party that is refused" }, ...options());
    const verb = make("span", {}, "will work with");
    who.onchange = () => verb.replaceChildren(who.value ? "will not work with" : "will work with");

    const add = button("Add", () => {
      if (!whom.value || who.value === whom.value) {
        return;
      }
      const value = who.value ? `${who.value},${whom.value}` : whom.value;
      const label = `${who.value || "Nobody"} ${verb.textContent} ${whom.value}`;
      this.add({ option: "--never", value, label }, true);
      this.drawExtras();
      find(this.form, "[data-refusals] select").focus();
      this.changed();
    });
    return make("div", { className: "tools" }, who, verb, whom, add);
  }
}

/**
 * @param {Control} control
 * @returns {control is HTMLInputElement & { type: "checkbox" }}
 */
function isTickBox(control) {
  return control.type === "checkbox";
}

/**
 * @param {HTMLInputElement} box
 * @returns {string | null}
 */
function valueOfBox(box) {
  return box.getAttribute("value");
}

/**
 * @param {Control} control
 * @returns {Setting[]}
 */
function settingsOf(control) {
  const option = control.name;
  if (isTickBox(control)) {
    return control.checked ? [{ option, value: valueOfBox(control) }] : [];
  }
  if (control.type === "hidden") {
    return [{ option, value: null }];
  }
  const values = "list" in control.dataset ? control.value.split(/,\s+/) : [control.value];
  return values.filter((value) => value.trim()).map((value) => ({ option, value: value.trim() }));
}

/**
 * Chooses a value, even one that is not offered yet.
 * @param {HTMLSelectElement} select
 * @param {string} value
 */
function choose(select, value) {
  if (select.options.length === 0) {
    select.append(new Option("None", ""));
  }
  if (![...select.options].some((option) => option.value === value)) {
    select.append(new Option(value, value));
  }
  select.value = value;
}
