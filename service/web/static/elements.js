// Small pieces of the page. Strings only ever become text nodes, so nothing from a document is read as markup.

/** Make an element from "tag.class.class", its attributes and its children. An `on...` attribute is a listener. */
export function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = ["svg", "g", "line", "rect", "text"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  return fill(made, children);
}

/** Replace an element's children, leaving out those that are null or false. */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return parent;
}

export const text = (selector, ...children) => element(selector, {}, children);
export const button = (selector, onclick, label, attributes = {}) =>
  element(`button${selector}`, { type: "button", onclick, ...attributes }, label);

export const number = (value) => value?.toLocaleString("en") ?? "–";
export const precision = (row) =>
  // A word joiner keeps the interval on one line.
  row.precision == null ? "–" : `${percent(row.precision)} (${Math.round(100 * row.precision_low)}–\u2060${Math.round(100 * row.precision_high)})`;
const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const parted = (items, separator) => items.flatMap((item, at) => (at ? [separator, item] : [item]));

/** A row of large numbers, from `{label: value}`. */
export function figures(values) {
  return text("dl.figures", Object.entries(values).map(([label, value]) => text("div", text("dt", label), text("dd", value))));
}

/** Text from a document, with `spellings` and their plurals marked. */
export function quoted(content, spellings, selector = "p") {
  const longestFirst = [...spellings].sort((a, b) => b.length - a.length);
  const any = longestFirst.map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|") || "(?!)";
  const parts = content.split(new RegExp(`(?<![\\p{L}\\p{N}])((?:${any})(?:e?s)?)(?![\\p{L}\\p{N}])`, "iu"));
  const made = text(`${selector}.quoted`);
  parts.forEach((part, at) => made.append(at % 2 ? text("mark", part) : part));
  return made;
}

/** Bars of a term's share of the documents in each period. */
export function trend(periods) {
  const most = Math.max(...periods.map((period) => period.share ?? 0));
  const peak = `peak ${(100 * most).toFixed(1)}% of documents`;
  const bars = periods.map(({ share }, at) => {
    const height = (share ?? 0) / (most || 1);
    return element("rect", { x: at + 0.1, width: 0.8, y: 1 - height, height });
  });
  const frame = { viewBox: `0 0 ${periods.length} 1`, preserveAspectRatio: "none", role: "img", "aria-label": peak };
  const axis = [periods[0].period, peak, periods.at(-1).period].map((label) => text("span", label));
  return text("figure", element("svg.trend", frame, bars), text("figcaption.axis", axis));
}
