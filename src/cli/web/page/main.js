// Shows the job that the address names. Each is opened when it is first shown.

import { find } from "./dom.js";
import { Job } from "./job.js";

const sections = [...document.querySelectorAll("section")];

/** @type {Record<string, string>} */
const labels = await (await fetch("/labels.json")).json();
for (const label of document.querySelectorAll("[data-label]")) {
  const option = label.closest("label")?.querySelector("[name]")?.getAttribute("name");
  label.textContent = labels[option ?? ""];
}

/** @type {Set<HTMLElement>} */
const opened = new Set();

/** @returns {HTMLElement} The section that is now shown. */
function showJob() {
  const shown = sections.find((section) => `#${section.id}` === location.hash) ?? sections[0];
  for (const section of sections) {
    const link = find(document, `nav a[href="#${section.id}"]`);
    section.hidden = section !== shown;
    link.ariaCurrent = section === shown ? "page" : null;
    if (section === shown) {
      document.title = `${link.textContent} · Reckon`;
    }
  }
  if (!opened.has(shown)) {
    opened.add(shown);
    new Job(shown).open();
  }
  return shown;
}

window.addEventListener("hashchange", () => {
  find(showJob(), "h1").focus({ preventScroll: true });
  window.scrollTo(0, 0);
});
find(showJob(), "h1").focus({ preventScroll: true });

// On a narrow screen the answer is below the form, and this button goes from one to the other.
const jump = find(document, "#jump");
const shownResult = () => find(document, "section:not([hidden]) .result");
const isAtAnswer = () => shownResult().getBoundingClientRect().top < window.innerHeight / 2;
jump.onclick = () => {
  const target = isAtAnswer() ? find(document, "section:not([hidden]) h1") : shownResult();
  target.scrollIntoView();
  target.focus({ preventScroll: true });
};
window.addEventListener("scroll", () => {
  jump.textContent = isAtAnswer() ? "Back to the form" : "See the answer";
});
