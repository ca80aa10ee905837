// The queries that the seeds grow into, their network, and the evidence for each term.
import { place, screen } from "../core/address.js";
import { h } from "../core/dom.js";
import { load } from "../core/store.js";
import {
  details,
  empty,
  heading,
  keyed,
  link,
  note,
  pane,
  searchLink,
  section,
  table,
  termLink,
  when,
} from "../parts/controls.js";
import { aboutExpansion, scope, seedQuery, topicOf } from "../parts/expansion.js";
import { counted, grouped, interval, number, percent, quote, without } from "../parts/format.js";
import { sample } from "../parts/hits.js";
import { inspector } from "../parts/inspector.js";
import { networkPane } from "../parts/network.js";
import { statementList } from "../parts/statements.js";
import { verdictList, word } from "../parts/verdicts.js";

/** The parts of a query: a phrase, a bracket, or a word or operator. */
const PIECES = /"[^"]*"|[()]|[^\s()]+/g;
/** @type {[string, string][]} */
const COLUMNS = [
  ["Hits", "The records that the query matches."],
  ["New", "Those that no seed and no query above it matches."],
  ["Precision", "The relevant share of the hits, with a 90% interval. It appears once enough documents are judged."],
];

const CHANGED = h("span.changed", { role: "img", "aria-label": "Changed", title: "New since the last verdict" });

/** The queries that are shown, and those that they replaced after a verdict. */
let shown = { scope: "", queries: /** @type {string[]} */ ([]), before: /** @type {string[]} */ ([]) };

export const expand = () =>
  aboutExpansion((expansion) => {
    const answer = load("proposals", topicOf(expansion), { subject: scope() });
    const rows = answer.data?.rows;
    const paths = rows?.flatMap((row) => row.paths) ?? [];
    const terms = [...new Set([...paths.flatMap((path) => path.slice(-1)), ...paths.flat()])];
    const queries = when(answer, ({ rows, note: remark }) => [
      remark && note(remark),
      rows.length
        ? queryTable(expansion, rows)
        : empty("No query adds to these seeds. Try a wider width, or other seeds."),
    ]);
    const judged = expansion.verdicts.filter((verdict) => !verdict.hash);
    const head = [heading("Queries", null), rows && summary(expansion, rows)];
    return [
      pane(
        "list",
        "Queries",
        { head },
        queries,
        judged.length > 0 && section("Judged terms", verdictList(expansion, judged)),
        statementList(),
      ),
      networkPane(scope(), rows ? { terms, paths, expansion } : null),
      (rows || answer.error ? inspector(expansion) : null) ?? missedPane(expansion, rows),
    ];
  });

/** @type {(expansion: Outline, queries: Proposal[], earlier?: Proposal[]) => string} */
function beyond({ searched: { seeds } }, queries, earlier = []) {
  const any = queries.length > 1 ? queries.map(({ query }) => grouped(query)).join(" OR ") : queries[0].query;
  return without(any, [...seeds.map(quote), ...earlier.map(({ query }) => query)]);
}

/** @type {(expansion: Outline, q: string, count: number) => Child} */
function newCount({ has_focus }, q, count) {
  return count ? searchLink({ q, among: has_focus ? "beyond" : "" }, h("b", number(count))) : number(count);
}

/** @type {(expansion: Outline, rows: Proposal[]) => View} */
function summary(expansion, rows) {
  const { seeds, seed_hits } = expansion;
  const added = rows.reduce((sum, row) => sum + row.new, 0);
  const own = searchLink({ q: seedQuery(expansion) }, counted(seed_hits, "hit"));
  return h(
    "p.summary",
    seeds.length > 0 && [seeds.length > 1 ? "The seeds have " : "The seed has ", own, ". "],
    added > 0 && ["The queries add ", newCount(expansion, beyond(expansion, rows), added), "."],
  );
}

/** @type {(expansion: Outline, rows: Proposal[]) => View} */
function queryTable(expansion, rows) {
  const changed = changedQueries(rows);
  const hasPrecision = rows.some((row) => row.precision != null);
  const cells = rows.map((row, at) => {
    const fresh = beyond(expansion, [row], rows.slice(0, at));
    const estimate = row.precision == null ? "–" : [percent(row.precision), h("small", interval(row))];
    return [
      h("span.query", changed.includes(row.query) && CHANGED, queryPieces(expansion, row), aliasMark(row)),
      searchLink({ q: row.query }, number(row.hits), { class: "hit-count" }),
      newCount(expansion, fresh, row.new),
      ...(hasPrecision ? [estimate] : []),
    ];
  });
  const columns = ["Query", "#Hits", "#New", ...(hasPrecision ? ["#Precision"] : [])];
  return table(columns, cells, { class: "queries", tabindex: -1, ...keyed("q") });
}

/** @param {Proposal} row */
function aliasMark({ alias_of: q, paths }) {
  if (!q) return null;
  const evidence = screen("leads", { part: "aliases", q, lead: paths[0].at(-1) });
  return link(evidence, ["alias of ", h("bdi", q)], { class: "tag alias" });
}

/** @param {Proposal[]} rows */
function changedQueries(rows) {
  const queries = rows.map((row) => row.query);
  if (shown.scope !== scope()) shown = { scope: scope(), queries, before: queries };
  else if (queries.join("\n") !== shown.queries.join("\n")) shown = { ...shown, queries, before: shown.queries };
  return queries.filter((query) => !shown.before.includes(query));
}

/**
 * A query with a link for each of its terms. What rules out the excluded terms is the same in all, and is left off.
 * @type {(expansion: Outline, row: Proposal) => Child}
 */
function queryPieces({ verdicts, exclude }, { query, paths }) {
  const terms = new Set(paths.map((path) => path.at(-1)));
  const pieces = [...query.matchAll(PIECES)].map(([piece]) => piece);
  const end = exclude.length ? pieces.indexOf("NOT") - 1 : pieces.length;
  return pieces.slice(0, end).map((piece) => {
    const term = piece.replace(/^"|"$/g, "");
    if (!terms.has(term)) return [h("span.operator", piece), " "];
    const verdict = verdicts.find((one) => !one.hash && one.subject === term);
    const props = {
      key: term,
      class: `chip ${verdict ? word(verdict.accepted) : ""}`,
      "aria-current": term === place.term,
    };
    return [termLink(term, props), " "];
  });
}

/** @type {(expansion: Outline, rows: Proposal[] | undefined) => View} */
function missedPane(expansion, rows) {
  const review = link(screen("review"), "Review documents", { class: "button" });
  const head = [
    heading("What the seeds miss", null),
    h("div.actions", review, h("span.soft", "or choose a term or an edge.")),
  ];
  const found = rows?.length
    ? [sample({ q: beyond(expansion, rows) }, expansion), section("The columns", details(COLUMNS))]
    : null;
  return pane("detail", "What the seeds miss", { head }, found);
}
