// A setting is one of the user's choices: an option of the client, with its value.

/**
 * @typedef {object} Setting
 * @property {string} option
 * @property {string | null} value A switch has none.
 * @property {string[]} [names] The parties that the value lists.
 * @property {string} [title] What joined parties are called together.
 * @property {boolean} [isLiteral] Whether the value came from Reckon, and so has only one reading.
 */

/** @type {Record<string, { label: string, takesColumn: boolean }>} */
export const OPTIONS = await (await fetch("/options.json")).json();

/**
 * @param {string} option
 * @param {string[]} names
 * @param {string} title
 * @returns {Setting}
 */
export function aboutParties(option, names, title = "") {
  return { option, value: (title ? `${title}=` : "") + names.join(","), names, title };
}

/**
 * @param {Setting} setting
 * @returns {string | null} The column that it names, by itself or in a condition such as year=2030.
 */
export function columnOf({ option, value }) {
  if (["--where", "--negate"].includes(option)) {
    return value?.split(/[!<>]?=|[<>]/)[0].trim() ?? null;
  }
  return OPTIONS[option].takesColumn ? value : null;
}

/**
 * @param {Setting} setting
 * @param {string} before A header, or the name of a party or a member.
 * @param {string} after
 * @returns {Setting}
 */
export function renamed(setting, before, after) {
  if (setting.names?.includes(before)) {
    const names = setting.names.map((name) => (name === before ? after : name));
    return aboutParties(setting.option, names, setting.title);
  }
  const setsItsVotes = setting.option === "--set" && setting.value?.startsWith(`${before}=`);
  if (columnOf(setting) === before || setsItsVotes) {
    return { ...setting, value: setting.value?.replace(before, () => after) ?? null };
  }
  return setting;
}

/**
 * @param {Setting} setting
 * @returns {string}
 */
export function describe({ option, value, names, title }) {
  if (names && option === "--never") {
    const [who, ...whom] = names;
    return whom.length ? `${who} will not work with ${whom.join(", ")}` : `Nobody will work with ${who}`;
  }
  if (names && option === "--join") {
    return `${names.join(" and ")} count as ${title || "one"}`;
  }
  return value === null ? OPTIONS[option].label : `${OPTIONS[option].label}: ${value}`;
}

/**
 * @param {Setting} one
 * @param {Setting} other
 * @returns {boolean}
 */
export function isSame(one, other) {
  return one.option === other.option && one.value === other.value;
}

/**
 * @param {Setting[]} settings
 * @param {Setting} added
 * @param {boolean} isRepeatable Whether it stands beside earlier settings of its option.
 * @returns {Setting[]}
 */
export function withSetting(settings, added, isRepeatable) {
  const isReplaced = (/** @type {Setting} */ old) =>
    isRepeatable ? isSame(old, added) : old.option === added.option;
  return [...settings.filter((old) => !isReplaced(old)), added];
}
