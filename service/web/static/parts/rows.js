// The rows of a Cypher result as a table, in which whatever names something is a link to it.
import { elsewhere, place, screen } from "../core/address.js";
import { h } from "../core/dom.js";
import { link, parted, searchLink, table } from "./controls.js";

const DIGITS = 4;
const MOMENT = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$/;

/**
 * Where a value leads, by the name of its column or the label of its node.
 * @type {(kind: string, value: string) => Partial<Place> | null}
 */
export function follow(kind, value) {
  switch (kind) {
    case "term":
      return { term: value, other: "", doc: "" };
    case "id":
    case "hash":
    case "document":
      return { doc: value };
    case "identifier":
    case "author":
    case "source":
      return screen("leads", { part: `${kind}s`, lead: value, within: place.within });
    case "expansion":
      return elsewhere("expand", { name: value });
    default:
      return null;
  }
}

/** @type {(value: unknown) => boolean} */
export function holdsNodes(value) {
  if (typeof value !== "object" || value === null) return false;
  return ("labels" in value && "properties" in value) || Object.values(value).some(holdsNodes);
}

/**
 * `searchOf` gives the search that lists what a row's `documents` and `posts` count.
 * @type {(rows: Row[], searchOf?: (row: Row) => Partial<Place>) => View}
 */
export function resultTable(rows, searchOf) {
  const columns = Object.keys(rows[0]);
  const names = columns.map((name) => (rows.some((row) => typeof row[name] === "number") ? `#${name}` : name));
  /** @type {(row: Row, name: string) => Child} */
  const shown = (row, name) => {
    // In a table of pairs, `other` is of the first column's kind.
    const content = cell(name === "other" ? columns[0] : name, row[name]);
    return searchOf && ["documents", "posts"].includes(name) ? searchLink(searchOf(row), content) : content;
  };
  const cells = rows.map((row) => columns.map((name) => shown(row, name)));
  return table(names, cells, { class: "result" });
}

/** @type {(column: string, value: any) => Child} */
function cell(column, value) {
  if (value === null) return "–";
  if (typeof value === "number") return String(Number(value.toFixed(DIGITS)) || value);
  if (typeof value === "string" && MOMENT.test(value)) return value.replace("T00:00:00", "").replace("T", " ");
  if (Array.isArray(value))
    return parted(
      value.map((item) => cell(column.replace(/s$/, ""), item)),
      ", ",
    );
  if (typeof value !== "object") {
    const destination = typeof value === "string" && value && follow(column, value);
    return destination ? link(destination, h("bdi", value)) : h("bdi", String(value));
  }
  if (Array.isArray(value.labels) && value.properties) {
    const { text, name, title, id } = value.properties;
    return h("bdi.chip", String(text ?? name ?? title ?? id ?? value.labels));
  }
  if (value.type && value.properties) return h("span.operator", String(value.type));
  if (Array.isArray(value.nodes))
    return parted(
      value.nodes.map((/** @type {unknown} */ node) => cell("", node)),
      " – ",
    );
  return h("bdi", JSON.stringify(value));
}
