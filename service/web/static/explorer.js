// The explorer's state, and what each action does to it.
import { download, get, post, takeToken } from "./api.js";
import { counted, fill, text } from "./elements.js";
import * as evidence from "./evidence.js";
import { Drawing } from "./network.js";
import * as results from "./results.js";

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((found) => [found.id, found]));
const main = document.querySelector("main");

/** The expansion on show, or null on the overview. Its `name` is null until the first judgement or export saves it. */
let shown = null;
let openedTerm = null;
let drawing = null;

// Actions run one after another, so a slow answer cannot overwrite a later one, nor a double click save twice.
let queue = Promise.resolve();
let waiting = 0;
const queued = (action) => (...values) => {
  waiting += 1;
  main.ariaBusy = "true";
  queue = queue
    .then(() => action(...values))
    .then(() => fill(page.error), complain)
    .finally(() => (main.ariaBusy = String(--waiting > 0)));
};

function complain({ message }) {
  fill(page.error, message.split("`").map((part, at) => (at % 2 ? text("code", part) : part)));
}

const announce = (words) => fill(page.status, words);
const phrases = (input) => input.value.split(",").map((phrase) => phrase.trim()).filter(Boolean);
const saved = (name, rest = "") => `expansions/${encodeURIComponent(name)}${rest}`;
const topic = () => (!shown ? {} : shown.name ? { name: shown.name } : { seed: shown.seeds, exclude: shown.exclude, model: shown.model });
const verdictOn = (kind, key) => shown?.judgements.find((item) => item.kind === kind && (item.hash ?? item.subject) === key)?.accepted;

/** Show the overview (null), a saved expansion ({name}) or an unsaved one ({seeds, exclude, model}). */
async function visit(place) {
  if (!place) return showOverview();
  const { name, seeds, exclude, model } = place;
  shown = name ? await get(saved(name)) : { ...place, judgements: [], rows: await get("expand", { seed: seeds, exclude, model }) };
  await showExpansion();
  await showReading();
  announce(`${counted(shown.rows.length, "query", "queries")} for ${shown.seeds.join(", ") || "the whole corpus"}.`);
}

// The place is kept in the history's state, not its address, so that seeds stay out of the browser's history list.
async function go(place) {
  await visit(place);
  history.pushState(place, "");
}

async function showOverview() {
  const [status, communities, runs] = await Promise.all([get("status"), get("communities", { top: 12 }), get("expansions")]);
  shown = openedTerm = null;
  showChoices({ seeds: [], exclude: [], model: "auto" });
  fill(page.list, results.overview(communities, runs, actions));
  fill(page.detail, evidence.welcome(status));
  await draw();
  announce("");
}

async function showExpansion(earlier) {
  showChoices(shown);
  fill(page.list, results.expansion(shown, earlier, actions));
  await draw();
}

function showChoices({ seeds, exclude, model }) {
  [page.seeds.value, page.exclude.value, page.model.value] = [seeds.join(", "), exclude.join(", "), model];
  for (const option of page.format.options) option.disabled = !shown && option.value !== "report";
  if (!shown) page.format.value = "report";
  main.hidden = false;
}

async function draw() {
  drawing ??= new Drawing(page.network, page.legend, { open: actions.openTerm, announce });
  const seeds = shown?.seeds.map((seed) => seed.toLowerCase()) ?? [];
  const found = results.termsOf(shown?.rows ?? []);
  const room = drawing.room;
  const paths = shown?.rows.flatMap((row) => row.paths) ?? [];
  const first = (items) => [...new Set(items)].slice(0, room.top);
  const around = { term: first([...seeds, ...found, ...paths.flat()]), path: first(paths.map((path) => path.join(" > "))) };
  const top = shown ? Math.min(room.top, 15 + 2 * around.term.length) : room.top;
  const network = await get("network", { ...around, ...room, top, exclude: shown?.exclude ?? [] });
  const rejected = shown?.judgements.filter((item) => item.kind === "term" && !item.accepted).map((item) => item.subject);
  drawing.show(network, room, { seeds: new Set(seeds), found: new Set(found), rejected: new Set(rejected) });
  drawing.select(openedTerm);
}

function showDetail(content, term = null) {
  openedTerm = term;
  fill(page.detail, content).scrollTop = 0;
  drawing.select(term);
  for (const chip of page.list.querySelectorAll("[data-term]")) chip.ariaCurrent = chip.dataset.term === term ? "true" : null;
}

async function showReading() {
  if (!shown.seeds.length) return showDetail(evidence.welcome(await get("status")));
  const documents = await get("triage", { ...topic(), new: true, top: 8 });
  showDetail(evidence.reading(documents, results.termsOf(shown.rows), actions));
}

async function showTerm(term) {
  const trend = get("trend", { term, exclude: shown?.exclude ?? [] });
  const [found, periods] = await Promise.all([get("explain", { term, ...topic(), snippets: 6 }), trend]);
  showDetail(evidence.term(found, periods, verdictOn("term", term), actions), term);
}

const focusDetail = () => page.detail.querySelector(".subject").focus();

/** Give the expansion on show a name, so that it can be judged and replayed. */
async function keep() {
  if (shown.name) return;
  const { seeds, exclude, model } = shown;
  shown.name = (await post("expansions", { seeds, exclude, model })).name;
  history.replaceState({ name: shown.name }, "");
  fill(page.list, results.expansion(shown, null, actions));
}

/** Run the saved expansion again after a judgement, and say how its terms changed. */
async function steer(words) {
  const earlier = shown.rows;
  const [rows, judgements] = await Promise.all([post(saved(shown.name, "/runs")), get(saved(shown.name, "/judgements"))]);
  shown = { ...shown, rows, judgements };
  await showExpansion(earlier);
  await (openedTerm ? showTerm(openedTerm) : showReading());
  focusDetail();
  const [before, after] = [earlier, rows].map(results.termsOf);
  const only = (these, those) => these.filter((term) => !those.includes(term)).join(", ") || "none";
  announce(`${words} Terms gained: ${only(after, before)}. Lost: ${only(before, after)}.`);
}

const actions = {
  expand: queued((seeds) => go({ seeds, exclude: phrases(page.exclude), model: page.model.value })),
  openSaved: queued((name) => go({ name })),
  openTerm: queued(async (term) => {
    await showTerm(term);
    focusDetail();
  }),
  openQuery: queued(async (row) => {
    showDetail(evidence.query(row, await get("search", { query: row.query }), results.termsOf([row]), actions));
    focusDetail();
  }),
  openDocument: queued(async (id, terms, source) => {
    // Two sources may use one id for different texts.
    const named = await get("show", { id, top: 1000 });
    const { hash } = named.find((row) => row.source === source) ?? named[0];
    const close = () => page.document.close();
    const judge = shown?.seeds.length > 0 && ((accepted) => (close(), actions.judge("document", hash, accepted)));
    const occurrences = named.filter((row) => row.hash === hash).slice(0, 5);
    fill(page.document, evidence.wholeDocument(occurrences, terms, { verdict: verdictOn("document", hash), judge, close }));
    page.document.showModal();
  }),
  judge: queued(async (kind, subject, accepted) => {
    await keep();
    const [made] = await post(saved(shown.name, "/judgements"), { verdicts: [{ kind, subject, accepted }] });
    await steer(`${accepted ? "Accepted" : "Rejected"} ${made.subject}.`);
  }),
  undo: queued(async (numbers) => {
    if (!shown?.judgements.length) return announce("There is no judgement to undo.");
    const [undone] = await post(saved(shown.name, "/undo"), { numbers });
    await steer(`Undid the judgement on ${undone.subject}.`);
  }),
  export: queued(async () => {
    const format = page.format.value;
    // What is handed on must be on record, and a name exports its last saved run.
    await (shown?.name ? post(saved(shown.name, "/runs")) : shown && keep());
    const file = await download(format === "report" ? "report" : "export", { format, ...topic() }, shown?.name ?? "corpus");
    announce(`Exported ${file}.`);
  }),
};

const press = (selector) => (page.document.open ? page.document : page.detail).querySelector(selector)?.click();
const KEYS = {
  "/": () => (page.seeds.focus(), page.seeds.select()),
  q: () => (page.list.querySelector("[aria-current]") ?? page.list.querySelector("button"))?.focus(),
  n: () => page.network.focus(),
  a: () => press(".accept"),
  r: () => press(".reject"),
  u: () => page.document.open || actions.undo([]),
};

addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});

page.ask.addEventListener("submit", (event) => {
  event.preventDefault();
  const seeds = phrases(page.seeds);
  if (seeds.length) actions.expand(seeds);
  else complain({ message: "Type a seed: a word or phrase that marks what you are after." });
});
page.home.addEventListener("click", queued(() => go(null)));
page.export.addEventListener("click", actions.export);

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => drawing && draw().catch(complain), 200);
});

const arrive = queued(() => (takeToken(), visit(history.state)));
addEventListener("popstate", arrive);
arrive();
