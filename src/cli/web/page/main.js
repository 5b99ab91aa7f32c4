// Shows the job that the address names. Each is opened when it is first shown.

import { find } from "./dom.js";
import { Job } from "./job.js";
import { OPTIONS } from "./settings.js";

const sections = [...document.querySelectorAll("section")];

for (const place of document.querySelectorAll("[data-include]")) {
  place.outerHTML = find(document, `template#${place.getAttribute("data-include")}`).innerHTML;
}
for (const label of document.querySelectorAll("[data-label]")) {
  const option = label.closest("label")?.querySelector("[name]")?.getAttribute("name");
  label.textContent = OPTIONS[option ?? ""].label;
}

/** @type {Map<HTMLElement, Job>} */
const jobs = new Map();
const shownJob = () => jobs.get(find(document, "section:not([hidden])"));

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
  if (!jobs.has(shown)) {
    const job = new Job(shown);
    jobs.set(shown, job);
    job.open();
  }
  return shown;
}

window.addEventListener("hashchange", () => {
  find(showJob(), "h1").focus({ preventScroll: true });
  window.scrollTo(0, 0);
});
find(showJob(), "h1").focus({ preventScroll: true });

document.addEventListener("paste", (event) => shownJob()?.tables.paste(event));
document.addEventListener("keydown", (event) => {
  const steps = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key.toLowerCase()];
  // A field that is no part of the work keeps the browser's own undo.
  const isScratch = event.target instanceof Element && event.target.matches(".tools > input");
  if (steps && (event.ctrlKey || event.metaKey) && !isScratch) {
    event.preventDefault();
    shownJob()?.move(steps);
  }
});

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
