// Read-only Cypher, typed or from the library, with its result as a table and a drawing.
import { elsewhere, go, place, screen } from "../core/address.js";
import { post } from "../core/api.js";
import { h } from "../core/dom.js";
import { act, draft, load, refresh } from "../core/store.js";
import { canvasPane, room } from "../parts/canvas.js";
import {
  bound,
  button,
  details,
  empty,
  field,
  form,
  heading,
  keyed,
  link,
  menu,
  note,
  pane,
  searchLink,
  when,
} from "../parts/controls.js";
import { opened } from "../parts/expansion.js";
import { counted, number, quote } from "../parts/format.js";
import { inspector } from "../parts/inspector.js";
import { follow, holdsNodes, resultTable } from "../parts/rows.js";

const EXAMPLE = `MATCH (d:Document {workspace: $workspace})
WITH d ORDER BY d.id LIMIT 4
MATCH (d)-[m:MENTIONS]->(t:Term)
RETURN d, m, t ORDER BY m.count DESC LIMIT 40`;
const MOST_ROWS = 500;
/** With more relationships than this, their types would hide the nodes. */
const MOST_CAPTIONS = 40;
/** What the nodes of each label give an expansion. */
const STARTS = new Map([
  ["Term", "seeds_from"],
  ["Identifier", "seeds_from"],
  ["Document", "focus_from"],
]);

/** @returns {Contents} */
export function cypher() {
  const library = load("queries").data ?? [];
  const answer = result(library);
  const rows = answer?.data?.slice(0, MOST_ROWS) ?? [];
  const drawing = holdsNodes(rows) ? drawingOf(rows) : null;
  const node = drawing?.data?.nodes.find(({ term }) => term === place.node);
  const count =
    answer?.data &&
    `${counted(answer.data.length, "row")}${answer.data.length > MOST_ROWS ? `; the first ${MOST_ROWS} are shown` : ""}`;
  const body = answer
    ? when(answer, () => (rows.length ? resultTable(rows) : empty("The result has no rows.")))
    : empty("Run a statement, or choose a named query. Nodes, relationships and paths in a result are drawn.");
  const table = pane(
    "rows",
    "Rows",
    { head: count && h("div.actions", h("b.total", count), expandButton(rows)) },
    body,
  );
  const open = inspector(opened()?.data) ?? (node && nodePane(node, drawing?.data));
  return { toolbar: statementForm(library), panes: drawing ? [drawingPane(drawing), open ?? table] : [table, open] };
}

/**
 * A statement whose first column holds terms, identifiers or documents can start an expansion.
 * @param {Row[]} rows
 */
function expandButton([row = {}]) {
  const { labels = [] } = /** @type {{ labels?: string[] }} */ (Object.values(row)[0] ?? {});
  const start = labels.map((label) => STARTS.get(label)).find(Boolean);
  if (!place.cypher || !start) return null;
  const request = { [start]: place.cypher };
  const expand = async () => {
    go(elsewhere("expand", { name: (await post("expansions", request)).name }));
    return undefined;
  };
  const hint = "Save an expansion that starts from the first column";
  return button(() => act(expand), "Expand from these", { id: "expand-result", title: hint });
}

/** @param {string[]} pairs */
const argumentsOf = (pairs) => new Map(pairs.map((pair) => [pair.split("=", 1)[0], pair.slice(pair.indexOf("=") + 1)]));

/** @type {(library: NamedQuery[]) => Loaded<Row[]> | null} */
function result(library) {
  if (place.cypher) return load("query", {}, { body: { cypher: place.cypher } });
  if (!library.some(({ name }) => name === place.named)) return null;
  const given = argumentsOf(place.argument);
  const top = given.has("top") ? { top: Number(given.get("top")) } : {};
  return load(
    "query",
    {},
    { path: `queries/${place.named}`, body: { parameters: { ...Object.fromEntries(given), ...top } } },
  );
}

/** @param {NamedQuery[]} library */
function statementForm(library) {
  const asked = JSON.stringify([place.cypher, place.named, place.argument]);
  const named = draft("named", asked, place.named);
  const statement = draft("statement", asked, place.cypher || EXAMPLE);
  const query = library.find(({ name }) => name === named.text);
  const given = argumentsOf(named.isChanged ? [] : place.argument);
  const values = (query?.parameters ?? []).map((parameter) => ({
    ...parameter,
    typed: draft(`argument-${parameter.name}`, `${asked} ${named.text}`, given.get(parameter.name) ?? ""),
  }));
  const run = () => {
    const argument = values.filter(({ typed }) => typed.text).map(({ name, typed }) => `${name}=${typed.text}`);
    const target = screen("cypher", query ? { named: query.name, argument } : { cypher: statement.text });
    const isAgain = JSON.stringify([target.cypher, target.named, target.argument]) === asked;
    go(target);
    if (isAgain) refresh({ everything: true });
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  };
  const fields = values.map(({ name, typed, summary, default: usual }) =>
    field(name, typed, { key: name, title: summary, placeholder: String(usual ?? summary), required: usual === null }),
  );
  const editor = query
    ? h("div.editor", note(query.summary), h("div.actions", fields))
    : h("textarea.editor", {
        ...bound(statement),
        rows: 4,
        required: true,
        "aria-label": "Cypher statement",
        onkeydown,
        ...keyed("/"),
      });
  const choices = [["", "My own statement"], ...library.map(({ name }) => [name])];
  const side = h("div.stack", menu("Query", named, choices), h("button.primary", { title: "Ctrl+Enter" }, "Run"));
  return form(run, { id: "console", "aria-label": "Cypher" }, editor, side);
}

/** @type {(rows: Row[]) => Loaded<ResultDrawing>} */
function drawingOf(rows) {
  const size = room();
  if (!size) return { error: "", isLoading: true };
  return load(
    "drawing",
    {},
    { body: { rows, ...size }, subject: JSON.stringify([place.cypher, place.named, place.argument]) },
  );
}

/** @param {Loaded<ResultDrawing>} answer */
function drawingPane(answer) {
  const drawing = answer.data;
  if (!drawing)
    return canvasPane(
      "Drawing of the result",
      null,
      when(answer, () => null),
      null,
    );
  const { nodes, edges, left_out } = drawing;
  const types = [...new Set(edges.map(({ type }) => type))];
  const isCaptioned = types.length > 1 && edges.length <= MOST_CAPTIONS;
  /** @type {Picture} */
  const picture = {
    origin: drawing,
    nodes,
    links: edges.map((edge) => ({ ...edge, caption: isCaptioned ? edge.type : undefined })),
    chosen: place.node ? [place.node] : [],
    open: (node) => go({ node, term: "", other: "", doc: "" }),
  };
  const kinds = [...Map.groupBy(nodes, ({ kind }) => kind)];
  return canvasPane("Drawing of the result", picture, null, [
    kinds.map(([kind, members]) => h(`li.swatch.c${members[0].colour}`, h("bdi", kind), ` ${number(members.length)}`)),
    types.length > 0 && h("li.swatch.line", h("bdi", types.join(", "))),
    left_out > 0 && h("li", `${counted(left_out, "node")} found no room`),
  ]);
}

/** @type {(node: ResultNode, drawing: ResultDrawing | undefined) => View} */
function nodePane({ term, label, kind, properties }, drawing) {
  const key = String(properties.hash ?? properties.text ?? properties.name ?? "");
  const destination = follow(kind.toLowerCase(), key);
  const actions = h(
    "div.actions",
    h("span.tag", kind),
    destination && link(destination, "Open", { class: "button" }),
    kind === "Term" && searchLink({ q: quote(key) }, "Search", { class: "button" }),
  );
  /** @type {(values: Row) => [string, Child][]} */
  const pairs = (values) => Object.entries(values).map(([name, value]) => [name, String(value)]);
  const labels = new Map(drawing?.nodes.map((node) => [node.term, node.label]));
  const edges = (drawing?.edges ?? []).filter(({ source, target }) => source === term || target === term);
  const related = edges.map(({ source, target, type }) => {
    const other = source === term ? target : source;
    return /** @type {[string, Child]} */ ([
      `${type} ${source === term ? "→" : "←"}`,
      link({ node: other }, labels.get(other)),
    ]);
  });
  const head = [heading(label, { node: "" }), actions];
  return pane("detail", "Node", { head, key: term }, details(pairs(properties)), details(related));
}
