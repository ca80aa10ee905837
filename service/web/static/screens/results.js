// The found set, and the files that hand it over.
import { go, place } from "../core/address.js";
import { download, get, under } from "../core/api.js";
import { h } from "../core/dom.js";
import { act, draft, load, refresh } from "../core/store.js";
import { button, field, heading, menu, note, pane, section, switcher } from "../parts/controls.js";
import { aboutExpansion, adopt, apply, asked, keep, saveRun, scope, topicOf } from "../parts/expansion.js";
import { counted } from "../parts/format.js";
import { hitsPane, paging, total } from "../parts/hits.js";
import { reader } from "../parts/reader.js";

const TODAY = "today";
const FORMATS = { csv: "CSV", lucene: "Lucene", elasticsearch: "Elasticsearch", yara: "YARA", list: "Term list" };
const PARTS = { "": "Found", accepted: "Accepted", rejected: "Rejected" };

/** What the service said of the last file, and the expansion that it was of. */
let lastExport = { scope: "", file: "", warnings: /** @type {string[]} */ ([]) };

export const results = () =>
  aboutExpansion((expansion) => {
    const page = pageOf(expansion);
    const parts = Object.entries(PARTS).map(([part, name]) => ({
      name,
      to: { part, page: "", doc: "" },
      isCurrent: part === place.part,
    }));
    const head = [
      h(
        "div.actions",
        switcher("Documents", parts),
        page.data && h("p", total(page.data, place.part ? "document" : "record")),
      ),
      !place.part && expansion.runs > 0 && runMenus(expansion),
    ];
    return [
      hitsPane(page, "Results", head, "There are no such documents."),
      place.doc
        ? reader(place.doc, { query: page.data?.query, expansion, closed: { doc: "" } })
        : handOverPane(expansion),
    ];
  });

/**
 * The run that is shown and handed over. An audited one is, until a term is judged or another is saved.
 * @param {Outline} expansion
 */
const runOf = ({ audit }) => place.run || (audit?.stands ? String(audit.run) : TODAY);

/** @type {(expansion: Outline) => Loaded<Page>} */
function pageOf(expansion) {
  const { name } = expansion;
  const run = runOf(expansion);
  const subject = `${scope()} ${place.part} ${run} ${place.after}`;
  if (place.part && !name) return { data: { total: 0, distinct: 0, rows: [] }, error: "", isLoading: false };
  if (place.part) return load("judged", { name, accepted: place.part === "accepted", ...paging() }, { subject });
  const topic = run === TODAY ? topicOf(expansion) : { name: `${name}@${run}` };
  return load("found", { ...topic, since_run: place.after, ...paging() }, { subject });
}

/** @param {Outline} expansion */
function runMenus(expansion) {
  const runs = Array.from({ length: expansion.runs }, (_, at) => {
    const run = expansion.runs - at;
    return [String(run), `run ${run}${run === expansion.audit?.run ? ", audited" : ""}`];
  });
  const shown = { id: "run", text: runOf(expansion), write: (/** @type {string} */ run) => go({ run, page: "" }) };
  const since = { id: "after", text: place.after, write: (/** @type {string} */ after) => go({ after, page: "" }) };
  return h(
    "div.actions",
    menu("Queries of", shown, [[TODAY], ...runs]),
    menu("New since", since, [["", "the start"], ...runs]),
  );
}

/**
 * Save a file of the run that is shown. Whatever has been typed into the form above applies first.
 * @type {(shown: Outline, request: (reference: string, name: string) => [path: string, parameters: Fields]) => void}
 */
function handOver(shown, request) {
  const typed = asked();
  const chosen = typed.isChanged ? TODAY : runOf(shown);
  let from = scope();
  act(async () => {
    let expansion = shown;
    if (typed.isChanged) {
      await apply(typed, "results");
      go({ run: TODAY }, { replace: true });
      from = scope();
      const { name, seed, exclude, width, model } = place;
      expansion = await get("outline", name ? { name } : { seed, exclude, width, model });
    }
    const name = await keep(expansion);
    const run = chosen === TODAY ? await saveRun(name) : chosen;
    adopt(name, from);
    refresh();
    const { file, warnings } = await download(...request(chosen === TODAY ? name : `${name}@${run}`, name), name);
    lastExport = { scope: from, file, warnings };
    return `Saved ${file}, of run ${run}${warnings.length ? `, with ${counted(warnings.length, "warning")}` : ""}.`;
  });
}

/** @param {Outline} expansion */
function handOverPane(expansion) {
  const title = draft("title", "", "");
  const quotes = draft("quotes", "", "2");
  /** @type {(label: string, request: Parameters<typeof handOver>[1], props?: Props) => View} */
  const file = (label, request, props) => button(() => handOver(expansion, request), label, props);
  const since_run = place.after;
  const formats = Object.entries(FORMATS).map(([format, label]) => file(label, (name) => ["export", { format, name }]));
  return pane(
    "detail",
    "Hand over",
    { head: heading("Hand over", null) },
    h(
      "div.prose",
      section(
        "Report",
        note(
          "One page for a reader who has never seen termweave: the queries, their evidence, every verdict and the audit.",
        ),
        h(
          "div.actions",
          field("Title", title, { class: "wide", placeholder: "Such as a case number", maxlength: 300 }),
          menu("Quotes for each query", quotes, [["0", "none"], ["2"], ["5"]]),
          file("Save the report", (name) => ["report", { name, title: title.text, snippets: quotes.text }], {
            class: "primary",
          }),
        ),
      ),
      section(
        "Documents",
        note(
          "The found set is what the seeds and queries match, with the accepted documents and without the rejected.",
        ),
        h(
          "div.actions",
          file("Found set (CSV)", (reference) => [under(reference, "results.csv"), { since_run }]),
          file("Verdicts (CSV)", (_, name) => [under(name, "judgements.csv"), {}]),
        ),
      ),
      section(
        "Queries for another tool",
        note("Each term is written out in its spellings."),
        h("div.actions", formats),
      ),
      warnings(),
    ),
  );
}

function warnings() {
  if (lastExport.scope !== scope() || !lastExport.warnings.length) return null;
  const items = lastExport.warnings.map((warning) => h("li.quoted", warning));
  return h("div.warnings", { role: "alert" }, h("h3", `Warnings on ${lastExport.file}`), h("ul", items));
}
