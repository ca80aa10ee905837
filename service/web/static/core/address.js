// The address holds the place: the screen, the expansion, and whatever is open. So reload, Back and links all work.

/** @type {Place} */
const NOWHERE = {
  view: "overview",
  name: "",
  seed: [],
  exclude: [],
  width: "",
  model: "",
  q: "",
  since: "",
  until: "",
  source: "",
  author: "",
  among: "",
  page: "",
  topic: "",
  term: "",
  other: "",
  doc: "",
  mark: "",
  order: "",
  skip: [],
  part: "",
  run: "",
  after: "",
  within: "",
  kind: "",
  lead: "",
  cypher: "",
  named: "",
  argument: [],
  node: "",
};

/** Where the analyst is. Only this module changes it. */
export let place = NOWHERE;
let moved = () => {};

/** @param {() => void} listener */
export function onMove(listener) {
  moved = listener;
}

export function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const read = Object.entries(NOWHERE).map(([name, usual]) => [
    name,
    Array.isArray(usual) ? fields.getAll(name) : (fields.get(name) ?? usual),
  ]);
  place = Object.fromEntries(read);
  moved();
}

/**
 * The address of this place with some changes.
 * @param {Partial<Place>} changes
 */
export function href(changes) {
  const fields = Object.entries({ ...place, ...changes });
  const pairs = fields.flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return `#${new URLSearchParams(pairs.filter(([, value]) => value))}`;
}

/** @type {(changes: Partial<Place>, options?: { replace?: boolean }) => void} */
export function go(changes, { replace = false } = {}) {
  const address = href(changes);
  if (replace || address === location.hash) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  readAddress();
}

/**
 * A screen with nothing open on it. The expansion comes along.
 * @type {(view: string, changes?: Partial<Place>) => Place}
 */
export function screen(view, changes = {}) {
  const { name, seed, exclude, width, model } = place;
  return { ...NOWHERE, name, seed, exclude, width, model, view, ...changes };
}

/**
 * A screen of another expansion.
 * @type {(view: string, expansion: Partial<Place>) => Place}
 */
export const elsewhere = (view, expansion) => ({ ...NOWHERE, view, ...expansion });
