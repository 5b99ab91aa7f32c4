// What each job opens with. It is all made up.

import { aboutParties } from "./settings.js";

/** @import { Setting } from "./settings.js" */
/** @import { Work } from "./work.js" */

/**
 * @typedef {object} Example
 * @property {string[][]} rows
 * @property {Setting[]} settings These go when the example does.
 * @property {Setting[]} defaults These stay.
 * @property {string[]} header That of an empty table.
 */

/**
 * @param {Example} example
 * @returns {Work}
 */
export function exampleWork({ rows, settings, defaults }) {
  return { rows, file: null, settings: [...defaults, ...settings] };
}

/**
 * @param {string[][]} rows
 * @param {Example} example
 * @returns {number} How many rows below the header are still the example's.
 */
export function exampleRowsIn(rows, example) {
  const width = example.rows[0].length;
  const madeUp = new Set(example.rows.map((row) => row.join("|")));
  return rows.slice(1).filter((row) => madeUp.has(row.slice(0, width).join("|"))).length;
}

/**
 * @param {string[]} lines Each with "|" between its cells.
 * @returns {string[][]}
 */
function table(lines) {
  return lines.map((line) => line.split("|"));
}

/** @returns {string[]} Waiting times at three desks, most of them short. */
function waitingTimes() {
  const desks = { Permits: 14, Licences: 8, Payments: 3 };
  const lines = ["Desk|Minutes"];
  for (let visit = 1; visit <= 20; visit += 1) {
    for (const [desk, usual] of Object.entries(desks)) {
      const luck = ((visit * 13 + usual) % 20) / 20;
      lines.push(`${desk}|${(usual * (0.4 - Math.log(1 - luck))).toFixed(1)}`);
    }
  }
  return lines;
}

/** @type {Record<string, Example>} */
export const EXAMPLES = {
  power: {
    rows: table([
      "Town|Population|Votes",
      "Ashford|21400|43",
      "Brockley|11900|24",
      "Carrow|7600|15",
      "Dunmere|5100|10",
      "Elmstead|3900|8",
      "Fenner|2600|5",
      "Garth|1500|3",
      "Holt|900|2",
    ]),
    settings: [],
    defaults: [{ option: "--quota", value: ">50%" }],
    header: ["Name", "Population", "Votes"],
  },
  coalitions: {
    rows: table([
      "Party|Seats|Colour",
      "Harbour|44|#1d4f91",
      "Meadow|31|#3f8f29",
      "Lantern|19|#f2b705",
      "Quarry|15|#b5332e",
      "Thistle|7|#7b4397",
      "Willow|4|#5bb8b0",
    ]),
    settings: [aboutParties("--with", ["Meadow"])],
    defaults: [{ option: "--quota", value: ">50%" }],
    header: ["Party", "Seats"],
  },
  settle: {
    rows: table([
      "Item|Paid by|Amount|For",
      "Cabin|Ida|420.00|",
      "Petrol|Max|85.50|",
      "Kayaks|Ida|90.00|Ida;Noor",
      "Dinner|Tom|132.40|",
      "Wine|Noor|36.00|Max:2;Noor:1",
    ]),
    settings: [],
    defaults: [],
    header: ["Item", "Paid by", "Amount", "For"],
  },
  payment: {
    rows: table(["Claimant|Loss", "Aldous|9000.00", "Brandt|4200.00", "Corvi|1500.00", "Dacey|12.00"]),
    settings: [{ option: "--payment", value: "6000.00" }],
    defaults: [{ option: "--rounding", value: "largest-remainder" }],
    header: ["Name", "Amount"],
  },
  percentiles: {
    rows: table(waitingTimes()),
    settings: [{ option: "--by", value: "Desk" }],
    defaults: [{ option: "--quantiles", value: "median, 90%" }],
    header: ["", ""],
  },
};
