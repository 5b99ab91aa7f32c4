// Keeps each job's history in this browser's IndexedDB, and tells other tabs when it changes.

import { History, cellsOf } from "./work.js";

/** @import { Setting } from "./settings.js" */
/** @import { Work } from "./work.js" */

/**
 * Version 2 of what is stored for a job. A later version must read it whole.
 * @typedef {object} Stored
 * @property {2} version
 * @property {{ rows: string[][], fileKey: string | null, settings: Setting[] }[]} steps
 * @property {number} at
 * @property {boolean} isCancelled Whether the user stopped the work on the present step.
 */

/** @typedef {{ history: History, isCancelled: boolean }} Saved */

const database = open("reckon-work", ["jobs", "files"]);
const otherTabs = new BroadcastChannel("reckon");

/**
 * A file is stored once, however many steps have it. Its key starts with its job.
 * @type {WeakMap<File, string>}
 */
const fileKeys = new WeakMap();

/**
 * @param {string} job
 * @returns {Promise<Saved | null>}
 */
export async function load(job) {
  const transaction = (await database).transaction(["jobs", "files"]);
  /** @type {Stored | undefined} */
  const stored = await result(transaction.objectStore("jobs").get(job));
  if (!stored) {
    return loadVersion1(job);
  }
  const steps = [];
  for (const { rows, fileKey, settings } of stored.steps) {
    const file = fileKey && (await result(transaction.objectStore("files").get(fileKey)));
    if (file) {
      fileKeys.set(file, fileKey);
    }
    steps.push({ rows, file, settings });
  }
  return { history: new History(steps, stored.at), isCancelled: stored.isCancelled };
}

/**
 * Saves all or nothing. It fails where the browser's storage is full or forbidden.
 * @param {string} job
 * @param {Saved} saved
 */
export async function save(job, { history, isCancelled }) {
  const { steps, at } = history;
  /** @type {Map<IDBValidKey, File>} */
  const unsaved = new Map();
  const stored = steps.map(({ rows, file, settings }) => {
    const fileKey = file && (fileKeys.get(file) ?? `${job} ${Date.now()} ${Math.random()}`);
    if (file && fileKey) {
      fileKeys.set(file, fileKey);
      unsaved.set(fileKey, file);
    }
    return { rows, fileKey, settings };
  });

  const transaction = (await database).transaction(["jobs", "files"], "readwrite");
  const ended = new Promise((resolve) => {
    transaction.oncomplete = () => resolve(true);
    transaction.onabort = () => resolve(false);
  });
  const files = transaction.objectStore("files");
  for (const key of await result(files.getAllKeys(IDBKeyRange.bound(`${job} `, `${job}!`)))) {
    if (!unsaved.delete(key)) {
      files.delete(key);
    }
  }
  for (const [key, file] of unsaved) {
    files.put(file, key);
  }
  transaction.objectStore("jobs").put({ version: 2, steps: stored, at, isCancelled }, job);
  transaction.commit();
  if (!(await ended)) {
    throw transaction.error;
  }
  otherTabs.postMessage(job);
}

/**
 * @param {string} job
 * @param {() => void} act
 */
export function whenSavedElsewhere(job, act) {
  otherTabs.addEventListener("message", ({ data }) => data === job && act());
}

/**
 * Version 1 had a table, an earlier table and their settings in localStorage, and a file in the
 * database "reckon". They become the steps of a history, and are left where they are.
 * @param {string} job
 * @returns {Promise<Saved | null>}
 */
async function loadVersion1(job) {
  const old = JSON.parse(localStorage.getItem(`reckon.${job}`) ?? "null");
  if (old?.version !== 1) {
    return null;
  }
  const steps = old.earlierRows ? [fromVersion1(old.earlierRows, old.earlierSettings)] : [];
  if (!old.usesFile) {
    steps.push(fromVersion1(old.rows, old.settings));
    return { history: new History(steps), isCancelled: false };
  }

  // The typed table stayed behind the file.
  if (JSON.stringify(old.rows) !== JSON.stringify(old.earlierRows)) {
    steps.push(fromVersion1(old.rows, []));
  }
  const files = (await open("reckon", ["files"])).transaction("files").objectStore("files");
  const file = await result(files.get(job));
  if (file) {
    steps.push({ ...fromVersion1([], old.settings), file });
  }
  return { history: new History(steps), isCancelled: false };
}

/**
 * @param {string[][]} rows
 * @param {Setting[]} settings
 * @returns {Work}
 */
function fromVersion1(rows, settings) {
  const cells = cellsOf(rows);
  // The form of version 1 always set --coalitions, and this one has no need to.
  const chosen = settings.filter(({ option }) => option !== "--coalitions");
  const converted = chosen.map(({ option, value }) => {
    if (value && ["--with", "--never", "--join"].includes(option)) {
      const [, title, list] = (option === "--join" && value.match(/^(.*?)=(.*)$/)) || ["", "", value];
      const names = option === "--with" || cells.has(list) ? [list] : list.split(",");
      // A name may have a comma in it, so the value stays as it was.
      return { option, value, names: names.map((name) => name.trim()), title: title.trim() };
    }
    // A tolerance with no percent sign was a fraction.
    if (option === "--within" && Number(value) > 0 && Number(value) < 1) {
      return { option, value: `${Number(`${value}e2`)}%` };
    }
    return { option, value };
  });
  return { rows, file: null, settings: converted };
}

/**
 * @param {string} name
 * @param {string[]} stores
 * @returns {Promise<IDBDatabase>}
 */
async function open(name, stores) {
  const opening = indexedDB.open(name, 1);
  opening.onupgradeneeded = () => stores.map((store) => opening.result.createObjectStore(store));
  return result(opening);
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
