// What each job opens with. It is all made up.

/** @import { Setting } from "./store.js" */

/** @typedef {{ rows: string[][], settings: Setting[] }} Example */

/**
 * @param {string[]} lines Each with "|" between its cells.
 * @param {Record<string, string | null>} options
 * @returns {Example}
 */
function example(lines, options) {
  return {
    rows: lines.map((line) => line.split("|")),
    settings: Object.entries(options).map(([option, value]) => ({ option, value })),
  };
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
  power: example(
    [
      "Town|Population|Votes",
      "Ashford|21400|43",
      "Brockley|11900|24",
      "Carrow|7600|15",
      "Dunmere|5100|10",
      "Elmstead|3900|8",
      "Fenner|2600|5",
      "Garth|1500|3",
      "Holt|900|2",
    ],
    { "--quota": ">50%" },
  ),
  coalitions: example(
    [
      "Party|Seats|Colour",
      "Harbour|44|#1d4f91",
      "Meadow|31|#3f8f29",
      "Lantern|19|#f2b705",
      "Quarry|15|#b5332e",
      "Thistle|7|#7b4397",
      "Willow|4|#5bb8b0",
    ],
    { "--quota": ">50%", "--colour-column": "Colour", "--with": "Meadow" },
  ),
  settle: example(
    [
      "Item|Paid by|Amount|For",
      "Cabin|Ida|420.00|",
      "Petrol|Max|85.50|",
      "Kayaks|Ida|90.00|Ida;Noor",
      "Dinner|Tom|132.40|",
      "Wine|Noor|36.00|Max:2;Noor:1",
    ],
    {},
  ),
  payment: example(
    ["Claimant|Loss", "Aldous|9000.00", "Brandt|4200.00", "Corvi|1500.00", "Dacey|12.00"],
    {
      "--payment": "6000.00",
      "--basis": "contribution",
      "--rounding": "largest-remainder",
    },
  ),
  percentiles: example(waitingTimes(), { "--by": "Desk", "--quantiles": "50%, 90%" }),
};
