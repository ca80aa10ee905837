// The pieces that every screen is made of.
import { go, href, screen } from "../core/address.js";
import { h } from "../core/dom.js";

/**
 * A link to this place with some changes.
 * @type {(changes: Partial<Place>, content: Child, props?: Props) => View}
 */
export function link(changes, content, props = {}) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(changes);
  };
  return h("a", { href: href(changes), onclick, ...props }, content);
}

/**
 * A count, as a link to the search that lists its documents.
 * @type {(search: Partial<Place>, content: Child, props?: Props) => View}
 */
export const searchLink = (search, content, props) => link(screen("search", search), content, props);

/** @type {(onclick: (event: MouseEvent) => void, content: Child, props?: Props) => View} */
export const button = (onclick, content, props = {}) => h("button", { type: "button", onclick, ...props }, content);

/**
 * The properties that give a control its key.
 * @param {string} key
 */
export const keyed = (key) => ({ "data-key": key, "aria-keyshortcuts": key });

/** @param {string} key */
export const keyHint = (key) => h("kbd", { "aria-hidden": true }, key);

/** @type {(submit: (event: SubmitEvent) => void, props: Props, ...children: Child[]) => View} */
export function form(submit, props, ...children) {
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    submit(event);
  };
  return h("form", { autocomplete: "off", spellcheck: "false", onsubmit, ...props }, children);
}

/**
 * The properties that tie an input to its draft.
 * @param {Draft} typed
 */
export function bound(typed) {
  /** @param {{ target: HTMLInputElement }} event */
  const oninput = ({ target }) => typed.write(target.value);
  return { id: typed.id, value: typed.text, oninput };
}

/** @type {(label: string, typed: Draft, props?: Props) => View} */
export function field(label, typed, { class: kind, ...props } = {}) {
  return h("label.field", { class: kind }, h("span", label), h("input", { ...bound(typed), ...props }));
}

/** @type {(label: string, choice: Pick<Draft, "id" | "text" | "write">, options: string[][]) => View} */
export function menu(label, { id, text, write }, options) {
  /** @param {{ target: HTMLSelectElement }} event */
  const onchange = ({ target }) => write(target.value);
  const listed = options.map(([value, name]) => h("option", { value }, name ?? value));
  return h("label.field", h("span", label), h("select", { id, value: text, onchange }, listed));
}

/**
 * Links of which one is the current.
 * @type {(label: string, choices: { name: Child, to: Partial<Place>, isCurrent: boolean }[]) => View}
 */
export function switcher(label, choices) {
  const links = choices.map(({ name, to, isCurrent }) => link(to, name, { "aria-current": isCurrent }));
  return h("nav.switcher", { "aria-label": label }, links);
}

/**
 * One column of a screen: a head that stays, and a body that scrolls. With a new `key` it starts from its top.
 * @type {(id: string, label: string, parts: { head?: Child, foot?: Child, key?: string }, ...body: Child[]) => View}
 */
export function pane(id, label, { head, foot, key }, ...body) {
  return h(
    "section.pane",
    { id, "aria-label": label },
    head && h("div.head", head),
    h("div.body.stop", { key, tabindex: 0, role: "group", "aria-label": label }, body),
    foot && h("div.foot", foot),
  );
}

/** @type {(title: Child, closed: Partial<Place> | null) => View} */
export function heading(title, closed) {
  const close = closed && link(closed, "×", { class: "close", "aria-label": "Close", ...keyed("Escape") });
  return h("div.heading", h("h2.quoted", title), close);
}

/** @type {(title: string, ...content: Child[]) => View} */
export const section = (title, ...content) => h("div.section", { key: title }, h("h3", title), content);

/** @type {(...words: Child[]) => View} */
export const note = (...words) => h("p.note", words);

/** @type {(...words: Child[]) => View} */
export const empty = (...words) => h("p.empty", words);

/**
 * Show an answer once it has come, or what went wrong.
 * @type {<T>(answer: Loaded<T>, show: (data: T) => Child) => Child}
 */
export function when({ data, error }, show) {
  if (error) return h("p.problem", { role: "alert" }, error);
  return data === undefined ? h("p.waiting", "Working…") : show(data);
}

/** @param {[label: string, value: Child][]} values */
export function figures(values) {
  return h(
    "dl.figures",
    values.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );
}

/** @param {[label: string, value: Child][]} values */
export function details(values) {
  return h(
    "dl.details",
    values.map(([label, value]) => [h("dt", label), h("dd.quoted", value)]),
  );
}

/**
 * A column whose name starts with "#" holds numbers.
 * @type {(columns: string[], rows: Child[][], props?: Props) => View}
 */
export function table(columns, rows, props = {}) {
  const kinds = columns.map((name) => name.startsWith("#") && "number");
  const names = columns.map((name, at) => h("th", { class: kinds[at], scope: "col" }, name.replace(/^#/, "")));
  const lines = rows.map((cells) =>
    h(
      "tr",
      cells.map((cell, at) => h("td", { class: kinds[at] }, cell)),
    ),
  );
  return h("table", props, h("thead", h("tr", names)), h("tbody", lines));
}

/** @param {Marked} pieces */
export const marked = (pieces) => pieces.map((piece, at) => (at % 2 ? h("mark", piece) : piece));

/** @type {(items: Child[], separator: Child) => Child} */
export const parted = (items, separator) => items.filter(Boolean).map((item, at) => [at > 0 && separator, item]);

/** @type {(term: string, props?: Props) => View} */
export const termLink = (term, props) => link({ term, other: "", doc: "", mark: "" }, h("bdi", term), props);
