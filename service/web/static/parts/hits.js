// Lists of documents: a few as evidence, or all of them a page at a time.
import { go, place } from "../core/address.js";
import { h } from "../core/dom.js";
import { load } from "../core/store.js";
import { button, empty, keyed, keyHint, link, marked, pane, parted, searchLink, when } from "./controls.js";
import { counted, day, number } from "./format.js";
import { word } from "./verdicts.js";

const PAGE_SIZE = 25;
const SAMPLE_SIZE = 5;

const pageNumber = () => Math.max(Number.parseInt(place.page, 10) || 1, 1);
/** The parameters that ask for the page in the address. */
export const paging = () => ({ top: PAGE_SIZE, offset: (pageNumber() - 1) * PAGE_SIZE });

/** @type {(hit: Hit, mark?: string) => View} */
function item({ id, hash, title, snippet, source, author, date, accepted }, mark = "") {
  const hasTitle = title.join("") !== "";
  const isOpen = place.doc === hash;
  const origin = [hasTitle && id, source, author, day(date)].map((part) => part && h("bdi", part));
  const content = [
    h("span.title.quoted", hasTitle ? marked(title) : id),
    h("span.snippet.quoted", marked(snippet)),
    h(
      "span.byline",
      accepted !== null && h("span.tag", { class: word(accepted) }, word(accepted)),
      parted(origin, " · "),
    ),
  ];
  return h(
    "li",
    { key: `${hash} ${id}` },
    link({ doc: hash, mark }, content, { "aria-current": isOpen, "data-id": id }),
  );
}

/**
 * The best few hits of a search, one of each group of near-duplicates, and a link to them all.
 * @type {(search: { q: string, author?: string, source?: string }, expansion: Outline | undefined) => Child}
 */
export function sample({ q, ...filters }, expansion) {
  const parameters = { query: q || "id:*", ...filters, name: expansion?.name, top: 2 * SAMPLE_SIZE };
  return when(load("hits", parameters, { subject: JSON.stringify([q, filters]) }), ({ total, rows }) => [
    h(
      "ul.hits.few",
      [...Map.groupBy(rows, (hit) => hit.group).values()].slice(0, SAMPLE_SIZE).map(([hit]) => item(hit, q)),
    ),
    total
      ? h("p.more", searchLink({ q, ...filters }, `Read all ${counted(total, "hit")}`))
      : empty("No document matches."),
  ]);
}

/**
 * A pane with one page of a list. `j` and `k` step through its documents.
 * @type {(answer: Loaded<Page>, label: string, head: Child, nothing: string) => View}
 */
export function hitsPane(answer, label, head, nothing) {
  const page = answer.data;
  const body = when(answer, ({ rows }) =>
    rows.length
      ? h(
          "ul.hits",
          rows.map((hit) => item(hit)),
        )
      : empty(nothing),
  );
  const foot = page && page.total > 0 && pager(page);
  return pane("list", label, { head, foot, key: page?.rows[0]?.id }, body);
}

/** @type {(page: Page, one: string) => Child} */
export function total({ total, distinct }, one) {
  const hint = "A text that occurs in several places, or has near-duplicates, counts once here.";
  return [
    h("b.total", counted(total, one)),
    distinct < total && h("span.soft", { title: hint }, ` · ${number(distinct)} distinct`),
  ];
}

/** @param {Page} page */
function pager({ total, rows }) {
  const { offset } = paging();
  const hashes = [...new Set(rows.map((hit) => hit.hash))];
  const at = hashes.indexOf(place.doc);
  const hasMore = offset + PAGE_SIZE < total;
  /** @param {number} step */
  const turned = (step) => ({ page: String(pageNumber() + step), doc: "" });
  /** @param {number} step */
  const move = (step) => {
    const doc = hashes[at + step];
    if (doc) go({ doc, mark: "" }, { replace: at >= 0 });
    else if (step > 0 ? hasMore : offset > 0) go(turned(step));
    requestAnimationFrame(() =>
      document.querySelector(".hits [aria-current=true]")?.scrollIntoView({ block: "nearest" }),
    );
  };
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    button(() => move(1), ["Down", keyHint("j")], { class: "quiet", title: "Open the next document", ...keyed("j") }),
    button(() => move(-1), ["Up", keyHint("k")], { class: "quiet", title: "Open the document before", ...keyed("k") }),
    h("span.range", rows.length > 0 && `${number(offset + 1)}–${number(offset + rows.length)} of ${number(total)}`),
    offset > 0 && link(turned(-1), "Previous", { id: "previous", class: "button" }),
    hasMore && link(turned(1), "Next", { id: "next", class: "button" }),
  );
}
