// The words that are used in a term's place, with the two uses side by side.
import { go, place } from "../core/address.js";
import { h } from "../core/dom.js";
import { draft, load } from "../core/store.js";
import { empty, field, form, heading, keyed, link, note, pane, section, when } from "./controls.js";
import { counted, number, quote } from "./format.js";
import { sample } from "./hits.js";
import { stateButton, statementList } from "./statements.js";
import { verdictButtons } from "./verdicts.js";

/** The ids of no more documents than this fit into a search. */
const MOST_IDS = 100;

/** @param {Outline | undefined} expansion */
const askedTerm = (expansion) => place.q || expansion?.seeds[0] || "";

/** @param {Outline | undefined} expansion */
export function aliasForm(expansion) {
  const term = draft("alias-of", askedTerm(expansion), askedTerm(expansion));
  return form(
    () => go({ q: term.text.trim(), lead: "", doc: "" }),
    { "aria-label": "Aliases" },
    field("Used in place of", term, { placeholder: "A word or phrase", required: true, ...keyed("/") }),
    h("button.primary", "Find"),
  );
}

/** @param {Outline | undefined} expansion */
export function aliasList(expansion) {
  const term = askedTerm(expansion);
  if (!term) return empty("Type a word, to find the code words and respellings that stand in for it.");
  return when(load("aliases", { term }), (rows) => {
    const items = rows.map((alias) => {
      const content = [
        h(
          "span.title",
          h("bdi", alias.term),
          " ",
          alias.strong && h("span.tag", "strong"),
          alias.stated && h("span.tag", "a text says so"),
        ),
        h("span.contexts", h("span.quoted", alias.term_context), h("span.quoted", alias.alias_context)),
        h(
          "span.byline",
          `${alias.kind} · used so in ${number(alias.documents)} of ${counted(alias.total, "document")}`,
        ),
      ];
      return h("li", link({ lead: alias.term, doc: "" }, content, { "aria-current": alias.term === place.lead }));
    });
    return items.length ? h("ul.hits.aliases", items) : empty("No word is used in its place.");
  });
}

/** @param {Outline | undefined} expansion */
export function aliasPane(expansion) {
  const term = askedTerm(expansion);
  const alias = term ? load("aliases", { term }).data?.find((row) => row.term === place.lead) : undefined;
  if (!alias) return null;
  const verdict = expansion?.verdicts.find((one) => !one.hash && one.subject === alias.term);
  const actions = h(
    "div.actions",
    expansion && verdictButtons(expansion, { kind: "term", subject: alias.term, label: alias.term, verdict }),
    stateButton({ kind: "same_as", term: alias.term, other: term }, h("span", "Same as ", h("bdi", term))),
  );
  const ids = alias.ids.slice(0, MOST_IDS).map(quote).join(" OR ");
  const q = ids && alias.documents < alias.total ? `${quote(alias.term)} AND id:(${ids})` : quote(alias.term);
  return pane(
    "detail",
    "Alias",
    { head: [heading(alias.term, { lead: "" }), actions], key: alias.term },
    note(
      `The program's guess, from like contexts. It shares ${counted(alias.shared, "document")} with `,
      h("bdi", term),
      ".",
    ),
    statementList(alias.term),
    section(ids ? "Where it is used that way" : "In the text", sample({ q }, expansion)),
  );
}
