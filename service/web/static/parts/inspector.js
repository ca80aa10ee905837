// The pane beside a network, which shows what is open: a document, an edge or a term.
import { elsewhere, place, screen } from "../core/address.js";
import { h } from "../core/dom.js";
import { load } from "../core/store.js";
import { figures, heading, link, note, pane, parted, searchLink, section, table, termLink, when } from "./controls.js";
import { scope, topicOf } from "./expansion.js";
import { anyOf, interval, number, percent, quote, without } from "./format.js";
import { sample } from "./hits.js";
import { reader } from "./reader.js";
import { statementList, stateSection } from "./statements.js";
import { trend } from "./trend.js";
import { verdictButtons } from "./verdicts.js";

/** An edge's two terms are near each other if at most this many words lie between them. */
const NEAR = 15;
const NEIGHBOURS = 12;
const SPELLINGS = 6;

/** @type {(expansion: Outline | undefined) => View | null} */
export function inspector(expansion) {
  const { doc, mark, term, other } = place;
  if (doc)
    return reader(doc, {
      query: mark || (expansion && anyOf(expansion.seeds)),
      expansion,
      closed: { doc: "", mark: "" },
    });
  if (term && other) return edgePane(term, other, expansion);
  return term ? termPane(term, expansion) : null;
}

/** @type {(query: string, expansion: Outline | undefined) => string} */
const allowed = (query, expansion) => without(query, expansion?.searched.exclude.map(quote) ?? []);

/** @type {(term: string, expansion: Outline | undefined) => View} */
function termPane(term, expansion) {
  const isSeed = [...(expansion?.searched.seeds ?? []), ...(expansion?.seed_forms ?? [])].includes(term);
  const steered = isSeed ? undefined : expansion;
  const topic = steered?.seeds.length ? topicOf(steered) : { exclude: expansion?.exclude };
  const evidence = load("explain", { term, ...topic, snippets: 1 }, { subject: `${scope()} ${term}` });
  const verdict = steered?.verdicts.find((one) => !one.hash && one.subject === term);
  const head = [
    heading(term, { term: "" }),
    h(
      "div.actions",
      steered && !evidence.error && verdictButtons(steered, { kind: "term", subject: term, label: term, verdict }),
      isSeed ? h("span.tag", "seed") : link(elsewhere("expand", { seed: [term] }), "Use as seed", { class: "button" }),
      link(screen("leads", { part: "aliases", q: term }), "Aliases", { class: "button" }),
    ),
  ];
  const body = when(evidence, (found) => {
    const q = allowed(anyOf([term, ...found.same_as]), expansion);
    const missed = steered && found.new ? without(q, steered.searched.seeds.map(quote)) : "";
    const periods = load("trend", { term, exclude: expansion?.searched.exclude }).data ?? [];
    const spellings = found.spellings.slice(0, SPELLINGS).map(({ spelling }) => h("bdi", spelling));
    return [
      counts(found, q, missed),
      spellings.length > 1 && note("Written as ", parted(spellings, ", ")),
      found.path && found.path.length > 1 && section("Path from the seed", path(found.path)),
      periods.length > 1 &&
        section("Share of the documents over time", trend(periods, allowed(quote(term), expansion))),
      section(missed ? "Where no seed occurs" : "In the text", sample({ q: missed || q }, expansion)),
      section("Neighbours", neighbours(term)),
      stateSection(term, steered?.seeds ?? []),
    ];
  });
  return pane("detail", "Term", { head, key: term }, body, statementList(term));
}

/** @type {(evidence: Evidence, q: string, missed: string) => View} */
function counts(evidence, q, missed) {
  /** @type {[string, Child][]} */
  const values = [["hits", searchLink({ q }, number(evidence.hits))]];
  if (evidence.new !== undefined)
    values.push(["without a seed", missed ? searchLink({ q: missed }, number(evidence.new)) : "0"]);
  if (evidence.precision != null) values.push([`precision (${interval(evidence)})`, percent(evidence.precision)]);
  return figures(values);
}

/** @type {(term: string, other: string, content: Child) => View} */
const edgeLink = (term, other, content) =>
  link({ term, other, doc: "", mark: "" }, content, { title: `Evidence for ${term} with ${other}` });

/** @param {string[]} terms */
function path(terms) {
  return h(
    "p.path",
    terms.map((term, at) => [at > 0 && edgeLink(terms[at - 1], term, "→"), termLink(term, { class: "chip" })]),
  );
}

/** @param {string} term */
function neighbours(term) {
  return when(load("neighbours", { term, top: NEIGHBOURS }), (rows) => {
    if (!rows.length) return note("It has no edge in the graph.");
    const cells = rows.map((row) => [
      termLink(row.term),
      edgeLink(term, row.term, number(row.weight)),
      row.npmi.toFixed(2),
    ]);
    return table(["Term", "#Times together", "#NPMI"], cells, { class: "neighbours" });
  });
}

/** @type {(term: string, other: string, expansion: Outline | undefined) => View} */
function edgePane(term, other, expansion) {
  const [near, both] = [`NEAR/${NEAR}`, "AND"].map((join) =>
    allowed(`${quote(term)} ${join} ${quote(other)}`, expansion),
  );
  const [nearHits, bothHits] = [near, both].map((query) => load("hits", { query, top: 1 }).data?.total);
  const head = heading([termLink(term), " with ", termLink(other)], { other: "" });
  const values = figures([
    [`hits within ${NEAR} words`, searchLink({ q: near }, number(nearHits))],
    ["hits that hold both", searchLink({ q: both }, number(bothHits))],
  ]);
  const shown = nearHits !== undefined && section("In the text", sample({ q: nearHits ? near : both }, expansion));
  return pane("detail", "Edge", { head, key: `${term} ${other}` }, values, shown);
}
