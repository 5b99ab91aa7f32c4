// Keeps each job's work in this browser: what was typed in localStorage, and a file in IndexedDB.
// Where the browser allows neither, the page works and forgets.

/**
 * An option with its value. A switch has none. `label` says it in words, where no control shows it.
 * @typedef {{ option: string, value: string | null, label?: string }} Setting
 */

/**
 * Version 1 of what is stored. A later version must read it whole.
 * @typedef {object} Work
 * @property {1} version
 * @property {string[][]} rows The table that was typed, from its titles on.
 * @property {boolean} usesFile Whether a file stands in for that table.
 * @property {Setting[]} settings
 * @property {string[][] | null} earlierRows The table before it was last replaced.
 * @property {Setting[]} earlierSettings
 */

export const VERSION = 1;

/**
 * @param {string} job
 * @returns {Work | null}
 */
export function loadWork(job) {
  try {
    const work = JSON.parse(localStorage.getItem(`reckon.${job}`) ?? "null");
    return work?.version === VERSION ? work : null;
  } catch {
    return null;
  }
}

/**
 * @param {string} job
 * @param {Work} work
 */
export function saveWork(job, work) {
  try {
    localStorage.setItem(`reckon.${job}`, JSON.stringify(work));
  } catch {
    // The store is full or forbidden.
  }
}

/**
 * @param {string} job
 * @param {() => void} act
 */
export function whenSavedElsewhere(job, act) {
  window.addEventListener("storage", (event) => {
    if (event.key === `reckon.${job}`) {
      act();
    }
  });
}

/**
 * @param {string} job
 * @returns {Promise<File | null>}
 */
export async function loadFile(job) {
  const stored = await withFiles((files) => files.get(job));
  return stored instanceof File ? stored : null;
}

/**
 * @param {string} job
 * @param {File | null} file
 */
export async function saveFile(job, file) {
  await withFiles((files) => (file ? files.put(file, job) : files.delete(job)));
}

/**
 * The result of one request to the store of files, or null if it fails.
 * @param {(files: IDBObjectStore) => IDBRequest} ask
 * @returns {Promise<unknown>}
 */
async function withFiles(ask) {
  try {
    const opening = indexedDB.open("reckon", VERSION);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    await finished(opening);
    const request = ask(opening.result.transaction("files", "readwrite").objectStore("files"));
    await finished(request);
    return request.result;
  } catch {
    return null;
  }
}

/**
 * @param {IDBRequest} request
 * @returns {Promise<unknown>}
 */
function finished(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = resolve;
    request.onerror = reject;
  });
}
