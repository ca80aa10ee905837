// What to follow up: identifiers, the authors and sources that posted them, and aliases.
import { elsewhere, go, place, screen } from "../core/address.js";
import { h } from "../core/dom.js";
import { load } from "../core/store.js";
import { aliasForm, aliasList, aliasPane } from "../parts/aliases.js";
import {
  empty,
  heading,
  link,
  menu,
  note,
  pane,
  searchLink,
  section,
  switcher,
  table,
  when,
} from "../parts/controls.js";
import { opened, seedQuery, titleOf, topicOf } from "../parts/expansion.js";
import { anyOf, number, quote } from "../parts/format.js";
import { sample } from "../parts/hits.js";
import { inspector } from "../parts/inspector.js";
import { resultTable } from "../parts/rows.js";

const PARTS = { identifiers: "Identifiers", authors: "Authors", sources: "Sources", aliases: "Aliases" };
const KINDS = ["domain", "url", "email", "ip", "handle", "hashtag", "hash", "cve", "wallet"];
const LISTED = 200;
const CORPUS = "corpus";

/** @returns {Contents} */
export function leads() {
  const answer = opened();
  const expansion = answer?.data;
  const part = place.part in PARTS ? place.part : "identifiers";
  const parts = Object.entries(PARTS).map(([value, name]) => ({
    name,
    to: screen("leads", { part: value, within: place.within }),
    isCurrent: value === part,
  }));
  if (answer && !expansion)
    return {
      panes: pane(
        "message",
        "Message",
        {},
        when(answer, () => null),
      ),
    };
  const within = place.within === CORPUS ? undefined : expansion;
  const isAliases = part === "aliases";
  const choices = isAliases
    ? aliasForm(expansion)
    : [expansion && withinMenu(expansion), part === "identifiers" && kindMenu()];
  const lead = place.lead && (isAliases ? aliasPane(expansion) : leadPane(part, expansion));
  const waiting = pane("detail", "Lead", {}, empty("Choose a lead to see its documents, and what it is linked to."));
  return {
    toolbar: h("div.actions", switcher("Kinds of lead", parts), choices),
    panes: [
      pane("list", "Leads", { key: part }, isAliases ? aliasList(expansion) : list(part, within)),
      inspector(expansion) ?? (lead || waiting),
    ],
  };
}

/** @type {(part: string, within: Outline | undefined) => Child} */
function list(part, within) {
  return part === "identifiers" ? identifiers(within) : origins(part === "authors" ? "author" : "source", within);
}

/** @param {Outline} expansion */
function withinMenu(expansion) {
  const choice = { id: "within", text: place.within, write: (/** @type {string} */ within) => go({ within }) };
  return menu("In", choice, [
    ["", titleOf(expansion)],
    [CORPUS, "the whole corpus"],
  ]);
}

function kindMenu() {
  const choice = { id: "kind", text: place.kind, write: (/** @type {string} */ kind) => go({ kind }) };
  return menu("Kind", choice, [["", "any"], ...KINDS.map((kind) => [kind])]);
}

/** @param {string} lead */
const leadLink = (lead) => link({ lead, doc: "", term: "" }, h("bdi", lead), { "aria-current": lead === place.lead });

/** @param {Outline | undefined} within */
function identifiers(within) {
  const among = within && (within.name ? { name: within.name } : { seed: within.seeds });
  return when(load("identifiers", { ...among, kind: place.kind, top: LISTED }), (rows) => {
    if (!rows.length) return empty("These documents hold no such identifier.");
    const cells = rows.map(({ identifier, kind, documents, total }) => [
      leadLink(identifier),
      h("span.soft", kind),
      ...(within ? [countAmong(within, identifier, documents)] : []),
      link({ lead: identifier, doc: "", term: "" }, number(total)),
    ]);
    const which = within?.name ? "the found set of its last saved run" : "the documents that hold a seed";
    return [
      note(within ? `The identifiers that most set ${which} apart from the rest.` : "The commonest identifiers."),
      table(["Identifier", "Kind", ...(within ? ["#Documents here", "#In all"] : ["#Documents"])], cells),
    ];
  });
}

/** @type {(within: Outline, identifier: string, count: number) => Child} */
function countAmong({ name, seeds }, identifier, count) {
  const q = quote(identifier);
  return searchLink(name ? { q, name, among: "found" } : { q: `${q} AND (${anyOf(seeds)})` }, number(count));
}

/** @type {(by: "author" | "source", within: Outline | undefined) => Child} */
function origins(by, within) {
  if (!within?.seeds.length) {
    const name = by === "author" ? "shared-identifiers" : "shared-identifiers-sources";
    return [
      note(`The ${by}s that have the most identifiers in common.`),
      named(name, { top: LISTED }, `No two ${by}s share one.`),
    ];
  }
  return when(load("triage", { ...topicOf(within), by, top: LISTED }), (rows) => {
    if (!rows.length) return empty(`No document names its ${by}.`);
    const cells = rows.map(({ [by]: lead = "", copies, with_seeds }) => [
      leadLink(lead),
      searchLink(
        { [by]: lead, q: within.exclude.length ? `NOT (${anyOf(within.searched.exclude)})` : "" },
        number(copies),
      ),
      with_seeds ? searchLink({ [by]: lead, q: seedQuery(within) }, number(with_seeds)) : "0",
    ]);
    return [
      note(`The ${by}s whose records are most on the topic.`),
      table([by === "author" ? "Author" : "Source", "#Records", "#With a seed"], cells),
    ];
  });
}

/** @type {(name: string, parameters: Row, nothing: string) => Child} */
function named(name, parameters, nothing) {
  const answer = load("query", {}, { path: `queries/${name}`, body: { parameters } });
  /** @param {Row} row */
  const searchOf = (row) => {
    const { identifier, author = "", source = "" } = { ...parameters, ...row };
    return { q: quote(String(identifier)), author: String(author), source: String(source) };
  };
  return when(answer, (rows) => (rows.length ? resultTable(rows, searchOf) : note(nothing)));
}

/** @type {(part: string, expansion: Outline | undefined) => View} */
function leadPane(part, expansion) {
  const { lead } = place;
  /** @type {(label: string, actions: Child, ...body: Child[]) => View} */
  const show = (label, actions, ...body) =>
    pane("detail", label, { head: [heading(lead, { lead: "" }), actions], key: lead }, body);
  if (part === "sources")
    return show("Source", null, section("Its records", sample({ q: "", source: lead }, expansion)));
  if (part === "authors") {
    return show(
      "Author",
      null,
      section("Identifiers that they posted", named("author-identifiers", { author: lead }, "None.")),
      section("What they wrote", sample({ q: "", author: lead }, expansion)),
    );
  }
  return show(
    "Identifier",
    h("div.actions", link(elsewhere("expand", { seed: [lead] }), "Use as seed", { class: "button" })),
    section(
      "Who posted it",
      named("identifier-authors", { identifier: lead }, "None of its documents names an author."),
    ),
    section("Where it appeared, in order", named("identifier-spread", { identifier: lead }, "Nowhere.")),
    section("In the text", sample({ q: quote(lead) }, expansion)),
  );
}
