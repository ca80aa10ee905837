// The right panel and the document window: what stands behind a term or a query.
import { button, counted, element, figures, number, parted, precision, quoted, text, trend } from "./elements.js";

const heading = (words) => element("h2.subject.quoted", { tabindex: -1 }, words);

export function welcome(status) {
  const steps = [
    ["Type a seed", "A word or phrase that marks what you are after."],
    ["Read the evidence", "Each query finds documents that the seed misses. Open a term to see why."],
    ["Accept or reject", "The queries change with each judgement, and any judgement can be undone."],
    ["Export", "As queries for another search tool, or as a report for the case file."],
  ];
  return [
    heading(status.workspace),
    figures({ documents: number(status.documents), terms: number(status.terms), edges: number(status.edges) }),
    text("h2", "Find what your seeds miss"),
    text("ol.steps", steps.map(([step, how]) => text("li", text("b", step), text("p.soft", how)))),
  ];
}

export function reading(documents, terms, actions) {
  return [
    heading("Read first"),
    text("p.soft.small", "The likeliest documents that hold no seed. Choose a term to see its evidence here."),
    documents.length ? snippets(documents, terms, actions) : text("p.empty", "Every document holds a seed or an excluded term."),
  ];
}

export function query(row, documents, terms, actions) {
  return [
    heading(row.query),
    figures({ hits: number(row.hits), new: number(row.new), precision: precision(row) }),
    text("h2", row.hits > documents.length ? `The best ${documents.length} hits` : "Hits"),
    snippets(documents, terms, actions),
  ];
}

export function term(evidence, periods, verdict, actions) {
  const { term, seeds, path, spellings, variants } = evidence;
  const counts = seeds
    ? { hits: number(evidence.hits), "without a seed": number(evidence.new), precision: precision(evidence) }
    : { hits: number(evidence.hits), documents: number(evidence.documents), sources: number(evidence.sources) };
  const judgeable = seeds && !seeds.includes(term);
  const section = (title, ...content) => [text("h2", title), content];
  const listed = (items) => text("p", parted(items.map((item) => text("bdi", item)), ", "));
  return [
    heading(term),
    text("div.actions",
      judgeable && verdicts(verdict, (accepted) => actions.judge("term", term, accepted)),
      !seeds?.includes(term) && button(seeds ? "" : ".primary", () => actions.expand([term]), "Use as seed")),
    figures(counts),
    judgeable && path.length > 1 && section("Path from the seed", text("p", parted(path.map((step) => text("bdi", step)), " → "))),
    spellings.length > 1 && section("Spellings", listed(spellings.slice(0, 8).map((item) => `${item.spelling} (${number(item.count)})`))),
    variants.length > 0 && section("Look-alikes", listed(variants.slice(0, 8).map((item) => item.variant))),
    periods.length > 1 && section("Over time", trend(periods)),
    section(`In the text · ${counted(evidence.sources, "source")}`,
      snippets(evidence.snippets, [term, ...spellings.map((item) => item.spelling)], actions)),
  ];
}

/** `judge` is left out where there is no expansion to steer. */
export function wholeDocument(occurrences, terms, { verdict, judge, close }) {
  const [{ id, title, text: content }] = occurrences;
  const place = (row) => [row.id, row.source, row.author, row.date?.slice(0, 10), row.label].filter(Boolean);
  return [
    text("div.top", text("h2.subject.quoted", title || id), text("div.actions", judge && verdicts(verdict, judge), button("", close, "Close", { autofocus: "" }))),
    text("ul.soft.small", occurrences.map((row) => text("li", parted(place(row).map((part) => text("bdi", part)), " · ")))),
    element("div.body", { tabindex: 0 }, quoted(content, terms)),
  ];
}

function verdicts(verdict, judge) {
  return [true, false].map((accepted) =>
    button(accepted ? ".accept" : ".reject", () => verdict === accepted || judge(accepted), accepted ? "Accept" : "Reject", {
      "aria-pressed": verdict === accepted,
    }));
}

function snippets(documents, terms, actions) {
  const item = ({ id, hash, source, snippet }) =>
    text("li",
      quoted(snippet, terms),
      text("p.soft.small", button(".link", () => actions.openDocument(hash ?? id, terms, source), text("bdi", id)), " · ", text("bdi", source)));
  return text("ul.rows.snippets", documents.map(item));
}
