// The left panel: the corpus's topics at first, and then the ranked queries and the judgements.
import { button, counted, element, number, parted, precision, text } from "./elements.js";

export const termsOf = (rows) => [...new Set(rows.flatMap((row) => row.paths.map((path) => path.at(-1))))];

export function overview(communities, runs, actions) {
  const saved = [...new Map(runs.map((run) => [run.name, run])).values()].sort((a, b) => b.time.localeCompare(a.time));
  const savedItem = ({ name, seeds, queries, judgements }) =>
    text("li",
      button(".link", () => actions.openSaved(name), name),
      text("p.soft.small", text("bdi", seeds), ` · ${counted(queries, "query", "queries")} · ${counted(judgements, "judgement")}`));
  const topic = ({ terms, size }) =>
    text("li",
      text("div.terms", terms.slice(0, 5).map((term) => button(".term", () => actions.expand([term]), term))),
      text("p.soft.small", counted(size, "term")));
  return [
    saved.length > 0 && [text("h2", "Saved expansions"), text("ul.rows.saved", saved.map(savedItem))],
    text("h2", "Topics in this corpus"),
    text("p.soft.small", "Terms that keep company. Choose one to use it as a seed."),
    text("ul.rows.topics", communities.map(topic)),
  ];
}

export function expansion({ name, rows, judgements }, earlier, actions) {
  const known = new Set(earlier?.map((row) => row.query));
  const accepted = new Set(judgements.filter((item) => item.accepted).map((item) => item.subject));
  const word = (token, terms) => {
    const term = token.replaceAll('"', "");
    if (!terms.includes(term)) return text("span.operator", token);
    return button(accepted.has(term) ? ".term.accepted" : ".term", () => actions.openTerm(term), term, { "data-term": term });
  };
  // Operators and brackets stay on the line of the term beside them.
  const clauses = (row) => {
    const [terms, groups] = [termsOf([row]), [[]]];
    for (const token of row.query.match(/"[^"]*"|[()]|[^\s()]+/g)) {
      if (groups.at(-1).some((part) => part.matches(".term")) && token !== ")") groups.push([]);
      groups.at(-1).push(word(token, terms));
    }
    return groups.map((parts) => text("span.clause", parts));
  };
  const line = (row) =>
    text(earlier && !known.has(row.query) ? "tr.changed" : "tr",
      text("td.soft", row.rank),
      text("td", text("div.terms", clauses(row))),
      text("td.number", button(".link", () => actions.openQuery(row), number(row.hits), { "aria-label": `${row.hits} hits of ${row.query}` })),
      text("td.number", text("b", number(row.new))),
      text("td.number", precision(row)));
  const heads = [
    ["Hits", "Documents that the query matches"],
    ["New", "Hits that neither a seed nor an earlier query matches"],
    ["Prec.", "The share of the hits that is on topic, with a 90% interval, once enough documents are judged"],
  ].map(([label, title]) => element("th.number", { title }, label));
  const found = rows.reduce((sum, row) => sum + row.new, 0);
  return [
    text("h2", "Queries"),
    rows.length
      ? [
          text("p.soft.small", `Together they add ${counted(found, "hit")} that the seeds miss.`),
          text("table.queries", text("thead", text("tr", text("th", "#"), text("th", "Query"), heads)), text("tbody", rows.map(line))),
        ]
      : text("p.empty", "No query is worth adding. Add a seed, accept a term from the network, or try another model."),
    text("div.steering",
      text("h2", "Judgements"),
      text("p.soft.small", name ? ["Saved as ", text("b", name), "."] : "Accept or reject a term or a document to steer the queries. The first judgement or export saves the expansion."),
      text("ul.rows.judgements", judgements.toReversed().map((item) => judgement(item, actions)))),
  ];
}

function judgement({ number, kind, subject, accepted, author, time }, actions) {
  return text("li",
    text("div",
      text(accepted ? "b.accepted" : "b.rejected", accepted ? "Accepted " : "Rejected "),
      kind === "document" && "document ",
      text("bdi", subject),
      text("p.soft.small", parted([text("bdi", author), `${time.slice(0, 16).replace("T", " ")} UTC`], " · "))),
    button("", () => actions.undo([number]), "Undo", { "aria-label": `Undo the judgement on ${subject}` }));
}
