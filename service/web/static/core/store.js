// What the page holds besides its address: the answers that it shows, the actions under way, and unsent typing.
import { ask, url } from "./api.js";

/** A verdict changes no answer of these routes. */
const STEADY =
  /^(status|sources|communities|network|neighbours|trend|drawing|query|queries|identifiers|aliases|statements)\b/;

/** @type {Map<string, Loaded<any> & { route: string, request: string, ticket: number }>} */
const answers = new Map();
/** @type {Set<string>} */
const used = new Set();
/** @type {Map<string, { scope: string, text: string }>} */
const drafts = new Map();

/** The outcome of the last action. */
export const outcome = { status: "", problem: "" };
let actions = Promise.resolve();
let unfinished = 0;
let isScheduled = false;
let draw = () => {};

/** @param {() => void} drawing */
export function drawWith(drawing) {
  draw = drawing;
}

/** Draw the page again, once for any number of calls. An answer that it no longer shows is forgotten. */
export function redraw() {
  if (isScheduled) return;
  isScheduled = true;
  queueMicrotask(() => {
    isScheduled = false;
    used.clear();
    draw();
    for (const key of answers.keys()) if (!used.has(key)) answers.delete(key);
  });
}

/**
 * Give the answer to a request, as far as it has come, and ask for it if need be.
 *
 * An answer is never shown for another request, unless both name the same `subject`: then the old one stays until the
 * new one comes. With a `body` the request is a POST, and `path` stands in for a route that holds a name.
 * @template {keyof Answers} R
 * @param {R} route
 * @param {Fields} [parameters]
 * @param {{ subject?: string, body?: object, path?: string }} [options]
 * @returns {Loaded<Answers[R]>}
 */
export function load(route, parameters = {}, { subject, body, path = route } = {}) {
  const address = url(path, parameters);
  const request = `${address} ${JSON.stringify(body)}`;
  const key = `${route} ${subject ?? request}`;
  const answer = answers.get(key) ?? { route, request: "", ticket: 0, error: "", isLoading: true };
  answers.set(key, answer);
  used.add(key);
  if (answer.request === request) return answer;

  const ticket = answer.ticket + 1;
  Object.assign(answer, { request, ticket, isLoading: true });
  /** @param {object} result */
  const settle = (result) => {
    if (answer.ticket === ticket) Object.assign(answer, result, { isLoading: false });
    redraw();
  };
  ask(body ? "POST" : "GET", address, body).then(
    (data) => settle({ data, error: "" }),
    (error) => settle({ data: undefined, error: error.message }),
  );
  return answer;
}

/** Ask again for what a verdict may have changed, or for everything. */
export function refresh({ everything = false } = {}) {
  for (const answer of answers.values()) if (everything || !STEADY.test(answer.route)) answer.request = "";
  redraw();
}

/**
 * Run an action after those before it. What it returns is announced, and so is a failure.
 * @param {() => Promise<string | undefined>} action
 */
export function act(action) {
  unfinished += 1;
  actions = actions
    .then(action)
    .then(
      (status) => Object.assign(outcome, { status: status ?? "", problem: "" }),
      (error) => Object.assign(outcome, { status: "", problem: error.message }),
    )
    .then(() => {
      unfinished -= 1;
      redraw();
    });
  redraw();
}

/** @param {string} status */
export function announce(status) {
  Object.assign(outcome, { status, problem: "" });
  redraw();
}

export const isActing = () => unfinished > 0;
export const isBusy = () => isActing() || [...used].some((key) => answers.get(key)?.isLoading);

/**
 * What a field shows: what was typed into it, for as long as its `scope` is the same, or else the `usual` text.
 * @type {(id: string, scope: string, usual: string) => Draft}
 */
export function draft(id, scope, usual) {
  if (drafts.get(id)?.scope !== scope) drafts.delete(id);
  const text = drafts.get(id)?.text ?? usual;
  return {
    id,
    text,
    isChanged: text !== usual,
    write(typed) {
      drafts.set(id, { scope, text: typed });
      redraw();
    },
    forget() {
      if (drafts.get(id)?.text === text) drafts.delete(id);
    },
  };
}
