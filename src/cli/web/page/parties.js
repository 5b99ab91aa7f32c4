// Picking, ruling out and joining the parties of a parliament.

import { button, find, make } from "./dom.js";
import { aboutParties, withSetting } from "./settings.js";

/** @import { Job } from "./job.js" */
/** @import { Setting } from "./settings.js" */

/**
 * Joined parties are one, and the first of `names` stands for them in any other setting.
 * @typedef {{ label: string, votes: string, names: string[], join: Setting | undefined }} Party
 */

/** @param {Job} job */
export function drawParties(job) {
  const { settings } = job.work;
  const joins = settings.filter(({ option }) => option === "--join");
  const [header = [], ...rows] = job.voters;
  const parties = rows.map((row) => {
    const join = joins.find(({ title, names }) => (title || names?.join("/")) === row[0]);
    return { label: row[0], votes: row[header.indexOf("Votes")], names: join?.names ?? [row[0]], join };
  });

  const listed = (/** @type {string} */ option) =>
    make("div", {}, ...settings.filter((it) => it.option === option).map((it) => job.removable(it)));
  redraw(job, "[data-picks]", picks(job, parties));
  redraw(job, "[data-refusals]", [refusalMaker(job, parties), listed("--never")]);
  redraw(job, "[data-joins]", [joinMaker(job, parties), listed("--join")]);
}

/**
 * Keeps the focus, and whatever has been chosen or typed and not yet added.
 * @param {Job} job
 * @param {string} selector
 * @param {HTMLElement[]} children
 */
function redraw(job, selector, children) {
  const place = find(job.section, selector);
  const fields = () => /** @type {HTMLInputElement[]} */ ([...place.querySelectorAll("input, select")]);
  const before = fields();
  const focused = before.indexOf(/** @type {HTMLInputElement} */ (document.activeElement));
  place.replaceChildren(...children);
  fields().forEach((field, at) => {
    field.value = before[at]?.value ?? field.value;
  });
  fields()[focused]?.focus();
}

/**
 * @param {Job} job
 * @param {Party[]} parties
 * @returns {HTMLElement[]} A tick box for each party, and then any pick that is not one of them.
 */
function picks(job, parties) {
  const picked = job.work.settings.filter(({ option }) => option === "--with");
  const picksOf = (/** @type {Party} */ party) =>
    picked.filter(({ value }) => [party.label, ...party.names].includes(value ?? ""));
  const boxes = parties.map((party) => {
    const box = make("input", { type: "checkbox", checked: picksOf(party).length > 0 });
    box.onchange = () => {
      const others = job.work.settings.filter((it) => !picksOf(party).includes(it));
      job.setSettings(box.checked ? [...others, aboutParties("--with", [party.names[0]])] : others);
    };
    return make("label", { className: "chip" }, box, ` ${party.label} `, make("small", {}, party.votes));
  });
  const known = parties.flatMap(picksOf);
  return [...boxes, ...picked.filter((it) => !known.includes(it)).map((it) => job.removable(it))];
}

/**
 * @param {string} ariaLabel
 * @param {string} none
 * @param {Party[]} parties
 * @returns {HTMLSelectElement}
 */
function partySelect(ariaLabel, none, parties) {
  const options = parties.map(({ label, names }) => new Option(label, names[0]));
  return make("select", { ariaLabel }, new Option(none, ""), ...options);
}

/**
 * @param {Job} job
 * @param {Party[]} parties
 * @returns {HTMLElement}
 */
function refusalMaker(job, parties) {
  const who = partySelect("The party that refuses", "Everyone", parties);
  const whom = partySelect("The party that is refused", "Choose a party", parties);
  const add = button("Add", () => {
    if (whom.value && who.value !== whom.value) {
      const refusal = aboutParties("--never", [who.value, whom.value].filter(Boolean));
      job.setSettings(withSetting(job.work.settings, refusal, true));
    }
  });
  return make("div", { className: "tools" }, who, "refuses", whom, add);
}

/**
 * @param {Job} job
 * @param {Party[]} parties
 * @returns {HTMLElement}
 */
function joinMaker(job, parties) {
  const first = partySelect("The first party to join", "Choose a party", parties);
  const second = partySelect("The second party to join", "Choose a party", parties);
  const title = make("input", { ariaLabel: "Their name together", placeholder: "Name, if any", size: 11 });
  const add = button("Join", () => {
    const chosen = [first, second].flatMap(({ value }) => parties.find((it) => it.names[0] === value) ?? []);
    if (chosen.length < 2 || chosen[0] === chosen[1]) {
      return;
    }
    const join = aboutParties("--join", chosen.flatMap(({ names }) => names), title.value.trim());
    const others = job.work.settings.filter((it) => chosen.every((party) => party.join !== it));
    for (const field of [first, second, title]) {
      field.value = "";
    }
    job.setSettings([...others, join]);
  });
  return make("div", { className: "tools" }, first, "and", second, title, add);
}
