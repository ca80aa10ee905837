// Search and read.
import { go, place, screen } from "../core/address.js";
import { h } from "../core/dom.js";
import { draft, load } from "../core/store.js";
import { details, empty, field, form, keyed, pane, section } from "../parts/controls.js";
import { opened } from "../parts/expansion.js";
import { hitsPane, paging, total } from "../parts/hits.js";
import { reader } from "../parts/reader.js";

const EVERYTHING = "id:*";
const SUGGESTED_SOURCES = 200;
const AMONG = new Map([
  ["found", "in the found set"],
  ["beyond", "outside the documents that Cypher chose"],
]);
/** @type {[string, string][]} */
const SYNTAX = [
  ['tax "credit card"', "both, in any form of the words"],
  ["tax OR duty NOT fee", "either, and not the third"],
  ["tax NEAR/5 fraud", "at most five words apart"],
  ["encrypt* colour~1", "a wildcard, and a near spelling"],
  ["=Bush", "just this spelling"],
  ["title:tax label:spam", "in one field"],
];

/** @returns {Contents} */
export function search() {
  const { q, since, until, source, author, among, doc } = place;
  const asked = JSON.stringify([q, since, until, source, author, among]);
  const query = q || EVERYTHING;
  const answer = opened();
  const expansion = answer?.data;
  const parameters = {
    query,
    since,
    until,
    source,
    author,
    among,
    name: among ? place.name : expansion?.name,
    ...paging(),
  };
  const hits = load("hits", parameters, { subject: `search ${asked}` });
  const head =
    hits.data && h("p", total(hits.data, q ? "hit" : "record"), among && h("span.soft", ` · ${AMONG.get(among)}`));
  const syntax = section("How to ask", details(SYNTAX.map(([example, meaning]) => [example, meaning])));
  return {
    toolbar: searchForm(asked),
    panes: [
      hitsPane(hits, "Hits", head, "No document matches."),
      doc
        ? reader(doc, { query: q, expansion, closed: { doc: "" } })
        : pane("detail", "Document", {}, empty("Choose a document to read it."), h("div.syntax", syntax)),
    ],
  };
}

/** @param {string} asked */
function searchForm(asked) {
  const names = /** @type {const} */ (["q", "since", "until", "source", "author"]);
  const typed = names.map((name) => draft(name, asked, place[name]));
  const [q, since, until, source, author] = typed;
  const submit = () => go(screen("search", Object.fromEntries(typed.map(({ id, text }) => [id, text.trim()]))));
  const sources = load("sources", { top: SUGGESTED_SOURCES }).data ?? [];
  return form(
    submit,
    { id: "find", role: "search" },
    field("Search", q, { class: "wide whole", placeholder: 'tax AND ("credit card" OR loan)', ...keyed("/") }),
    field("From", since, { type: "date" }),
    field("to", until, { type: "date" }),
    field("Source", source, { class: "narrow", list: "sources", placeholder: "Any" }),
    field("Author", author, { class: "narrow", placeholder: "Any" }),
    h(
      "datalist",
      { id: "sources" },
      sources.map((row) => h("option", { value: row.source })),
    ),
    h("button.primary", "Search"),
  );
}
