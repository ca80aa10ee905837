// Numbers, dates and queries as text.

/** @type {(value: number | null | undefined) => string} */
export const number = (value) => value?.toLocaleString("en") ?? "–";

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;

/**
 * A lower bound is rounded down.
 * @param {number | null} share
 */
export function lowerBound(share) {
  return share === null ? "–" : `${share < 1 ? "≥ " : ""}${Math.floor(100 * share + 1e-9)}%`;
}

/** @param {Precision} estimate */
export function interval({ precision_low: low, precision_high: high }) {
  return low == null || high == null ? "" : `${Math.round(100 * low)}–${Math.round(100 * high)}%`;
}

/** @param {string | null} moment */
export const day = (moment) => moment?.slice(0, 10) ?? "";

/** @param {string} typed */
export const commaList = (typed) =>
  typed
    .split(/[,，]/)
    .map((part) => part.trim())
    .filter(Boolean);

/**
 * Write a word or phrase so that a search reads it as one.
 * @param {string} term
 */
export function quote(term) {
  const isPlain = /^[\p{L}\p{N}]+$/u.test(term) && !/^(and|or|not|to|near)$/i.test(term);
  return isPlain ? term : `"${term.replace(/["“”＂]/g, " ").replaceAll("*", "\\*")}"`;
}

/** @param {string[]} terms */
export const anyOf = (terms) => terms.map(quote).join(" OR ");

/** @param {string} query */
export const grouped = (query) => (/^("[^"]*"|\S+)$/.test(query) ? query : `(${query})`);

/**
 * The query for what one matches and none of the others does.
 * @type {(query: string, others: string[]) => string}
 */
export const without = (query, others) => (others.length ? [query, ...others].map(grouped).join(" AND NOT ") : query);
