// The corpus at a glance: its topics, its sources and the saved expansions.
import { elsewhere, place } from "../core/address.js";
import { h } from "../core/dom.js";
import { load } from "../core/store.js";
import { figures, heading, link, note, pane, searchLink, section, table, termLink, when } from "../parts/controls.js";
import { expansionForm } from "../parts/expansion.js";
import { anyOf, counted, day, number } from "../parts/format.js";
import { sample } from "../parts/hits.js";
import { inspector } from "../parts/inspector.js";
import { networkPane } from "../parts/network.js";
import { statementList } from "../parts/statements.js";

const TOPICS = 40;
const SOURCES = 10;
/** A topic is named, and expanded, by this many of its terms. */
const NAMING_TERMS = 3;

/** @returns {Contents} */
export function overview() {
  const topics = load("communities", { top: TOPICS });
  const topic = topics.data?.find(({ community }) => String(community) === place.topic);
  return {
    toolbar: expansionForm(),
    panes: [
      pane("list", "Topics", { head: heading("Topics", null) }, when(topics, topicList)),
      networkPane(`topic ${place.topic}`, topics.data ? { terms: topic?.terms ?? [] } : null),
      inspector(undefined) ?? (topic ? topicPane(topic) : corpusPane()),
    ],
  };
}

/** @param {Community[]} topics */
function topicList(topics) {
  const items = topics.map(({ community, name, size, terms }) => {
    const topic = String(community);
    const more = terms.slice(NAMING_TERMS, 2 * NAMING_TERMS).join(", ");
    const content = [
      h("span.title.quoted", name),
      h("span.byline", h("bdi", more), more && " · ", counted(size, "term")),
    ];
    return h("li", link({ topic, term: "", other: "", doc: "" }, content, { "aria-current": topic === place.topic }));
  });
  return items.length ? h("ul.hits.topics", items) : note("The corpus has no terms yet. Search still works.");
}

/** @param {Community} topic */
function topicPane({ community, name, terms }) {
  const seed = terms.slice(0, NAMING_TERMS);
  const expand = link(elsewhere("expand", { seed }), "Expand these three", { class: "button" });
  return pane(
    "detail",
    "Topic",
    { head: [heading(name, { topic: "" }), h("div.actions", expand)], key: String(community) },
    section(
      "Its most typical terms",
      h(
        "p.path",
        terms.map((term) => termLink(term, { class: "chip" })),
      ),
    ),
    section("Documents that hold them", sample({ q: anyOf(terms) }, undefined)),
  );
}

function corpusPane() {
  const status = load("status");
  const counts = when(status, ({ documents, duplicates, terms, languages }) => [
    figures([
      ["records", searchLink({}, number(documents + duplicates))],
      ["distinct texts", number(documents)],
      ["terms", number(terms)],
    ]),
    note(`By language: ${languages}.`),
  ]);
  const sources = when(load("sources", { top: SOURCES }), (rows) =>
    table(
      ["Source", "#Records"],
      rows.map(({ source, records }) => [h("bdi", source), searchLink({ source }, number(records))]),
    ),
  );
  return pane(
    "detail",
    "Corpus",
    { head: heading(status.data?.workspace ?? "Corpus", null) },
    counts,
    section("Saved expansions", when(load("expansions"), savedList)),
    statementList(),
    section("Largest sources", sources),
  );
}

/** @param {Run[]} runs */
function savedList(runs) {
  if (!runs.length) return note("None yet. Expand a seed, and the first verdict or export saves it.");
  const latest = [...new Map(runs.map((run) => [run.name, run])).values()].sort((a, b) => b.time.localeCompare(a.time));
  const items = latest.map(({ name, seeds, run, time }) => {
    const content = [h("span.title.quoted", name), h("span.byline", h("bdi", seeds), ` · run ${run}, ${day(time)}`)];
    return h("li", link(elsewhere("expand", { name }), content));
  });
  return h("ul.hits.few.saved", items);
}
