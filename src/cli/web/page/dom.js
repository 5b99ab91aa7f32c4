// Small helpers for making and finding elements. Text that goes through them stays text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => void} act
 * @param {string} className
 * @returns {HTMLButtonElement}
 */
export function button(label, act, className = "") {
  return make("button", { type: "button", className, onclick: act }, label);
}

/**
 * An element that the page is known to have.
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement}
 */
export function find(parent, selector) {
  const element = parent.querySelector(selector);
  if (!(element instanceof HTMLElement)) {
    throw new Error(`the page has no ${selector}`);
  }
  return element;
}

/**
 * Has the browser save a file.
 * @param {string} contents
 * @param {string} name
 */
export function download(contents, name) {
  const address = URL.createObjectURL(new Blob([contents]));
  make("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
